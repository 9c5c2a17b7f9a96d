"""A step of Adam through 16 forces in sequence, each minus the gradient of a tanh network."""

import subprocess
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from .race import Array, Lap, Race, Runner, Setting
from .training import RATE, Step, draw_layers, fastest, jax_step

SIZES = [6, 256, 256, 256, 1]
POINTS, FORCES, STEP = 200, 16, 0.1
Layers = list[tuple[Any, Any]]  # weights and biases
Slopes = Callable[[Layers, Any], Any]


def energy(tanh: Any, layers: Layers, q: Any) -> Any:
    for weights, biases in layers[:-1]:
        q = tanh(q @ weights + biases)
    return (q @ layers[-1][0]).sum()


def written_slopes(tanh: Any, layers: Layers, q: Any) -> Any:
    units = [q]
    for weights, biases in layers[:-1]:
        units.append(tanh(units[-1] @ weights + biases))
    pull = layers[-1][0].T
    for (weights, _), own in zip(layers[-2::-1], units[:0:-1], strict=True):
        pull = (pull * (1 - own * own)) @ weights.T
    return pull


def advance(slopes: Slopes, layers: Layers, q: Any, v: Any) -> tuple[Any, Any]:
    v = v - STEP * slopes(layers, q)
    return q + STEP * v, v


def unrolled_loss(slopes: Slopes, states: Any, layers: Layers) -> Any:
    q, v, target = states
    for _ in range(FORCES):
        q, v = advance(slopes, layers, q, v)
    return ((q - target) ** 2).mean()


def scanned_loss(slopes: Slopes, states: Any, layers: Layers) -> Any:
    q, v, target = states
    (q, _), _ = jax.lax.scan(lambda s, _: (advance(slopes, layers, *s), None), (q, v), None, FORCES)
    return ((q - target) ** 2).mean()


def torch_slopes(layers: Layers, q: Any) -> Any:
    return torch.autograd.grad(energy(torch.tanh, layers, q), q, create_graph=True)[0]


def torch_problem(tables: list[Array], states: Array, kind: Any) -> tuple[Layers, Any]:
    tensor = partial(torch.tensor, dtype=kind, requires_grad=True)
    return [(tensor(table[:-1]), tensor(table[-1])) for table in tables], tensor(states)


def torch_gradient(slopes: Slopes, layers: Layers, states: Any) -> Array:
    loss = unrolled_loss(slopes, states, layers)
    weights = [part for layer in layers for part in layer]
    return flatten(torch.autograd.grad(loss, weights, materialize_grads=True))


def torch_step(slopes: Slopes, layers: Layers, states: Any) -> Step:
    weights = [part for layer in layers for part in layer]
    adam = torch.optim.Adam(weights, RATE, (0.9, 0.99), fused=True)

    def step() -> None:
        adam.zero_grad()
        unrolled_loss(slopes, states, layers).backward()
        adam.step()

    return step


def flatten(parts: Any) -> Array:
    return np.concatenate([np.ravel(part) for part in parts], dtype=np.float64)


def jax_runner(tables: list[Array], states: Array, accuracy: Callable[[Array], str]) -> Runner:
    layers = [(np.float32(table[:-1]), np.float32(table[-1])) for table in tables]
    slopes: dict[str, Slopes] = {
        "grad": jax.grad(partial(energy, jnp.tanh), 1),
        "written force": partial(written_slopes, jnp.tanh),
    }
    losses = {
        f"JAX, {force}, {loop}": partial(loss, slopes[force], np.float32(states))
        for force in slopes
        for loop, loss in [("scan", scanned_loss), ("unrolled", unrolled_loss)]
    }
    return fastest(
        {name: jax_step(loss, layers) for name, loss in losses.items()},
        lambda name: accuracy(flatten(jax.tree.leaves(jax.jit(jax.grad(losses[name]))(layers)))),
    )


def torch_runner(tables: list[Array], states: Array, accuracy: Callable[[Array], str]) -> Runner:
    ways: dict[str, Slopes] = {
        "PyTorch, grad": torch_slopes,
        "PyTorch, written force": partial(written_slopes, torch.tanh),
    }
    problem = partial(torch_problem, tables, states, torch.float32)
    return fastest(
        {name: torch_step(slopes, *problem()) for name, slopes in ways.items()},
        lambda name: accuracy(torch_gradient(ways[name], *problem())),
    )


def prepare(setting: Setting) -> Race:
    random = np.random.default_rng(0)
    tables, states = draw_layers(random, SIZES), random.normal(size=(3, POINTS, SIZES[0]))
    flatten([*tables, states]).tofile(setting.scratch / "problem")
    exact = torch_gradient(torch_slopes, *torch_problem(tables, states, torch.float64))

    def accuracy(gradient: Array) -> str:
        return f"gradient off by {np.linalg.norm(gradient - exact) / np.linalg.norm(exact):.0e}"

    def run() -> Lap:
        printed = subprocess.check_output([setting.build / "bench/force_step", setting.scratch])
        seconds, floor = map(float, printed.split())
        error = accuracy(np.fromfile(setting.scratch / "gradient"))
        return Lap(seconds, f"{error}; {seconds / floor:.2f} times the floor")

    peers = [jax_runner(tables, states, accuracy), torch_runner(tables, states, accuracy)]
    return Race(Runner("visviva", run), peers)
