"""An elastic cube of 8 x 8 x 8 nodes is dropped on a floor, and comes to rest."""

import itertools

import mujoco
import numpy as np

from .race import Array, Lap, Race, Runner, Setting, run_command, timed

SIDE, SPACING, NODE_MASS, RADIUS = 8, 0.05, 0.01, 0.005
YOUNG, POISSON, DAMPING, FRICTION = 20000, 0.3, 0.003, 0.4
EDGE, MASS = (SIDE - 1) * SPACING, SIDE**3 * NODE_MASS
HEIGHT = EDGE / 2 + 0.1  # of the centre, at the start
DURATION, RATE = 3, 50
STEP = 0.001  # MuJoCo's

SCENE = f"""
materials:
  rubber: {{kind: elastic, young: {YOUNG}, poisson: {POISSON}, damping: {DAMPING}}}
bodies:
  floor: {{shape: {{plane: [0, 0, 1]}}}}
  cube: {{kind: soft, shape: {{points: cube.npy, radius: {RADIUS}}}, mass: {MASS}, material: rubber,
         position: [0, 0, {HEIGHT}]}}
contact: {{friction: {FRICTION}}}
"""

MJCF = f"""
<mujoco>
  <option timestep="{STEP}" solver="CG" tolerance="1e-6"/>
  <size memory="100M"/>
  <worldbody>
    <geom type="plane" size="0 0 1" friction="{FRICTION}"/>
    <flexcomp name="cube" type="grid" dim="3" count="{SIDE} {SIDE} {SIDE}" pos="0 0 {HEIGHT}"
              spacing="{SPACING} {SPACING} {SPACING}" radius="{RADIUS}" mass="{MASS}">
      <elasticity young="{YOUNG}" poisson="{POISSON}" damping="{DAMPING}"/>
      <contact selfcollide="none" friction="{FRICTION}" solref="0.004 1"/>
    </flexcomp>
  </worldbody>
</mujoco>
"""


def resting_height() -> float:
    """Of the centre of mass, for a column that is free to widen. Each layer of cells shortens by
    the weight above it, and lowers that share of the mass."""
    shares = np.arange(1, SIDE) / SIDE
    return float(RADIUS + EDGE / 2 - np.sum(shares**2) * MASS * 9.81 * SPACING / (YOUNG * EDGE**2))


def describe(points: Array) -> str:
    error = 1000 * (points[:, 2].mean() - resting_height())
    sunk = 1000 * (RADIUS - points[:, 2].min())
    return f"centre ends {error:+.1f} mm from beam theory; deepest node {sunk:.1f} mm in the floor"


def prepare(setting: Setting) -> Race:
    scene, output = setting.scratch / "cube.yaml", setting.scratch / "out.npz"
    scene.write_text(SCENE)
    grid = np.array(list(itertools.product(range(SIDE), repeat=3)))
    np.save(setting.scratch / "cube.npy", SPACING * grid - EDGE / 2)

    def run_ours() -> Lap:
        flags = ["--duration", str(DURATION), "--rate", str(RATE)]
        seconds, _ = run_command(setting, "simulate", scene, *flags, "-o", output)
        return Lap(seconds, describe(np.load(output)["cube.points"][-1]))

    model = mujoco.MjModel.from_xml_string(MJCF)

    def run_mujoco() -> Lap:
        data = mujoco.MjData(model)
        seconds, _ = timed(lambda: mujoco.mj_step(model, data, round(DURATION / STEP)))
        return Lap(seconds, describe(data.flexvert_xpos))

    return Race(Runner("visviva", run_ours), [Runner("MuJoCo flex, 1 ms", run_mujoco)])
