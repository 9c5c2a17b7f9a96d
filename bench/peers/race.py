"""What a row of the table is made of, and how it is timed."""

import resource
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Setting:
    build: Path  # the folder of visviva
    data: Path  # the data sets
    scratch: Path  # an empty folder for this row


@dataclass(frozen=True)
class Lap:
    """One run of the work."""

    seconds: float  # of CPU time
    accuracy: str  # as measured on this run's result


@dataclass(frozen=True)
class Runner:
    name: str
    run: Callable[[], Lap]  # compiling and warming up are done before
    most_laps: int | None = None  # for one that takes minutes


@dataclass(frozen=True)
class Race:
    """What a row's module returns from `prepare(setting)`. The fastest peer counts."""

    ours: Runner
    peers: list[Runner]


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = cpu_seconds()
    result = work()
    return cpu_seconds() - start, result


def run_command(setting: Setting, *arguments: str | Path) -> tuple[float, str]:
    """Runs visviva on one thread; returns the whole command's CPU time and its JSON."""
    command = [setting.build / "visviva", *arguments, "--threads", "1", "--quiet", "--json"]
    return timed(lambda: subprocess.check_output(command, text=True))
