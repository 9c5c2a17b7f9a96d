"""visviva's materials, fitted and run through its command line."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from .episodes import TABLE, Episode, read_points
from .learner import Lesson, Predictor
from .shapes import BODIES, NODE_MASS, RADIUS, Array, shape_of

NETWORK = "materials:\n  m: {kind: network}\n"
LOSSLESS_NETWORK = "materials:\n  m: {kind: network, losses: false}\n"
SPRINGS = """materials:
  m: {kind: springs, stiffness: {fit: 100}, damping: {fit: 2}}
contact: {friction: {fit: 0.5}}
"""
RUN_FAILED = 1  # visviva's exit status when it diverges


def scene_text(material: str, data: str) -> str:
    lines = [
        f'recording: {{unnamed: absent, table: "{data}/{TABLE}"}}',
        "bodies:",
        "  floor: {shape: {plane: [0, 0, 1], offset: 0}}",
    ]
    for body in BODIES:
        lines += [
            f"  {body}:",
            "    kind: soft",
            f'    shape: {{points: "{data}/{body}.npy", radius: {RADIUS}}}',
            f"    mass: {NODE_MASS * len(shape_of(body).points):g}",
            "    material: m",
            f"    stiffness: {{column: {body}}}",
        ]
    return material + "\n".join(lines) + "\n"


def run(lesson: Lesson, *arguments: str | Path) -> None:
    flags = ["--threads", str(lesson.threads), "--seed", str(lesson.seed)]
    subprocess.run([lesson.program, *arguments, *flags], check=True, stdout=sys.stderr)


def learn(material: str, lesson: Lesson) -> Predictor:
    scene, fitted = lesson.folder / "scene.yaml", lesson.folder / "fitted.yaml"
    scene.write_text(scene_text(material, os.path.relpath(lesson.data, lesson.folder)))
    recordings = [episode.path for episode in lesson.episodes]
    run(lesson, "fit", scene, *recordings, "--time-limit", str(lesson.seconds), "-o", fitted)

    def predict(episode: Episode) -> Array:
        output = lesson.folder / episode.path.name
        try:
            run(lesson, "predict", fitted, episode.path, "--observe", "0", "--quiet", "-o", output)
        except subprocess.CalledProcessError as error:
            if error.returncode != RUN_FAILED:
                raise
            return np.full(episode.points.shape, np.nan)
        return read_points(output, episode.throws)

    return predict
