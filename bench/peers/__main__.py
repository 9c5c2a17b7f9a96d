"""Times visviva and its peers in turn, on one core and the same work, and prints a table."""

import argparse
import importlib
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from .race import Lap, Race, Runner, Setting, add_folder_options


class Row(NamedTuple):
    work: str
    aim: float  # the peer's time over ours


# Each name is a module here, with a function `prepare(setting: Setting) -> Race`.
ROWS = {
    "tosses": Row("5,000 cube tosses of 1 s", 3),
    "spheres": Row("100 spheres settling for 3 s", 3),
    "soft_cube": Row("an elastic cube of 512 nodes dropped, 3 s", 10),
    "pendulum": Row("three-link pendulum, 10 s", 1),
    "gradient": Row("gradient of a 100-step toss", 10),
    "real_cube": Row("identifying the real cube", 10),
    "force_training": Row("training step of a force network", 1.4),
    "material_training": Row("training step of a soft material", 5),
}

# One thread each, and the allocator settings under which JAX is fastest.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": "8000000000",
    "MALLOC_ARENA_MAX": "1",
}


def run_in_turn(runners: list[Runner], count: int) -> list[list[Lap]]:
    """Taking turns spreads a change in the machine's load over all runners."""
    laps: list[list[Lap]] = [[] for _ in runners]
    for turn in range(count):
        for runner, own in zip(runners, laps, strict=True):
            if turn < (runner.most_laps or count):
                own.append(runner.run())
    return laps


def format_time(laps: list[Lap]) -> str:
    seconds = [lap.seconds for lap in laps]
    median = statistics.median(seconds)
    scale, unit = (1, "s") if median >= 1 else (1e3, "ms")
    spread = f"{scale * min(seconds):.3g} to {scale * max(seconds):.3g}"
    return f"{scale * median:.3g} {unit} ({spread if len(laps) > 1 else 'one run'})"


def print_row(row: Row, race: Race, count: int) -> None:
    runners = [race.ours, *race.peers]
    laps = run_in_turn(runners, count)
    ours, *peers = (statistics.median(lap.seconds for lap in own) for own in laps)
    lead = [row.work, f"**{min(peers) / ours:#.3g}** (aim {row.aim:g})"]
    for runner, own in zip(runners, laps, strict=True):
        cells = [*lead, runner.name, format_time(own), own[-1].accuracy]
        print("|", " | ".join(cells), "|", flush=True)
        lead = ["", ""]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.peers", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--laps", type=int, default=5, help="runs of each program")
    add_folder_options(parser)
    options = parser.parse_args()
    if options.laps < 1:
        parser.error("--laps must be positive")
    return options


def main() -> None:
    options = parse_options()
    if any(os.environ.get(name) != value for name, value in ENVIRONMENT.items()):
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)  # read at start-up
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["VISVIVA_BUILD"] = str(options.build.resolve())
    print("| work | peer's time over ours | program | CPU time, median (range) | accuracy |")
    print("|---|---|---|---|---|", flush=True)
    for name in options.rows:
        with tempfile.TemporaryDirectory() as scratch:
            setting = Setting(options.build.resolve(), options.data.resolve(), Path(scratch))
            race = importlib.import_module(f".{name}", __package__).prepare(setting)
            print_row(ROWS[name], race, options.laps)


if __name__ == "__main__":
    main()
