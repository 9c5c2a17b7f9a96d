"""A toss in Warp: each corner is a spring and a damper, as stiff as the step allows."""

from typing import Any

import numpy as np
import warp as wp

from .race import Array
from .tosses import EDGE, FRICTION, MASS, RATE, Function

STEP = 1 / RATE
INERTIA = MASS * EDGE**2 / 6
STIFFNESS, DAMPING = 0.1 * MASS / STEP**2, 0.1 * MASS / STEP
CREEP = 0.03  # m/s: friction is smooth below this slip

Vectors: Any = wp.array(dtype=wp.vec3)
Turns: Any = wp.array(dtype=wp.quat)


def advance(k: int, places: Vectors, turns: Turns, velocities: Vectors, spins: Vectors):  # type: ignore[no-untyped-def]
    force, torque = wp.vec3(0.0, 0.0, -9.81 * MASS), wp.vec3()
    for c in range(8):
        signs = wp.vec3(float(c % 2), float(c // 2 % 2), float(c // 4)) - wp.vec3(0.5)
        lever = wp.quat_rotate(turns[k], EDGE * signs)
        gap = places[k][2] + lever[2]
        if gap < 0.0:
            speed = velocities[k] + wp.cross(spins[k], lever)
            push = wp.max(0.0, -STIFFNESS * gap - DAMPING * speed[2])
            drag = -FRICTION * push / wp.sqrt(speed[0] ** 2.0 + speed[1] ** 2.0 + CREEP**2.0)
            own = wp.vec3(drag * speed[0], drag * speed[1], push)
            force += own
            torque += wp.cross(lever, own)
    velocity = velocities[k] + force * (STEP / MASS)
    spin = spins[k] + torque * (STEP / INERTIA)
    velocities[k + 1] = velocity
    spins[k + 1] = spin
    places[k + 1] = places[k] + velocity * STEP
    turns[k + 1] = wp.normalize(turns[k] + wp.quat(spin, 0.0) * turns[k] * (0.5 * STEP))


def compile_toss(steps: int) -> tuple[Function, Function]:
    """The sum of the last x and y, and its slopes by the start velocity and spin. The launches are
    recorded once, which spares Python's work on each."""
    wp.config.quiet = True
    kernel = wp.kernel(advance)
    kinds = (wp.vec3, wp.quat, wp.vec3, wp.vec3)
    arrays = [wp.zeros(steps + 1, dtype=kind, device="cpu", requires_grad=True) for kind in kinds]
    values, slopes = [each.numpy() for each in arrays], [each.grad.numpy() for each in arrays]

    def record(k: int, **more: Any) -> Any:
        return wp.launch(kernel, 1, [k, *arrays], device="cpu", record_cmd=True, **more)

    forward = [record(k) for k in range(steps)]
    adjoints = [0, *(each.grad for each in arrays)]
    backward = [record(k, adj_inputs=adjoints, adjoint=True) for k in reversed(range(steps))]

    def loss(start: Array) -> Array:
        parts = start[:3], np.roll(start[3:7], -1), start[7:10], start[10:]
        for value, part in zip(values, parts, strict=True):
            value[0] = part
        for launch in forward:
            launch.launch()
        return np.asarray(values[0][-1, :2].sum(), float)

    def gradient(start: Array) -> Array:
        loss(start)
        for slope in slopes:
            slope[:] = 0
        slopes[0][-1, :2] = 1
        for launch in backward:
            launch.launch()
        return np.concatenate([slopes[2][0], slopes[3][0]], dtype=float)

    return loss, gradient
