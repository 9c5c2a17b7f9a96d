"""The animated .glb, evaluated here as the glTF 2.0 specification says."""

import json

import numpy as np
import pytest

from seeing import SCENES, box_corners, furthest_from, rotate, simulate, visviva


class Glb:
    def __init__(self, folder):
        visviva(folder, "convert", "motion.npz", "--scene", "scene.yaml", "-o", "motion.glb")
        raw = (folder / "motion.glb").read_bytes()
        size, length = np.frombuffer(raw, "<u4", 2, 8)
        assert raw[:8] == b"glTF\2\0\0\0" and size == len(raw) and length % 4 == 0
        self.root, self.binary = json.loads(raw[20 : 20 + length]), raw[28 + length :]

    def array(self, index):
        accessor = self.root["accessors"][index]
        view = self.root["bufferViews"][accessor["bufferView"]]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        values = np.frombuffer(self.binary, "<f4", accessor["count"] * width, view["byteOffset"])
        values = values.reshape(-1, width)
        assert (values.min(0) == accessor["min"]).all() and (values.max(0) == accessor["max"]).all()
        return values

    def vertices(self, name, times):
        """[key][vertex][axis], with z up."""
        index = [node["name"] for node in self.root["nodes"]].index(name)
        animation = self.root["animations"][0]
        keys = {"translation": 0, "rotation": [0, 0, 0, 1], "scale": 1}
        keys = {path: np.tile(value, (len(times), 1)) for path, value in keys.items()}
        for channel in animation["channels"]:
            sampler = animation["samplers"][channel["sampler"]]
            if channel["target"]["node"] == index:
                assert np.allclose(self.array(sampler["input"])[:, 0], times)
                keys[channel["target"]["path"]] = self.array(sampler["output"]).reshape(
                    len(times), -1
                )
        primitive = self.root["meshes"][self.root["nodes"][index]["mesh"]]["primitives"][0]
        points = self.array(primitive["attributes"]["POSITION"]) * keys["scale"][:, None]
        for k, target in enumerate(primitive.get("targets", [])):
            points = points + keys["weights"][:, k, None, None] * self.array(target["POSITION"])
        points = np.array(
            [rotate(np.roll(q, 1), own) for q, own in zip(keys["rotation"], points, strict=True)]
        )
        return (points + keys["translation"][:, None])[..., [0, 2, 1]] * [1, -1, 1]


def test_a_rigid_body_is_a_moving_node(tmp_path):
    motion = simulate(tmp_path, SCENES["rigid"])
    corners = box_corners(motion, "it", [0.2, 0.1, 0.06])
    for own, true in zip(Glb(tmp_path).vertices("it", motion["t"]), corners, strict=True):
        assert max(furthest_from(own, true), furthest_from(true, own)) < 1e-6


@pytest.mark.parametrize("kind", ["soft", "latent"])
def test_a_deforming_body_has_the_recordings_points(tmp_path, kind):
    motion = simulate(tmp_path, SCENES[kind])
    assert np.abs(Glb(tmp_path).vertices("it", motion["t"]) - motion["it.points"]).max() < 1e-6


def test_a_rod_reaches_between_its_bodies(tmp_path):
    motion = simulate(tmp_path, SCENES["jointed"])
    middles = Glb(tmp_path).vertices("rod", motion["t"]).mean(1)
    for k, axis in enumerate("xy"):
        assert (
            np.abs(middles[:, k] - (motion[f"arm.{axis}"] + motion[f"it.{axis}"]) / 2).max() < 1e-6
        )
