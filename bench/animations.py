"""Compares `visviva convert` with a NumPy evaluation of the glTF specification.

Usage: python bench/animations.py build/visviva FILE.glb...
It covers .glb files with plain accessors and LINEAR samplers.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Properties = dict[tuple[int, str], Array]

RATE = 24
TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
DEFAULTS = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def slerp(a: Array, b: Array, share: float) -> Array:
    b = b if a @ b >= 0 else -b
    angle = np.arccos(min(float(a @ b), 1.0)) / np.pi
    return np.asarray(
        (1 - share) * np.sinc((1 - share) * angle) * a + share * np.sinc(share * angle) * b
    )


class Model:
    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        end = 20 + int.from_bytes(content[12:16], "little")
        self.gltf: dict[str, Any] = json.loads(content[20:end])
        self.nodes = self.gltf["nodes"]
        self.arrays = [self.decode(content[end + 8 :], item) for item in self.gltf["accessors"]]

    def decode(self, binary: bytes, accessor: dict[str, Any]) -> Array:
        view = self.gltf["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS.get(accessor["type"], 2)
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        values = np.ndarray((accessor["count"], width), kind, binary, start, strides).astype(float)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def properties(self, clip: dict[str, Any], seconds: float) -> Properties:
        found = {}
        for channel in clip["channels"]:
            sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
            times = self.arrays[sampler["input"]][:, 0]
            keys = self.arrays[sampler["output"]].reshape(len(times), -1)
            place = float(np.interp(seconds, times, np.arange(len(times))))
            a, b, share = keys[int(place)], keys[min(int(place) + 1, len(keys) - 1)], place % 1
            turns = target["path"] == "rotation"
            found[target["node"], target["path"]] = (
                slerp(a, b, share) if turns else a + share * (b - a)
            )
        return found

    def local(self, index: int, properties: Properties) -> Array:
        node = self.nodes[index]
        if "matrix" in node:
            return np.array(node["matrix"], float).reshape(4, 4).T
        shift, turn, scale = (
            np.array(properties.get((index, key), node.get(key, default)), float)
            for key, default in DEFAULTS.items()
        )
        turn /= np.linalg.norm(turn)
        cross = np.cross(np.eye(3), turn[:3])
        matrix = np.eye(4)
        matrix[:3, :3] = (np.eye(3) + 2 * turn[3] * cross + 2 * cross @ cross) * scale
        matrix[:3, 3] = shift
        return matrix

    def points(self, properties: Properties) -> Array:
        world = {}
        waiting = [(n, np.eye(4)) for n in self.gltf["scenes"][self.gltf.get("scene", 0)]["nodes"]]
        for index, outer in waiting:
            world[index] = outer @ self.local(index, properties)
            waiting += [(child, world[index]) for child in self.nodes[index].get("children", [])]
        pieces = []
        shown = sorted((self.nodes[n]["mesh"], n) for n in world if "mesh" in self.nodes[n])
        for mesh_index, index in shown:
            mesh = self.gltf["meshes"][mesh_index]
            for primitive in mesh["primitives"]:
                arrays = {key: self.arrays[k] for key, k in primitive["attributes"].items()}
                places = arrays["POSITION"]
                weights = properties.get((index, "weights"), mesh.get("weights", []))
                for weight, target in zip(weights, primitive.get("targets", []), strict=False):
                    places = places + weight * self.arrays[target["POSITION"]]
                maps = world[index][None]
                if "skin" in self.nodes[index]:
                    skin = self.gltf["skins"][self.nodes[index]["skin"]]
                    binds = self.arrays[skin["inverseBindMatrices"]].reshape(-1, 4, 4)
                    joints = np.array([world[j] for j in skin["joints"]]) @ binds.swapaxes(1, 2)
                    followed = joints[arrays["JOINTS_0"].astype(int)]
                    shares = arrays["WEIGHTS_0"] / arrays["WEIGHTS_0"].sum(1, keepdims=True)
                    maps = np.einsum("pk,pkij->pij", shares, followed)
                pieces.append((maps[:, :3, :3] @ places[..., None])[..., 0] + maps[:, :3, 3])
        return np.concatenate(pieces)

    def moments(self) -> Iterator[tuple[dict[str, Any], float]]:
        for clip in self.gltf["animations"]:
            end = max(self.arrays[sampler["input"]].max() for sampler in clip["samplers"])
            yield from ((clip, k / RATE) for k in range(int(end * RATE + 0.01) + 1))


def aligned_error(points: Array, target: Array) -> float:
    """The largest distance after the best rigid motion, as a share of the diagonal."""
    weighted = np.isfinite(target).all(1)  # a point whose skin weights are NaN has no place
    points, target = points[weighted], target[weighted]
    points, target = points - points.mean(0), target - target.mean(0)
    left, _, right = np.linalg.svd(points.T @ target)
    left[:, 2] *= np.linalg.det(left @ right)
    worst = np.linalg.norm(points @ left @ right - target, axis=1).max()
    return float(worst / np.linalg.norm(np.ptp(target, axis=0)))


def main() -> None:
    print("| file | frames | points | seconds | largest error |\n|---|---|---|---|---|")
    for path in map(Path, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as folder:
            output, start = f"{folder}/poses.npz", time.perf_counter()
            subprocess.run([sys.argv[1], "convert", path, "-o", output, "--quiet"], check=True)
            seconds = time.perf_counter() - start
            frames = np.load(output)["points"]
        model = Model(path)
        error = np.max(
            [
                aligned_error(frame, model.points(model.properties(*moment)))
                for frame, moment in zip(frames[1:], model.moments(), strict=True)
            ]
        )
        print(f"| {path.stem} | {len(frames)} | {frames.shape[1]} | {seconds:.2f} | {error:.1e} |")


if __name__ == "__main__":
    main()
