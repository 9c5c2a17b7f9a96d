"""What the two rows that time a training step share."""

import statistics
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import jax
import numpy as np

from .race import Array, Lap, Runner, timed

REPEATS = 5
RATE = 1e-3
Step = Callable[[], object]


def draw_layers(random: np.random.Generator, sizes: list[int]) -> list[Array]:
    """Each has a row for each thing that it reads, and then its biases."""
    return [
        random.normal(size=(reads + 1, width)) / np.sqrt(reads) for reads, width in pairwise(sizes)
    ]


def jax_step(loss: Callable[[Any], Any], weights: Any) -> Step:
    """One compiled step of Adam."""

    def update(state: Any) -> Any:
        weights, mean, square, count = state
        slopes = jax.grad(loss)(weights)
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, slopes)
        square = jax.tree.map(lambda s, g: 0.99 * s + 0.01 * g * g, square, slopes)
        rate = RATE * (1 - 0.99**count) ** 0.5 / (1 - 0.9**count)
        moved = jax.tree.map(lambda w, m, s: w - rate * m / (s**0.5 + 1e-8), weights, mean, square)
        return moved, mean, square, count + 1

    compiled = jax.jit(update)
    zeros = jax.tree.map(np.zeros_like, weights)
    state = jax.device_put((weights, zeros, zeros, np.float32(1)))

    def step() -> None:
        nonlocal state
        state = jax.block_until_ready(compiled(state))

    return step


def step_time(step: Step) -> float:
    step()  # it compiles, or warms the caches
    return statistics.median(timed(step)[0] for _ in range(REPEATS))


def fastest(steps: dict[str, Step], accuracy: Callable[[str], str]) -> Runner:
    """Of several ways to write one peer's step."""
    name = min(steps, key=lambda name: step_time(steps[name]))
    measured = accuracy(name)
    return Runner(name, lambda: Lap(step_time(steps[name]), measured))
