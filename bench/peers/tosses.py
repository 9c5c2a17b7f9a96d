"""A cube thrown onto a plane from 5,000 random states: flight, impacts, sliding and rest."""

from collections.abc import Callable

import mujoco
import mujoco.rollout
import numpy as np

from .race import Array, Lap, Race, Runner, Setting, run_command, timed

TOSSES = 5000
RATE = 148  # MuJoCo's steps in the one second; visviva writes its usual 100 rows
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


def mujoco_tosses(starts: Array, tuned: bool) -> Callable[[], Lap]:
    """Fewer iterations would be faster still, but move where a cube ends by centimetres."""
    model = mujoco.MjModel.from_xml_string(MJCF)
    if tuned:
        model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        model.opt.sleep_tolerance, model.opt.tolerance = 0.01, 1e-4
    data, states = mujoco.MjData(model), mujoco_states(starts)

    def run() -> Lap:
        seconds, (rows, _) = timed(lambda: mujoco.rollout.rollout(model, data, states, nstep=RATE))
        return Lap(seconds, describe_rest(rows[:, -1, 3]))

    return run


def prepare(setting: Setting) -> Race:
    starts = draw_starts(TOSSES)
    scene, given, output = (setting.scratch / name for name in ("cube.yaml", "in.npz", "out.npz"))
    scene.write_text(SCENE)
    columns = dict(zip(COLUMNS, starts.T[:, :, None], strict=True))
    np.savez(given, t=[0.0], allow_pickle=False, **columns)

    def run_ours() -> Lap:
        seconds, _ = run_command(setting, "predict", scene, given, "--duration", "1", "-o", output)
        return Lap(seconds, describe_rest(np.load(output)["cube.z"][:, -1]))

    peers = [
        Runner("MuJoCo, its usual solver settings", mujoco_tosses(starts, tuned=False), 3),
        Runner("MuJoCo, with sleep and a looser solver", mujoco_tosses(starts, tuned=True)),
    ]
    return Race(Runner("visviva", run_ours), peers)
