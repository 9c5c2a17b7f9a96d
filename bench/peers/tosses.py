"""A cube thrown onto a plane from 5,000 random states: flight, impacts, sliding and rest."""

from collections.abc import Callable

import mujoco
import mujoco.rollout
import numpy as np

from .race import Array, Lap, Race, Runner, Setting, run_command, timed

TOSSES = 5000
RATE = 148  # rows in the one second, and MuJoCo's steps
EDGE, MASS, FRICTION = 0.1048, 0.37, 0.18  # those of the real cube
POSE = ["x", "y", "z", "qw", "qx", "qy", "qz"]
COLUMNS = [f"cube.{name}" for name in (*POSE, "vx", "vy", "vz", "wx", "wy", "wz")]

Function = Callable[[Array], Array]  # of a start state, as COLUMNS

SCENE = f"""
bodies:
  floor: {{shape: {{plane: [0, 0, 1]}}}}
  cube: {{shape: {{box: [{EDGE}, {EDGE}, {EDGE}]}}, mass: {MASS}}}
contact: {{friction: {FRICTION}, restitution: 0.125}}
"""

# The contact is as stiff as the step allows; MuJoCo's default rests too low.
MJCF = f"""
<mujoco>
  <option timestep="{1 / RATE}"/>
  <default><geom friction="{FRICTION}" solref="{2 / RATE} 1" solimp="0.95 0.99 0.001"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body>
      <freejoint/><geom type="box" size="{EDGE / 2} {EDGE / 2} {EDGE / 2}" mass="{MASS}"/>
    </body>
  </worldbody>
</mujoco>
"""


def draw_starts(count: int) -> Array:
    """[toss][COLUMNS], about as the real cube was thrown."""
    random = np.random.default_rng(0)
    turns = random.normal(size=(count, 4))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    places = random.uniform([0, 0, 0.12], [0, 0, 0.2], (count, 3))
    velocities = random.uniform([-1, -1, -0.5], [1, 1, 0], (count, 3))
    return np.hstack([places, turns, velocities, random.normal(0, 3, (count, 3))])


def mujoco_states(starts: Array) -> Array:
    """Led by the time, and with the spin in the body's axes."""
    states = np.hstack([np.zeros((len(starts), 1)), starts])
    for state in states:
        mujoco.mju_rotVecQuat(state[11:], state[11:].copy(), state[4:8] * [1, -1, -1, -1])
    return states


def describe_rest(heights: Array) -> str:
    errors = 1000 * np.abs(heights - EDGE / 2)
    right = np.mean(errors < 0.1)
    return f"last height off by {np.median(errors):.3f} mm (median); {right:.1%} within 0.1 mm"


def prepare(setting: Setting) -> Race:
    starts = draw_starts(TOSSES)
    scene, given, output = (setting.scratch / name for name in ("cube.yaml", "in.npz", "out.npz"))
    scene.write_text(SCENE)
    rows = np.full((len(COLUMNS), TOSSES, 2), np.nan)  # the second row sets the rate
    rows[:, :, 0] = starts.T
    np.savez(given, t=[0, 1 / RATE], allow_pickle=False, **dict(zip(COLUMNS, rows, strict=True)))

    def run_ours() -> Lap:
        rest = f"{1 - 1 / RATE}"
        seconds, _ = run_command(setting, "predict", scene, given, "--duration", rest, "-o", output)
        heights = np.load(output)["cube.z"]
        assert heights.shape == (TOSSES, RATE + 1)
        return Lap(seconds, describe_rest(heights[:, -1]))

    model = mujoco.MjModel.from_xml_string(MJCF)
    data, states = mujoco.MjData(model), mujoco_states(starts)

    def run_mujoco() -> Lap:
        seconds, (rows, _) = timed(lambda: mujoco.rollout.rollout(model, data, states, nstep=RATE))
        return Lap(seconds, describe_rest(rows[:, -1, 3]))

    return Race(Runner("visviva", run_ours), [Runner("MuJoCo", run_mujoco)])
