"""The data set: an npz for each episode, the rest shapes, and a table of stiffnesses."""

import csv
import hashlib
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from .finite_elements import find_flaw, simulate
from .shapes import BODIES, Array, shape_of
from .throws import FRAMES, RATE, SETS, Throw, draw_throws

MOST_DRAWS = 20
TABLE = "index.csv"


@dataclass(frozen=True)
class Episode:
    path: Path
    throws: list[Throw]
    points: Array  # (FRAMES, nodes of every body in turn, 3)


def fingerprint(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def edition(seed: int) -> str:
    """Changes with whatever the data depend on."""
    sources = ("shapes.py", "throws.py", "finite_elements.py", "episodes.py")
    code = fingerprint(*(Path(__file__).with_name(name) for name in sources))
    return f"seed{seed}-mujoco{mujoco.__version__}-{code}"


def draw_sound_episode(
    random: np.random.Generator, stiffnesses: list[float], pushed: bool
) -> tuple[list[Throw], list[Array]]:
    """MuJoCo's elements do not resist inversion, so a hard landing is thrown again."""
    for _ in range(MOST_DRAWS):
        throws = draw_throws(random, stiffnesses, pushed)
        motions = simulate(throws)
        flaw = find_flaw(throws, motions)
        if not flaw:
            return throws, motions
        print(f"  thrown again: {flaw}", file=sys.stderr)
    raise RuntimeError(f"{MOST_DRAWS} throws with stiffnesses {stiffnesses} were all unsound")


def write_episode(path: Path, throws: list[Throw], motions: list[Array]) -> None:
    arrays: dict[str, Any] = {"t": np.arange(FRAMES) / RATE, "trajectory": np.array([path.stem])}
    for throw, motion in zip(throws, motions, strict=True):
        velocities = np.full_like(motion, np.nan)
        velocities[0] = throw.velocities
        arrays[f"{throw.body}.points"] = motion[None]
        arrays[f"{throw.body}.velocities"] = velocities[None]
        arrays[f"{throw.body}.forces"] = throw.forces[None]
    np.savez_compressed(path, **arrays)


def generate(folder: Path, seed: int) -> None:
    """The table is written last, and marks the folder as complete."""
    if (folder / TABLE).exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    for body in BODIES:
        np.save(folder / f"{body}.npy", shape_of(body).points)
    rows = [",".join(["trajectory", *BODIES])]
    for set_index, (name, episode_set) in enumerate(SETS.items()):
        start = time.process_time()
        random = np.random.default_rng([seed, set_index])
        body_count = sum(count for count, _ in episode_set.episodes)
        deck = list(random.permutation(np.resize(episode_set.stiffnesses, body_count)))
        for index, (count, pushed) in enumerate(episode_set.episodes):
            stiffnesses = [float(deck.pop()) for _ in range(count)]
            throws, motions = draw_sound_episode(random, stiffnesses, pushed)
            label = f"{name}_{index:02}"
            write_episode(folder / f"{label}.npz", throws, motions)
            present = {throw.body: throw.stiffness for throw in throws}
            # The cell of a body that is absent has no effect.
            rows.append(",".join([label, *(f"{present.get(body, 10):g}" for body in BODIES)]))
        print(f"Simulated {name} in {time.process_time() - start:.0f} s", file=sys.stderr)
    (folder / TABLE).write_text("\n".join(rows) + "\n")


def read_episode(path: Path, row: dict[str, str]) -> Episode:
    with np.load(path) as arrays:
        bodies = [body for body in BODIES if f"{body}.points" in arrays]
        throws = [
            Throw(
                body,
                float(row[body]),
                arrays[f"{body}.points"][0, 0],
                arrays[f"{body}.velocities"][0, 0],
                arrays[f"{body}.forces"][0],
            )
            for body in bodies
        ]
    return Episode(path, throws, read_points(path, throws))


def read_points(path: Path, throws: list[Throw]) -> Array:
    with np.load(path) as arrays:
        return np.concatenate([arrays[f"{throw.body}.points"][0] for throw in throws], axis=1)


def read_set(folder: Path, name: str) -> list[Episode]:
    with (folder / TABLE).open(newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["trajectory"].startswith(f"{name}_")]
    return [read_episode(folder / f"{row['trajectory']}.npz", row) for row in rows]
