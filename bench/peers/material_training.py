"""A training step of a soft material on 2,000 nodes, through 10 substeps.

The models differ. The peer runs a 4-64-64-1 SiLU network on each of 16,000 edges in every substep.
visviva runs a graph network with two hidden layers of 64 once, finds its stable step, and steps on
the coefficients that the network gives the cells.
"""

import itertools
import subprocess
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from .race import Lap, Race, Runner, Setting
from .training import draw_layers, fastest, jax_step

GRID, EDGES, SUBSTEPS, STEP = (20, 10, 10), 16000, 10, 0.01
SIZES = [4, 64, 64, 1]


def loss_of(unroll: int, mesh: Any, layers: Any) -> Any:
    """The network gives an edge's tension directly: less work than an energy's gradient."""
    nodes, ends, target = mesh
    rest = jnp.linalg.norm(nodes[ends[1]] - nodes[ends[0]], axis=1)

    def substep(state: Any, _: None) -> Any:
        x, v = state
        edge, rate = x[ends[1]] - x[ends[0]], v[ends[1]] - v[ends[0]]
        length = jnp.linalg.norm(edge, axis=1)
        along = edge / length[:, None]
        units = jnp.stack([length / rest - 1, (rate * along).sum(axis=1), length, rest], axis=1)
        for weights, biases in layers[:-1]:
            units = jax.nn.silu(units @ weights + biases)
        pull = STEP * (units @ layers[-1][0] + layers[-1][1]) * along
        v = v.at[ends[0]].add(pull).at[ends[1]].add(-pull)
        return (x + STEP * v, v), None

    (x, _), _ = jax.lax.scan(substep, (nodes, 0 * nodes), None, SUBSTEPS, unroll=unroll)
    return ((x - target) ** 2).mean()


def prepare(setting: Setting) -> Race:
    random = np.random.default_rng(0)
    nodes = np.array(list(itertools.product(*map(range, GRID))), np.float32)
    pairs = np.array(np.triu_indices(len(nodes), 1), np.int32)
    lengths = np.linalg.norm(nodes[pairs[0]] - nodes[pairs[1]], axis=1)
    ends = pairs[:, np.sort(np.argsort(lengths, kind="stable")[:EDGES])]
    mesh = jax.device_put((nodes, ends, 0.99 * nodes))
    layers = [(np.float32(own[:-1]), np.float32(own[-1])) for own in draw_layers(random, SIZES)]
    steps = {
        f"JAX, {name}": jax_step(partial(loss_of, unroll, mesh), layers)
        for name, unroll in [("scan", 1), ("unrolled", SUBSTEPS)]
    }

    def run() -> Lap:
        printed = subprocess.check_output(setting.build / "bench/material_step", text=True)
        seconds, nodes, cells, substeps, error = printed.split()
        work = f"{nodes} nodes, {cells} cells, {substeps} substeps"
        return Lap(float(seconds), f"{work}; gradient off by {float(error):.0e}")

    work = f"{len(nodes)} nodes, {EDGES} edges, {SUBSTEPS} substeps"
    return Race(Runner("visviva", run), [fastest(steps, lambda _: work)])
