"""Scenes and helpers for the tests of pages, pictures and video."""

import json
import subprocess

import numpy as np

from product import BUILD

FLOOR = {"shape": {"plane": [0, 0, 1]}}
SLAB = """v 0 0 0\nv .3 0 0\nv .3 .2 0\nv 0 .2 0\nv 0 0 .05\nv .3 0 .05\nv .3 .2 .05\nv 0 .2 .05
f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"""
THROWN = {"position": [0, 0, 0.2], "velocity": [0.5, 0.1, 0], "spin": [2, 3, 1]}
SCENES = {
    "rigid": {"bodies": {"floor": FLOOR, "it": {"shape": {"box": [0.2, 0.1, 0.06]}, **THROWN}}},
    "jointed": {
        "dimensions": 2,
        "bodies": {"arm": {"shape": {"capsule": [0.03, 0.3]}}, "it": {"position": [0.5, -0.1]}},
        "joints": {
            "pivot": {
                "kind": "hinge",
                "between": ["world", "arm"],
                "at": [[0, 0], [0, 0.2]],
                "angle": 1,
            },
            "rod": {"kind": "rod", "between": ["arm", "it"], "length": 0.33},
        },
    },
    "soft": {
        "materials": {"m": {"kind": "elastic", "young": 5000, "poisson": 0.3}},
        "bodies": {
            "floor": FLOOR,
            "it": {"kind": "soft", "material": "m", "nodes": 30, "shape": {"box": 0.2}, **THROWN},
        },
    },
    "latent": {
        "bodies": {
            "floor": FLOOR,
            "it": {
                "kind": "latent",
                "shape": {"mesh": "slab.obj"},
                "kinematics": "builtin",
                "modes": 2,
                **THROWN,
            },
        }
    },
}


def visviva(folder, *words):
    """The JSON of a command, which must succeed."""
    done = subprocess.run([BUILD / "visviva", *words, "--json"], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def simulate(folder, scene, duration=0.4, rate=50):
    """Writes scene.yaml and motion.npz, and returns the motion."""
    (folder / "slab.obj").write_text(SLAB)
    (folder / "scene.yaml").write_text(json.dumps(scene))
    flags = f"--duration {duration} --rate {rate} --energy -o motion.npz"
    visviva(folder, "simulate", "scene.yaml", *flags.split())
    return np.load(folder / "motion.npz")


def render(folder, name, *flags):
    """Renders what `simulate` wrote, into `out`."""
    flags = "--format", name, "-o", "out", *flags
    return visviva(folder, "render", "scene.yaml", "motion.npz", *flags)


def rotate(quaternion, points):
    w, v = quaternion[0], np.asarray(quaternion[1:])
    return points + 2 * np.cross(v, np.cross(v, points) + w * points)


def box_corners(motion, name, edges):
    """[row][corner][axis]"""
    own = (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * edges
    places = np.stack([motion[f"{name}.{axis}"] for axis in "xyz"], 1)
    turns = np.stack([motion[f"{name}.q{axis}"] for axis in "wxyz"], 1)
    return np.array([p + rotate(q, own) for p, q in zip(places, turns, strict=True)])


def furthest_from(points, others):
    """How far any of the points is from the nearest of the others."""
    return np.linalg.norm(points[:, None] - others[None], axis=2).min(1).max()


def read_video(path):
    """[frame][y][x][channel] of a video or a picture, and what ffprobe says of it."""
    probe = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", path]
    stream = json.loads(subprocess.check_output(probe))["streams"][0]
    decode = ["ffmpeg", "-v", "error", "-i", path, "-sws_flags", "accurate_rnd+full_chroma_int"]
    raw = subprocess.check_output([*decode, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"])
    return np.frombuffer(raw, np.uint8).reshape(-1, stream["height"], stream["width"], 3), stream
