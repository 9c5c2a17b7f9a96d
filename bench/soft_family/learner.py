"""What every learner is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .episodes import Episode
from .shapes import Array


@dataclass(frozen=True)
class Lesson:
    episodes: list[Episode]
    data: Path  # the folder with the rest shapes and the table
    folder: Path  # for the learner's own files
    program: Path  # visviva
    seconds: float  # of wall time
    threads: int
    seed: int


# Gives an episode's points from its first frame and its pushes; NaN where the run failed.
Predictor = Callable[[Episode], Array]
