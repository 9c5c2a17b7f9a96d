"""A run of a scene as a PyTorch function, with exact gradients through contact::

    throw = visviva.torch.Rollout(scene, 1.0, ["ball.velocity"], ["ball.x"])
    throw({"ball.velocity": velocities})["ball.x"][..., -1].sum().backward()

The simulation runs on the CPU in double precision. Outputs take the device and the floating type
of the tensors that were given.
"""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import Any

from . import _rollout
from ._errors import InputError
from ._scene import SceneLike
from ._values import as_floats

try:
    import torch
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "visviva.torch needs PyTorch; `pip install torch` gives it", name="torch"
    ) from error

__all__ = ["Rollout", "rollout"]


class _Run(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, flat: torch.Tensor, run: "Rollout") -> torch.Tensor:
        context.run = run
        context.save_for_backward(flat)
        return torch.from_numpy(run._run(flat.detach().numpy()))

    @staticmethod
    def backward(context: Any, adjoints: torch.Tensor) -> tuple[torch.Tensor, None]:
        return _Gradient.apply(*context.saved_tensors, adjoints, context.run), None


class _Gradient(torch.autograd.Function):  # type: ignore[misc]
    """A function too, so that a second derivative is an error and never a silent zero."""

    @staticmethod
    def forward(
        context: Any, flat: torch.Tensor, adjoints: torch.Tensor, run: "Rollout"
    ) -> torch.Tensor:
        return torch.from_numpy(run._gradient(flat.detach().numpy(), adjoints.numpy(force=True)))

    @staticmethod
    def backward(context: Any, *_: torch.Tensor) -> None:
        raise NotImplementedError("a rollout has first derivatives only")


def _as_double(name: str, value: object) -> torch.Tensor:
    if not isinstance(value, torch.Tensor):
        return torch.tensor(as_floats(name, value), device="cpu")
    if value.is_complex():
        raise InputError(f"`{name}` holds {value.dtype}; give real numbers")
    return value.cpu().double()


class Rollout(_rollout.Rollout):
    """A `visviva.Rollout` that is called with tensors, and that autograd differentiates."""

    def __call__(self, values: Mapping[str, Any] | None = None) -> dict[str, torch.Tensor]:
        """Each column as (batch..., rows), or for a vector as (batch..., rows, width)."""
        given = self._complete(values)
        doubles = {name: _as_double(name, each) for name, each in given.items()}
        batch = self._batch(doubles)
        parts = [
            doubles[name].expand(batch + shape).reshape(*batch, math.prod(shape))
            for name, shape in self._shapes.items()
        ]
        outputs = _Run.apply(torch.cat(parts, dim=-1), self)
        tensors = [each for each in given.values() if isinstance(each, torch.Tensor)]
        if kinds := [each.dtype for each in tensors if each.is_floating_point()]:
            outputs = outputs.to(tensors[0].device, functools.reduce(torch.promote_types, kinds))
        return {name: outputs[..., place] for name, place in self._outputs.items()}


def rollout(
    scene: SceneLike,
    values: Mapping[str, Any],
    duration: float,
    columns: Iterable[str] | None = None,
    **options: Any,
) -> dict[str, torch.Tensor]:
    """Makes a Rollout that varies `values`, and calls it once. In a loop, keep the Rollout."""
    return Rollout(scene, duration, values, columns, **options)(values)
