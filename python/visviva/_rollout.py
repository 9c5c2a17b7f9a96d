"""A run as a function of start states, parameters and controls, with its gradient."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _library as c
from ._call import Call
from ._errors import InputError
from ._library import library, suggestion
from ._record import wrap
from ._recording import RecordingLike, copy_out, read_recording
from ._scene import SceneLike, read_scene
from ._values import Floats, as_floats, as_number, as_text, refuse

Shape = tuple[int, ...]

# The columns of a quantity, of which a scene has those that suit its dimensions.
QUANTITIES = {
    "position": ("x", "y", "z"),
    "velocity": ("vx", "vy", "vz"),
    "orientation": ("qw", "qx", "qy", "qz", "angle"),
    "spin": ("wx", "wy", "wz", "rate"),
}


def _names(name: str, given: object) -> list[str]:
    if not isinstance(given, Iterable):
        raise refuse(name, "a list of names", given)
    names = [given] if isinstance(given, str) else given
    return list(dict.fromkeys(as_text(name, each).decode() for each in names))


def _columns_of(name: str, known: list[str]) -> list[str]:
    owner, _, ending = name.rpartition(".")
    parts = [f"{owner}.{part}" for part in QUANTITIES.get(ending, ())]
    return [part for part in parts if part in known] or [name]


class Rollout:
    """A run of a scene as a function, from the values in `vary` to `columns` at the times `t`.

    Axes before a value's own shape make a batch of runs, which is spread over threads. They
    broadcast, and a value that is left out is the scene's.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        duration: seconds to simulate.
        vary: start states (`ball.velocity`), named or {fit: ...} parameters, and controls
            (`ball.force`), which have a row for each interval between two times.
        columns: columns (`ball.z`) and whole vectors (`ball.position`); by default every column.
        rate: rows per second, of the outputs and of every control.
        inputs: a recording of driven bodies, and of inputs that are not varied.
        threads: by default all cores. Results do not depend on it.
        quiet: no warnings, as of a gradient that is not exact.

    Attributes:
        t: the times of the rows.
        values: each varied quantity as the scene has it, which also shows its shape.
    """

    def __init__(
        self,
        scene: SceneLike,
        duration: float,
        vary: Iterable[str],
        columns: Iterable[str] | None = None,
        *,
        rate: float = 100,
        inputs: RecordingLike | None = None,
        threads: int | None = None,
        quiet: bool = False,
    ) -> None:
        self._common = {"threads": threads, "quiet": quiet, "progress": False}
        call = Call(self._common)
        model = read_scene(call, scene)
        given = None if inputs is None else read_recording(call, inputs, model, name="inputs")[0]
        options = c.RolloutOptions(rate=rate, inputs=given)
        duration = as_number("duration", duration)
        known = call.describe("vv_scene_describe", model).columns
        scalars = [name for name in known if not name.endswith((".points", ".velocities"))]
        picked: list[str] = []
        self._outputs: dict[str, int | slice] = {}
        for name in scalars if columns is None else _names("columns", columns):
            parts, first = _columns_of(name, known), len(picked)
            picked += parts
            self._outputs[name] = first if len(parts) == 1 else slice(first, len(picked))
        varied = _names("vary", vary)
        if not varied:
            raise InputError("`vary` is empty; name a start state, a parameter or a control")
        lists = [c.name_list([name.encode() for name in each]) for each in (varied, picked)]
        self._handle = call.make("vv_rollout_create", model, duration, *lists, options)
        rows = library.vv_rollout_row_count(self._handle)
        self.t: Floats = np.append(np.arange(rows - 1) / options.rate, duration)
        self.values: dict[str, Floats] = {name: self._written(k) for k, name in enumerate(varied)}
        # C is told only the number of runs, so these must not follow an edit of `values` or `t`.
        self._shapes = {name: value.shape for name, value in self.values.items()}
        self._output_shape = rows, len(picked)

    def _written(self, index: int) -> Floats:
        variable = library.vv_rollout_variable(self._handle, index).contents
        rows = [variable.rows] * variable.name.endswith((b".force", b".torque"))
        width = [variable.width] * (variable.width > 1)
        return copy_out(variable.values, variable.rows * variable.width).reshape(rows + width)

    def run(self, values: Mapping[str, ArrayLike] | None = None) -> dict[str, Floats]:
        """Each column as (batch..., rows), or for a vector as (batch..., rows, width)."""
        outputs = self._run(self._pack(self._arrays(values)))
        return {name: outputs[..., place] for name, place in self._outputs.items()}

    def gradient(
        self, values: Mapping[str, ArrayLike] | None, adjoints: Mapping[str, ArrayLike]
    ) -> dict[str, Floats]:
        """A loss's derivatives by the values, from those by any of the columns.

        Each is shaped as its value was given, and so summed over the runs that share it.
        """
        arrays = self._arrays(values)
        flat = self._pack(arrays)
        slopes = np.zeros(flat.shape[:-1] + self._output_shape)
        for name, given in self._checked("adjoints", adjoints, self._outputs).items():
            own, adjoint = slopes[..., self._outputs[name]], as_floats(name, given)
            if adjoint.shape != own.shape:
                raise InputError(f"the adjoint of `{name}` is {adjoint.shape}; make it {own.shape}")
            own[...] = adjoint
        ends = np.cumsum([math.prod(shape) for shape in self._shapes.values()])
        parts = np.split(self._gradient(flat, slopes), ends[:-1], axis=-1)
        return {
            name: _sum_to(part.reshape(flat.shape[:-1] + shape), arrays[name].shape)
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }

    def __repr__(self) -> str:
        varied = ", ".join(f"{name} {shape}" for name, shape in self._shapes.items())
        lines = wrap(f"  from {varied}", "    ") + wrap(f"  to {', '.join(self._outputs)}", "    ")
        return "\n".join([f"Rollout of {len(self.t)} rows over {self.t[-1]:g} s", *lines])

    @staticmethod
    def _checked(name: str, given: object, known: Mapping[str, object]) -> Mapping[str, Any]:
        if not isinstance(given, Mapping):
            raise refuse(name, "a mapping from names to arrays", given)
        for key in given.keys() - known.keys():
            raise InputError(f"`{key}` is not among the {name}; {suggestion(key, list(known))}")
        return given

    def _complete(self, values: object) -> dict[str, Any]:
        given = self._checked("values", {} if values is None else values, self._shapes)
        return {name: given[name] if name in given else self.values[name] for name in self._shapes}

    def _arrays(self, values: object) -> dict[str, Floats]:
        return {name: as_floats(name, each) for name, each in self._complete(values).items()}

    def _batch(self, values: Mapping[str, Any]) -> Shape:
        """The leading axes that these arrays or tensors broadcast to."""
        leading = {}
        for name, own in self._shapes.items():
            shape = tuple(values[name].shape)
            split = len(shape) - len(own)
            if split < 0 or shape[split:] != own:
                raise InputError(f"`{name}` has the shape {shape}; it must end with {own}")
            leading[name] = shape[:split]
        try:
            return np.broadcast_shapes(*leading.values())
        except ValueError:
            raise InputError(f"the batches do not broadcast: {leading}") from None

    def _pack(self, arrays: Mapping[str, Floats]) -> Floats:
        batch = self._batch(arrays)
        parts = [
            np.broadcast_to(arrays[name], batch + shape).reshape(*batch, math.prod(shape))
            for name, shape in self._shapes.items()
        ]
        return np.concatenate(parts, axis=-1)

    def _run(self, flat: Floats) -> Floats:
        outputs = np.empty(flat.shape[:-1] + self._output_shape)
        self._call("vv_rollout_run", flat, outputs)
        return outputs

    def _gradient(self, flat: Floats, adjoints: Floats) -> Floats:
        gradient = np.empty(flat.shape)
        self._call("vv_rollout_gradient", flat, adjoints, gradient)
        return gradient

    def _call(self, function: str, flat: Floats, *others: Floats) -> None:
        if not np.isfinite(flat).all():
            names = [name for name, shape in self._shapes.items() for _ in range(math.prod(shape))]
            place = np.argwhere(~np.isfinite(flat))[0, -1]
            raise InputError(f"`{names[place]}` holds NaN or an infinity; it must be finite")
        runs = math.prod(flat.shape[:-1])
        pointers = [as_floats("values", each).ctypes.data_as(c.Doubles) for each in (flat, *others)]
        if runs:
            Call(self._common).run(function, self._handle, runs, *pointers)


def _sum_to(full: Floats, shape: Shape) -> Floats:
    """Undoes broadcasting."""
    padded = (1,) * (full.ndim - len(shape)) + shape
    shared = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return np.reshape(full.sum(shared, keepdims=True), shape)
