"""The constants of a real tossed cube, found from its `train` tosses to one open-loop error.

CMA-ES tunes eight constants of MuJoCo, and its time counts until it is within 1% of its last error
on `train`. visviva's is that of the shortest `--time-limit`, in a rising series, that does as well
there. Only then are both scored on `check`.
"""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path

import cma
import mujoco
import mujoco.rollout
import numpy as np

from .race import Array, Lap, Race, Runner, Setting, cpu_seconds, run_command
from .tosses import COLUMNS, EDGE, MASS, RATE

SCENE = Path(__file__).parents[2] / "examples/cube/cube.yaml"
HEADER = ",".join(["trajectory", "t", *COLUMNS[:7]])
GENERATIONS, POPULATION = 50, 12
LONGEST_LIMIT = 120  # s

# The scene's guesses, MuJoCo's own where it has none, and the search's first deviation of each.
GUESSES = {
    "gravity": (9.81, 0.2),
    "edge": (EDGE, 0.005),
    "board": (0.0, 0.002),
    "inertia": (0.0007, 0.00015),
    "friction": (0.5, 0.15),
    "time": (0.02, 0.004),
    "damping": (1.0, 0.25),
    "impedance": (0.9, 0.03),
}


@dataclass(frozen=True)
class Tosses:
    rows: list[Array]  # [toss][row][HEADER]
    leads: list[int]  # how many rows of each are shown
    starts: Array  # [toss]: MuJoCo's state at the last of them


def start_state(lead: Array) -> Array:
    """A parabola through the places, and a steady spin in the body's axes."""
    times = lead[:, 1] - lead[-1, 1]
    fall = np.outer(times**2 / 2, [0, 0, -9.81])
    velocity, place = np.polyfit(times, lead[:, 2:5] - fall, 1)
    turns = np.zeros((len(lead), 3))
    for turn, row in zip(turns, lead, strict=True):
        mujoco.mju_subQuat(turn, row[5:], lead[-1, 5:])
    return np.hstack([0, place, lead[-1, 5:], velocity, np.polyfit(times, turns, 1)[0]])


def read_tosses(path: Path, shown: Path | None = None) -> Tosses:
    """Without `shown`, a toss is shown until three rows before a corner could reach the board."""
    table = np.genfromtxt(path, delimiter=",", skip_header=1)
    ends = np.flatnonzero(np.diff(table[:, 0])) + 1
    rows = np.split(table, ends)
    if shown:
        hidden = np.split(np.genfromtxt(shown, delimiter=",", skip_header=1)[:, 2], ends)
        leads = [int(np.count_nonzero(~np.isnan(each))) for each in hidden]
    else:
        leads = [max(3, int(np.argmax(toss[:, 4] < EDGE * 3**0.5 / 2)) - 2) for toss in rows]
    starts = [start_state(toss[:lead][-8:]) for toss, lead in zip(rows, leads, strict=True)]
    return Tosses(rows, leads, np.array(starts))


def mean_errors(tosses: Tosses, poses: list[Array]) -> Array:
    """Of the hidden rows' poses, in percent of the edge and in degrees."""
    errors = []
    for rows, lead, own in zip(tosses.rows, tosses.leads, poses, strict=True):
        apart = np.linalg.norm(own[:, :3] - rows[lead:, 2:5], axis=1)
        alike = np.minimum(np.abs(np.sum(own[:, 3:7] * rows[lead:, 5:], axis=1)), 1)
        errors.append([100 * apart.mean() / EDGE, np.degrees(2 * np.arccos(alike).mean())])
    return np.asarray(np.mean(errors, axis=0))


def mujoco_errors(tosses: Tosses, point: Array) -> Array:
    """`point` is in deviations from the guesses."""
    guesses, deviations = np.transpose(list(GUESSES.values()))
    value = dict(zip(GUESSES, guesses + deviations * point, strict=True))
    contact = (
        f'friction="{abs(value["friction"])}" solref="{abs(value["time"])} {abs(value["damping"])}"'
        f' solimp="{value["impedance"]} {value["impedance"]} 0.001"'
    )
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco>
          <option timestep="{1 / RATE}" gravity="0 0 {-value["gravity"]}" cone="elliptic"/>
          <default><geom {contact}/></default>
          <worldbody>
            <geom type="plane" size="0 0 1" pos="0 0 {value["board"]}"/>
            <body>
              <freejoint/><geom type="box" size="{f"{value['edge'] / 2} " * 3}"/>
              <inertial pos="0 0 0" mass="{MASS}" diaginertia="{f"{abs(value['inertia'])} " * 3}"/>
            </body>
          </worldbody>
        </mujoco>"""
    )
    data = mujoco.MjData(model)
    poses = [
        mujoco.rollout.rollout(model, data, start, nstep=len(rows) - lead)[0][0, :, 1:8]
        for rows, lead, start in zip(tosses.rows, tosses.leads, tosses.starts, strict=True)
    ]
    return mean_errors(tosses, poses)


def describe(errors: Array) -> str:
    return f"{errors[0]:.1f}% of the edge and {errors[1]:.1f} degrees on `check`"


def search_mujoco(train: Tosses, check: Tosses) -> tuple[Lap, float]:
    """Also returns the sum of the two errors on `train`."""
    options = {"popsize": POPULATION, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(len(GUESSES)), 1, options)
    start, bests = cpu_seconds(), []
    for _ in range(GENERATIONS):
        points = search.ask()
        search.tell(points, [mujoco_errors(train, point).sum() for point in points])
        bests.append((search.best.f, search.best.x, cpu_seconds() - start))
    error, point, seconds = next(best for best in bests if best[0] <= 1.01 * search.best.f)
    return Lap(seconds, describe(mujoco_errors(check, point))), error


def our_errors(setting: Setting, scene: Path, tosses: Tosses) -> Array:
    shown, output = setting.scratch / "shown.csv", setting.scratch / "prediction.npz"
    hidden = [rows.copy() for rows in tosses.rows]
    for rows, lead in zip(hidden, tosses.leads, strict=True):
        rows[lead:, 2:] = np.nan
    np.savetxt(shown, np.vstack(hidden), "%.9g", ",", header=HEADER, comments="")
    run_command(setting, "predict", scene, shown, "-o", output)
    columns = np.load(output)
    padded = np.stack([columns[name] for name in COLUMNS[:7]], axis=-1)
    parts = zip(padded, tosses.rows, tosses.leads, strict=True)
    return mean_errors(tosses, [own[lead : len(rows)] for own, rows, lead in parts])


def prepare(setting: Setting) -> Race:
    folder, fitted = setting.data / "cube-toss", setting.scratch / "fitted.yaml"
    train = read_tosses(folder / "train.csv")
    check = read_tosses(folder / "check.csv", folder / "check-start.csv")
    peer_lap, target = search_mujoco(train, check)

    def run_ours() -> Lap:
        for rung in itertools.count():
            limit = math.sqrt(2) ** rung
            flags = ["--time-limit", str(limit), "-o", str(fitted)]
            seconds, _ = run_command(setting, "fit", SCENE, folder / "train.csv", *flags)
            reached = our_errors(setting, fitted, train).sum() <= target
            if reached or limit > LONGEST_LIMIT:
                break
        verdict = describe(our_errors(setting, fitted, check))
        return Lap(seconds, verdict if reached else f"{verdict}; worse than the peer on `train`")

    return Race(Runner("visviva", run_ours, 3), [Runner("CMA-ES on MuJoCo", lambda: peer_lap, 1)])
