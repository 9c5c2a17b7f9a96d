"""A toss in MJX. Its solver's loop has no reverse mode, so the six slopes go forwards."""

from typing import Any

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
from mujoco import mjx

from .tosses import MJCF, Function


def compile_toss(steps: int) -> tuple[Function, Function]:
    """The sum of the last x and y, and its slopes by the start velocity and spin."""
    model = mjx.put_model(mujoco.MjModel.from_xml_string(MJCF))
    blank = mjx.make_data(model)

    def toss(motion: Any, pose: Any) -> Any:
        spin = mjx._src.math.rotate(motion[3:], mjx._src.math.quat_inv(pose[3:]))
        data = blank.replace(qpos=pose, qvel=jnp.concatenate([motion[:3], spin]))
        data = jax.lax.fori_loop(0, steps, lambda _, data: mjx.step(model, data), data)
        return data.qpos[:2].sum()

    def on_start(function: Any) -> Function:
        compiled = jax.jit(function)
        return lambda start: np.asarray(compiled(start[7:], start[:7]))

    return on_start(toss), on_start(jax.jacfwd(toss))
