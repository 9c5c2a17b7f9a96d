"""visviva by itself: its start-up, its gain from a second thread, and its growth with size."""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import soft_cube, spheres
from .pendulum import chain_scene
from .race import Setting, add_folder_options, cpu_seconds

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL_SCENE = EXAMPLES / "tosses/truth.yaml"

# A child starts with its parent's peak memory, so a small process stands between.
MEASURE = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, file=sys.stderr)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    seconds: float  # of CPU time
    megabytes: float
    setup: float = 0  # s, not in `seconds`


def measure(setting: Setting, *arguments: object) -> Cost:
    command = [setting.build / "visviva", *arguments, "--threads", 1, "--quiet"]
    helper = [sys.executable, "-S", "-c", MEASURE, *map(str, command)]
    figures = subprocess.run(helper, check=True, capture_output=True, text=True).stderr.split()
    return Cost(float(figures[-2]), float(figures[-1]))


def wall_seconds(setting: Setting, *arguments: object) -> float:
    start = time.perf_counter()
    command = [setting.build / "visviva", *arguments, "--quiet"]
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def simulate(setting: Setting, scene: str, duration: float) -> Cost:
    """For each simulated second, and of the steps alone: a run of no length is taken off."""
    path, output = setting.scratch / "scene.yaml", setting.scratch / "out.npz"
    path.write_text(scene)
    setup, whole = (
        measure(setting, "simulate", path, "--duration", each, "--rate", 1 / duration, "-o", output)
        for each in (0, duration)
    )
    return Cost((whole.seconds - setup.seconds) / duration, whole.megabytes, setup.seconds)


def settle_spheres(setting: Setting, count: int) -> Cost:
    width = 2.2 * spheres.RADIUS * round((count / 4) ** 0.5)  # four layers
    return simulate(setting, spheres.scene_text(spheres.draw_places(count, width), width), 0.5)


def drop_slab(route: str, setting: Setting, count: int) -> Cost:
    """It is ten nodes thick at any size, and starts on the floor."""
    side = int(np.ceil((count / 10) ** 0.5))
    cells = itertools.product(range(round(count / 10 / side)), range(side), range(10))
    points = soft_cube.SPACING * np.array(list(cells))
    np.save(setting.scratch / "slab.npy", points)
    material = {"kind": "elastic", "young": soft_cube.YOUNG, "damping": soft_cube.DAMPING}
    slab = {"kind": "soft", "shape": {"points": "slab.npy"}, "material": "rubber", "route": route}
    bodies = {
        "floor": {"shape": {"plane": [0, 0, 1]}},
        "slab": slab | {"mass": soft_cube.NODE_MASS * len(points)},
    }
    scene = {"materials": {"rubber": material}, "bodies": bodies}
    duration = 0.05 if route == "implicit" else max(0.1, 2000 / count)
    return simulate(setting, json.dumps(scene), duration)


def swing_chain(setting: Setting, links: int) -> Cost:
    """It hangs nearly straight, so that `step` sets the steps at any length."""
    scene: dict[str, Any] = chain_scene(links) | {"step": 0.001}
    scene["joints"]["hinge0"]["angle"] = 0.1
    return simulate(setting, json.dumps(scene), 1)


def fit(setting: Setting, scene: Path, recording: Path) -> Cost:
    return measure(setting, "fit", scene, recording, "-o", setting.scratch / "fitted.yaml")


def fit_tosses(setting: Setting, count: int) -> Cost:
    recording = setting.scratch / "tosses.csv"
    command = [setting.build / "make_tosses", SMALL_SCENE, count, 1, recording]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return fit(setting, EXAMPLES / "tosses/guess.yaml", recording)


def fit_spring(setting: Setting, rows: int) -> Cost:
    """One long swing of a mass on a spring, with 1 mm of noise."""
    scene, recording = setting.scratch / "spring.yaml", setting.scratch / "swing.npz"
    spring = {"kind": "spring", "between": ["world", "bob"], "stiffness": {"fit": 30}, "length": 1}
    bodies = {"bob": {"kind": "particle", "position": [1, 0, 0]}}
    scene.write_text(json.dumps({"gravity": 0, "bodies": bodies, "forces": {"spring": spring}}))
    times = np.arange(rows) / 100
    places = 1 + 0.1 * np.cos(5 * times) + np.random.default_rng(0).normal(0, 0.001, rows)
    np.savez(recording, t=times, allow_pickle=False, **{"bob.x": places})
    return fit(setting, scene, recording)


GROWTHS: dict[str, tuple[str, Callable[[Setting, int], Cost], list[int]]] = {
    "spheres": ("spheres falling into a box", settle_spheres, [100, 1000, 10000]),
    "nodes": ("nodes of a soft slab", partial(drop_slab, "explicit"), [1000, 10000, 100000]),
    "implicit": ("the same on the implicit route", partial(drop_slab, "implicit"), [160, 1600]),
    "links": ("links of a chain", swing_chain, [30, 300]),
    "trajectories": ("tosses, a whole fit", fit_tosses, [12, 120]),
    "rows": ("rows of one swing, a whole fit", fit_spring, [3000, 30000]),
}


def typical_cost(run: Callable[[], Cost]) -> Cost:
    """The median of five runs, or of as many as begin within five seconds."""
    start, costs = cpu_seconds(), [run()]
    while len(costs) < 5 and cpu_seconds() - start < 5:
        costs.append(run())
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def print_growth(setting: Setting, names: list[str]) -> None:
    output = setting.scratch / "out.csv"
    least = measure(setting, "simulate", SMALL_SCENE, "--duration", 0, "-o", output).megabytes
    print(f"\nMemory is the peak, less the {least:.0f} MB of a small scene.\n")
    print("| of | count | CPU time, s | growth | memory, MB | growth | setting up, s |")
    print("|---" * 7 + "|")
    for name in names:
        title, run, counts = GROWTHS[name]
        before: tuple[float, float] | None = None
        for count in counts:
            cost = typical_cost(partial(run, setting, count))
            now = cost.seconds, cost.megabytes - least
            cells = ["" if before else title, f"{count:,}"]
            for k, figure in enumerate(now):
                grown = f"{figure / before[k]:.1f}" if before and before[k] > 0 else ""
                cells += [f"{figure:.3g}", grown]
            print(
                "|", " | ".join(cells), f"| {cost.setup:.2f} |" if cost.setup else "| |", flush=True
            )
            before = now


def print_start(setting: Setting) -> None:
    arguments = "simulate", SMALL_SCENE, "--duration", 1, "-o", setting.scratch / "out.csv"
    walls = sorted(1000 * wall_seconds(setting, *arguments) for _ in range(21))
    used = statistics.median(1000 * measure(setting, *arguments).seconds for _ in range(11))
    print(
        f"A small scene takes {walls[10]:.0f} ms of wall time ({walls[0]:.0f} to {walls[-1]:.0f}),"
        f" and {used:.0f} ms of CPU time."
    )


def print_threads(setting: Setting) -> None:
    arguments = "fit", EXAMPLES / "cube/cube.yaml", setting.data / "cube-toss/train.csv"
    outputs = [setting.scratch / f"threads{count}.yaml" for count in (1, 2)]
    one, two = (
        wall_seconds(setting, *arguments, "--threads", count, "-o", output)
        for count, output in enumerate(outputs, 1)
    )
    same = outputs[0].read_bytes() == outputs[1].read_bytes()
    print(
        f"The real cube is fitted in {one:.1f} s on one thread and {two:.1f} s on two:"
        f" {one / two:.2f} times as fast. The fitted scenes {'are the same' if same else 'DIFFER'}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.peers.growth", description=__doc__)
    parts = ["start", "threads", *GROWTHS]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    add_folder_options(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(options.build.resolve(), options.data.resolve(), Path(scratch))
        if "start" in options.parts:
            print_start(setting)
        if "threads" in options.parts:
            print_threads(setting)
        if names := [name for name in options.parts if name in GROWTHS]:
            print_growth(setting, names)


if __name__ == "__main__":
    main()
