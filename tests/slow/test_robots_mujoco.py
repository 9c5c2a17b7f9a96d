"""Robot files, in and out, against MuJoCo (RK4, 1 ms). Pass -s to see the differences."""

import os
import shutil
import subprocess
from pathlib import Path

import mujoco
import numpy as np
import pytest

ROBOTS = Path(__file__).parents[1] / "robots"
DURATION, RATE, STEP = 1.5, 100, 0.001
ROWS = round(DURATION * RATE) + 1
ARM_TORQUES = {"shoulder": 1.5, "elbow": 0.5, "wrist": 0.05}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    build = Path(os.environ.get("VISVIVA_BUILD", ROBOTS.parents[1] / "build")).resolve()
    monkeypatch.setenv("PATH", f"{build}{os.pathsep}{os.environ['PATH']}")
    shutil.copytree(ROBOTS, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def visviva(line):
    done = subprocess.run(["visviva", *line.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stderr


def torques(sizes):
    t = np.arange(ROWS) / RATE
    return {
        name: size * np.sin((3 + 2 * k) * t + k) for k, (name, size) in enumerate(sizes.items())
    }


def run_ours(scene, inputs=None):
    flags = ""
    if inputs:
        columns = {f"{name}.torque": values for name, values in inputs.items()}
        np.savez("inputs.npz", t=np.arange(ROWS) / RATE, **columns)
        flags = "--inputs inputs.npz"
    visviva(f"simulate {scene} --duration {DURATION} --rate {RATE} {flags} -o ours.npz")
    return dict(np.load("ours.npz"))


def run_mujoco(path, inputs=None):
    """Returns the columns of hinges, sliders and bodies, named as ours are."""
    model = mujoco.MjModel.from_xml_path(path)
    model.opt.timestep, model.opt.integrator = STEP, mujoco.mjtIntegrator.mjINT_RK4
    data = mujoco.MjData(model)
    if model.nkey:
        mujoco.mj_resetDataKeyframe(model, data, 0)
    endings = {mujoco.mjtJoint.mjJNT_HINGE: "angle", mujoco.mjtJoint.mjJNT_SLIDE: "offset"}
    rows = []
    for row in range(ROWS):
        mujoco.mj_kinematics(model, data)
        cells = {}
        for joint in map(model.joint, range(model.njnt)):
            if ending := endings.get(mujoco.mjtJoint(joint.type[0])):
                cells[f"{joint.name}.{ending}"] = data.qpos[joint.qposadr[0]]
        for body in map(data.body, range(1, model.nbody)):
            cells |= {f"{body.name}.{axis}": x for axis, x in zip("xyz", body.xpos, strict=True)}
        rows.append(cells)
        for name, values in (inputs or {}).items():
            data.joint(name).qfrc_applied = values[row]
        mujoco.mj_step(model, data, round(1 / (RATE * STEP)))
    return {name: np.array([cells[name] for cells in rows]) for name in rows[0]}


def assert_follows(motion, reference, tolerance, fewest):
    shared = sorted(motion.keys() & reference.keys() - {"t"})
    assert len(shared) >= fewest, shared
    assert max(np.ptp(reference[name]) for name in shared) > 0.3
    worst = np.max([np.abs(motion[name] - reference[name]) for name in shared])
    print(f" {worst:.2g}", end="")
    assert worst < tolerance


def test_driven_urdf_arm():
    inputs = torques(ARM_TORQUES)
    reference = run_mujoco("arm.xml", inputs)
    visviva("convert arm.urdf -o arm.yaml")
    assert_follows(run_ours("arm.yaml", inputs), reference, 2e-3, 18)
    assert_follows(run_ours("arm.xml", inputs), reference, 2e-3, 18)
    for written in ("out.xml", "out.urdf"):
        visviva(f"convert arm.yaml -o {written}")
        assert_follows(run_mujoco(written, inputs), reference, 1e-6, 12)


def test_mjcf_defaults_frames_and_includes():
    inputs = torques({"boom": 0.5, "sway": 0.3})
    reference = run_mujoco("crane.xml", inputs)
    visviva("convert crane.xml -o crane.yaml")
    assert_follows(run_ours("crane.yaml", inputs), reference, 2e-3, 13)
    visviva("convert crane.yaml -o out.xml")
    assert_follows(run_mujoco("out.xml", inputs), reference, 1e-4, 13)


SCENES = {
    "reversed joints, a start in motion and a spring": """
bodies:
  a: {shape: {box: [0.1, 0.05, 0.3]}, center: [0.01, 0, 0]}
  b: {shape: {capsule: [0.02, 0.2]}, mass: 0.4}
  c: {shape: {cylinder: [0.02, 0.1]}, mass: 0.2, orientation: [1, 0.2, 0, 0], spin: [1, 0, 2]}
  stone: {shape: {box: [0.1, 0.2, 0.3]}, position: [3, 0, 0], velocity: [1, 0, 4], spin: [1, 2, 3],
          orientation: [1, 0, 0.5, 0], center: [0, 0.02, 0]}
joints:
  top: {kind: hinge, between: [a, world], at: [[0, 0, 0.15], [0, 0, 1]], axis: [0, 1, 0.2],
        orientation: [1, 0.1, 0, 0.2], angle: 0.8, rate: -1, armature: 0.01}
  slide: {kind: slider, between: [b, a], at: [[0, 0, 0.2], [0, 0, -0.15]], axis: [0, 0, 1],
          offset: 0.05, rate: 0.1, damping: 0.5}
  socket: {kind: ball, between: [b, c], at: [[0, 0, -0.15], [0, 0, 0.1]]}
forces:
  pull: {kind: spring, between: [a, b], stiffness: 200, length: 0.35, damping: 1}
contact: {collide: false}
""",
    "two dimensions": """
dimensions: 2
bodies:
  a: {shape: {box: [0.3, 0.1]}, position: [0, 1], orientation: 0.3, velocity: [1, 3], spin: 2}
  b: {shape: {capsule: [0.02, 0.2]}, mass: 0.4}
  dust: {kind: particle, position: [5, 0], velocity: [1, 1]}
joints:
  pin: {kind: hinge, between: [a, b], at: [[0.15, 0], [0, 0.1]], angle: 0.5, rate: 1}
""",
}


@pytest.mark.parametrize("name", SCENES)
def test_written_mjcf_moves_as_the_scene(name):
    Path("scene.yaml").write_text(SCENES[name])
    visviva("convert scene.yaml -o out.xml")
    assert_follows(run_mujoco("out.xml"), run_ours("scene.yaml"), 2e-3, 7)


def test_meshes_keep_their_place_and_mass():
    Path("parts").mkdir()
    corners = "v 1 1 1\nv 5 1 1\nv 1 4 1\nv 1 1 3\n"
    Path("parts/wedge.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    Path("wedge.xml").write_text("""<mujoco><compiler meshdir="parts"/>
      <asset><mesh file="wedge.obj" scale=".1 .1 .1" refpos="1 0 2" refquat="1 .2 0 .3"/></asset>
      <worldbody><body name="wedge"><joint name="pin" axis="0 1 0"/>
        <geom type="mesh" mesh="wedge" pos=".1 0 0" euler="10 20 30"/></body>
      </worldbody></mujoco>""")
    reference = run_mujoco("wedge.xml")
    visviva("convert wedge.xml -o parts/wedge.yaml")
    assert_follows(run_ours("parts/wedge.yaml"), reference, 2e-3, 4)
    visviva("convert parts/wedge.yaml -o out.xml")
    first, second = (mujoco.MjModel.from_xml_path(path) for path in ("wedge.xml", "out.xml"))
    np.testing.assert_allclose(second.geom_pos, first.geom_pos, atol=1e-6)


@pytest.mark.parametrize("original", ["arm.urdf", "arm.xml"])
def test_learned_values_go_back(original):
    inputs = torques(ARM_TORQUES)
    heavier = Path("arm.xml").read_text().replace('mass="0.7"', 'mass="0.9"')
    Path("true.xml").write_text(heavier.replace('damping="0.02"', 'damping="0.06"'))
    truth = run_mujoco("true.xml", inputs)
    columns = {f"{name}.angle": truth[f"{name}.angle"] for name in inputs}
    columns |= {f"{name}.torque": values for name, values in inputs.items()}
    np.savez("log.npz", t=np.arange(ROWS) / RATE, **columns)
    visviva(f"convert {original} -o arm.yaml")
    scene = Path("arm.yaml").read_text().replace("mass: 0.7", "mass: {fit: 0.7}")
    Path("arm.yaml").write_text(scene.replace("damping: 0.02", "damping: {fit: 0.02}"))
    visviva("fit arm.yaml log.npz -o fitted.yaml")
    updated = "new" + Path(original).suffix
    assert visviva(f"convert fitted.yaml --original {original} -o {updated}") == ""
    visviva(f"convert {updated} -o again.xml")
    assert_follows(run_mujoco("again.xml", inputs), truth, 2e-3, 15)
    if original == "arm.xml":
        assert_follows(run_mujoco(updated, inputs), truth, 2e-3, 18)
