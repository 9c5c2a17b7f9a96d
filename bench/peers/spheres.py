"""A hundred spheres fall into a box and settle."""

import itertools
import json
import math

import mujoco
import numpy as np

from .race import Array, Lap, Race, Runner, Setting, run_command, timed

RADIUS, MASS, FRICTION = 0.05, 0.5, 0.5
WIDTH = 0.6
DURATION, RATE = 3, 50
STEP = 0.002  # MuJoCo's
WALLS = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]  # their normals


def draw_places(count: int, width: float) -> Array:
    """Layers of a square grid, shaken so that no column stands."""
    spacing = 2.2 * RADIUS
    side = int(width / spacing + 1e-9)
    cells = itertools.product(range(math.ceil(count / side**2)), range(side), range(side))
    grid = np.array(list(cells))[:count, ::-1] - [(side - 1) / 2, (side - 1) / 2, -1]
    shake = np.random.default_rng(0).uniform(-0.09, 0.09, grid.shape) * RADIUS
    return np.asarray(spacing * grid + shake)


def scene_text(places: Array, width: float) -> str:
    bodies: dict[str, object] = {"floor": {"shape": {"plane": [0, 0, 1]}}}
    for k, normal in enumerate(WALLS):
        bodies[f"wall{k}"] = {"shape": {"plane": normal, "offset": -width / 2}}
    for k, place in enumerate(places):
        bodies[f"ball{k}"] = {"shape": {"sphere": RADIUS}, "mass": MASS, "position": list(place)}
    return json.dumps({"bodies": bodies, "contact": {"friction": FRICTION}}, indent=1)


def spaced(numbers: Array) -> str:
    return " ".join(map(str, numbers))


def mjcf_text(places: Array) -> str:
    walls = (
        f'<geom type="plane" size="0 0 1" zaxis="{spaced(n)}" pos="{spaced(-WIDTH / 2 * n)}"/>'
        for n in np.array(WALLS)
    )
    balls = (
        f'<body pos="{spaced(place)}"><freejoint/><geom size="{RADIUS}" mass="{MASS}"/></body>'
        for place in places
    )
    return f"""
        <mujoco>
          <option timestep="{STEP}" solver="CG"/>
          <default><geom friction="{FRICTION}" solref="0.01 1"/></default>
          <worldbody>
            <geom type="plane" size="0 0 1"/> {"".join(walls)} {"".join(balls)}
          </worldbody>
        </mujoco>"""


def deepest_overlap(places: Array) -> float:
    first, second = np.triu_indices(len(places), 1)
    between = 2 * RADIUS - np.linalg.norm(places[first] - places[second], axis=1).min()
    outside = RADIUS + max(np.abs(places[:, :2]).max() - WIDTH / 2, -places[:, 2].min())
    return float(np.max([between, outside, 0]))


def describe(motion: Array) -> str:
    """Of places as [row][sphere][3]."""
    overlaps = [1000 * deepest_overlap(places) for places in motion]
    return f"deepest overlap {overlaps[-1]:.2f} mm at the end, {np.max(overlaps):.2f} mm at worst"


def prepare(setting: Setting) -> Race:
    places = draw_places(100, WIDTH)
    scene, output = setting.scratch / "spheres.yaml", setting.scratch / "out.npz"
    scene.write_text(scene_text(places, WIDTH))

    def run_ours() -> Lap:
        flags = ["--duration", str(DURATION), "--rate", str(RATE)]
        seconds, _ = run_command(setting, "simulate", scene, *flags, "-o", output)
        columns = np.load(output)
        motion = [[columns[f"ball{k}.{axis}"] for axis in "xyz"] for k in range(len(places))]
        return Lap(seconds, describe(np.transpose(motion, (2, 0, 1))))

    model = mujoco.MjModel.from_xml_string(mjcf_text(places))

    def simulate() -> Array:
        data, motion = mujoco.MjData(model), []
        for _ in range(DURATION * RATE):
            mujoco.mj_step(model, data, round(1 / RATE / STEP))
            motion.append(data.qpos.reshape(-1, 7)[:, :3].copy())
        return np.array(motion)

    def run_mujoco() -> Lap:
        seconds, motion = timed(simulate)
        return Lap(seconds, describe(motion))

    return Race(Runner("visviva", run_ours), [Runner("MuJoCo, CG, 2 ms", run_mujoco)])
