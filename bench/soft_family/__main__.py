"""Trains each learner for the same wall time, and prints its errors on episodes that it never saw.

The data and each learner's result are kept, so learners can be run one at a time.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from . import engine
from .episodes import Episode, edition, generate, read_set
from .finite_elements import simulate
from .learner import Lesson, Predictor
from .throws import SETS, TEST_SETS

SCORED_FRAMES = [6, 12, 24, 48]
RESULT = "result.json"


def learn_graph_network(lesson: Lesson) -> Predictor:
    from . import graph_network  # only this learner needs PyTorch

    return graph_network.learn(lesson)


def halve_step(_: Lesson) -> Predictor:
    return lambda episode: np.concatenate(simulate(episode.throws, refinement=2), axis=1)


def stand_still(_: Lesson) -> Predictor:
    return lambda episode: np.broadcast_to(episode.points[0], episode.points.shape)


LEARNERS: dict[str, tuple[str, Callable[[Lesson], Predictor]]] = {
    "network": ("visviva `network`", partial(engine.learn, engine.NETWORK)),
    "springs": ("visviva `springs`", partial(engine.learn, engine.SPRINGS)),
    "lossless": ("`network` without dissipation", partial(engine.learn, engine.LOSSLESS_NETWORK)),
    "graph": ("graph network of accelerations", learn_graph_network),
    "half-step": ("MuJoCo at half the time step", halve_step),
    "still": ("the first frame, unchanged", stand_still),
}
UNTRAINED = ("half-step", "still")  # they give the scale of the errors


def measure(predict: Predictor, episodes: list[Episode]) -> list[list[float]]:
    """m: each episode's mean node distance at the scored frames."""
    return [
        np.linalg.norm(predict(episode) - episode.points, axis=2)[SCORED_FRAMES].mean(1).tolist()
        for episode in episodes
    ]


def examine(name: str, lesson: Lesson) -> None:
    print(f"Running {name}", file=sys.stderr)
    lesson.folder.mkdir(exist_ok=True)
    (lesson.folder / RESULT).unlink(missing_ok=True)
    predict = LEARNERS[name][1](lesson)
    errors = {test: measure(predict, read_set(lesson.data, test)) for test in TEST_SETS}
    result = {"seconds": lesson.seconds, "threads": lesson.threads, "errors": errors}
    (lesson.folder / RESULT).write_text(json.dumps(result))


def format_cell(errors: list[float]) -> str:
    failures = np.count_nonzero(~np.isfinite(errors))
    return f"{failures} of {len(errors)} failed" if failures else f"{1000 * np.mean(errors):.1f}"


def print_table(data: Path) -> None:
    paths = {name: data / name / RESULT for name in LEARNERS}
    results = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    print("Mean node distance, mm\n")
    print("| test set | learner | trained for |", *(f"frame {frame} |" for frame in SCORED_FRAMES))
    print("|---|---|---|" + "---:|" * len(SCORED_FRAMES))
    groups = {SETS[test].title: [test] for test in TEST_SETS}
    groups["all unlike training"] = [test for test in TEST_SETS if test != "alike"]
    for title, tests in groups.items():
        for name, result in results.items():
            effort = f"{result['seconds']:g} s, threads: {result['threads']}"
            errors = [episode for test in tests for episode in result["errors"][test]]
            cells = [title, LEARNERS[name][0], "" if name in UNTRAINED else effort]
            cells += [format_cell(list(at)) for at in zip(*errors, strict=True)]
            print("|", " | ".join(cells), "|")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench.soft_family", description=__doc__)
    parser.add_argument(
        "--learners",
        nargs="*",
        choices=LEARNERS,
        default=list(LEARNERS),
        help="those to run again; with none, only the table of kept results is printed",
    )
    parser.add_argument("--seconds", type=float, default=300, help="of training, for each learner")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the folder of visviva")
    options = parser.parse_args()
    if not options.seconds > 0 or options.threads < 1 or options.seed < 0:
        parser.error("--seconds and --threads must be positive, and --seed not negative")
    return options


def main() -> int:
    options = parse_options()
    data = options.build / "soft_family" / edition(options.seed)
    generate(data, options.seed)
    episodes, program = read_set(data, "train"), options.build.resolve() / "visviva"
    status = 0
    for name in options.learners:
        effort = (options.seconds, options.threads, options.seed)
        try:
            examine(name, Lesson(episodes, data, data / name, program, *effort))
        except subprocess.CalledProcessError as error:
            print(f"{name} has no result: visviva exited with {error.returncode}", file=sys.stderr)
            status = 1
    print_table(data)
    return status


if __name__ == "__main__":
    sys.exit(main())
