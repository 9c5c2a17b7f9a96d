"""What `render` and `convert` write, in the programs that it is for."""

import io
import json
import subprocess

import numpy as np
import pytest
import torch

from seeing import SCENES, box_corners, furthest_from, render, simulate, visviva

# With Debian 12's NumPy, Blender 3.4's default shading fails on every glTF file.
IN_BLENDER = """
import json, bpy
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 50
bpy.ops.import_scene.gltf(filepath="motion.glb", import_shading="SMOOTH")
frames = []
for frame in range(21):
    scene.frame_set(frame)
    own = bpy.data.objects["it"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    frames.append([list(own.matrix_world @ vertex.co) for vertex in own.to_mesh().vertices])
json.dump(frames, open("vertices.json", "w"))
"""


@pytest.mark.parametrize("kind", ["rigid", "soft", "latent"])
def test_blender_plays_the_recording(tmp_path, kind):
    motion = simulate(tmp_path, SCENES[kind], 0.4, 50)
    visviva(tmp_path, "convert", "motion.npz", "--scene", "scene.yaml", "-o", "motion.glb")
    flags = "--background", "--factory-startup", "--python-exit-code", "1"
    subprocess.run(["blender", *flags, "--python-expr", IN_BLENDER], cwd=tmp_path, check=True)
    frames = np.array(json.loads((tmp_path / "vertices.json").read_text()))
    true = box_corners(motion, "it", [0.2, 0.1, 0.06]) if kind == "rigid" else motion["it.points"]
    worst = max(furthest_from(own, points) for own, points in zip(frames, true, strict=True))
    print(f"{kind}: {worst:.1e} m")
    assert worst < 1e-5
    assert np.abs(np.ptp(frames, axis=1) - np.ptp(true, axis=1)).max() < 1e-5


@pytest.mark.parametrize("weights_only", [True, False])
def test_torch_loads_the_ati_tracks(tmp_path, weights_only):
    simulate(tmp_path, SCENES["rigid"])
    count = render(tmp_path, "ati")["tracks"]
    content = torch.load(tmp_path / "out/tracks.pth", weights_only=weights_only)
    tracks = np.load(io.BytesIO(content))["array"]
    assert (tracks.shape, tracks.dtype) == ((count, 121, 1, 3), np.float32)
    assert (tracks[:, 0, 0, 2] == 8).all() and tracks.min() >= 0
    assert (tracks.max((0, 1, 2)) <= 8 * np.array([832, 480, 1])).all()
