"""A few coordinates for the plausible shapes of a mesh: the `kinematics` commands.

Poses are a path, or a mapping of `points` (frames, N, 3) and `faces` (M, 3) as an npz holds them.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import tempfile
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._call import Call, Common, command
from ._errors import InputError
from ._library import library
from ._record import Record
from ._recording import copy_out
from ._values import Floats, PathLike, as_floats, as_path, as_whole, is_path, protect

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Model", "Shapes", "pose", "sample", "train"]

PosesLike = PathLike | Mapping[str, Any] | NDArray[Any]


class Model(Record):
    """A trained model, which `train`, `pose` and `sample` take in place of a path."""

    modes: int

    def __init__(self, call: Call, handle: c.Handle) -> None:
        super().__init__(call.describe("vv_kinematics_describe", handle))
        self._handle = handle

    def write(self, path: PathLike) -> None:
        """As an npz, which a latent body can name."""
        call = Call({})
        call.run("vv_kinematics_write", self._handle, _check_output(call, path))


class Shapes(Record):
    """Shapes of a mesh, as `points` (frames, N, 3), and what the command's JSON says of them."""

    points: Floats

    def __init__(self, call: Call, handle: c.Handle) -> None:
        super().__init__(call.describe("vv_shapes_describe", handle))
        self._handle = handle
        frames, count = ctypes.c_size_t(), ctypes.c_size_t()
        values = library.vv_shapes_points(handle, frames, count)
        self["points"] = copy_out(values, frames.value, count.value, 3)
        self.update(
            {key: np.array(self[key], float) for key in {"errors", "coordinates"} & {*self}}
        )

    def write(self, path: PathLike) -> None:
        """As an npz of `points` and `faces`."""
        call = Call({})
        call.run("vv_shapes_write", self._handle, _check_output(call, path))


def _check_output(call: Call, output: object, *inputs: object) -> bytes:
    path = protect("output", output, *inputs)
    call.run("vv_kinematics_check_output", path)
    return path


def _read_model(call: Call, name: str, model: object) -> c.Handle:
    if isinstance(model, Model):
        return model._handle
    return call.make("vv_kinematics_read", as_path(name, model))


def _as_file(call: Call, folder: str, name: str, poses: object) -> bytes:
    """The library reads poses by their path, so arrays are left in the folder for it."""
    if is_path(poses):
        return as_path(name, poses)
    path = os.path.join(folder, f"{name}.npz")
    call.aliases[path] = f"`{name}`"
    if isinstance(poses, Shapes):
        call.run("vv_shapes_write", poses._handle, os.fsencode(path))
    else:
        given = poses if isinstance(poses, Mapping) else {"points": poses}
        if "points" not in given:
            raise InputError(f"`{name}` has no `points`; give them as (frames, N, 3) or (N, 3)")
        keys = [key for key in ("points", "faces") if key in given]
        arrays: dict[str, Any] = {key: as_floats(f"{name}: {key}", given[key]) for key in keys}
        np.savez(path, **arrays)
    return os.fsencode(path)


@command
def train(
    *poses: PosesLike | Sequence[PosesLike],
    modes: int = 8,
    time_limit: float | None = None,
    start: PathLike | Model = "builtin",
    generated: int = 0,
    resume: bool = True,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Model:
    """Learns from poses how shapes can deform.

    Args:
        poses: animated glTF files, or `points` and `faces` whose first frame is the rest shape.
        modes: the most coordinates that a mesh will get.
        time_limit: seconds, within which the training is brought to an end.
        start: a model to start from, "builtin" or "nothing".
        generated: learn from so many objects of the generator too.
        resume: after an interruption, go on from OUTPUT.checkpoint; otherwise that is removed.
        output: an npz to write.
    """
    call = Call(common, train)
    sources = [
        source
        for given in poses
        for source in (given if isinstance(given, list | tuple) else [given])
    ]
    path = None if output is None else _check_output(call, output, *sources)
    if path is not None and not resume:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path + b".checkpoint")
    is_fresh = isinstance(start, str) and start == "nothing"
    first = None if is_fresh else _read_model(call, "start", start)
    with tempfile.TemporaryDirectory(prefix="visviva-") as folder:
        paths = [_as_file(call, folder, f"poses[{k}]", each) for k, each in enumerate(sources)]
        options = c.TrainingOptions(
            modes=modes,
            generated=generated,
            time_limit=call.time_left(time_limit),
            start=first,
            checkpoint=path and path + b".checkpoint",
        )
        model = Model(
            call, call.make("vv_kinematics_train", c.name_list(paths), len(paths), options)
        )
    if path is not None:
        call.run("vv_kinematics_write", model._handle, path)
        with contextlib.suppress(FileNotFoundError):
            os.remove(options.checkpoint)
    call.finish(model, path)
    return model


def _finish(call: Call, handle: c.Handle, path: bytes | None) -> Shapes:
    if path is not None:
        call.run("vv_shapes_write", handle, path)
    shapes = Shapes(call, handle)
    call.finish(shapes, path)
    return shapes


@command
def pose(
    model: PathLike | Model,
    mesh: PosesLike,
    targets: PosesLike,
    *,
    modes: int | None = None,
    unordered: bool = False,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Shapes:
    """Finds the reachable shape of a mesh, moved rigidly, that is nearest to each target.

    Args:
        model: a path, "builtin" or a Model.
        mesh: a mesh file, or poses whose first frame is the rest shape.
        targets: poses, or their points alone as (frames, N, 3).
        modes: coordinates to use; by default the model chooses.
        unordered: the targets are point clouds of any size.
        output: an npz to write too.
    """
    call = Call(common, pose)
    path = None if output is None else _check_output(call, output, model, mesh, targets)
    options = c.ShapeOptions(modes=modes, unordered=unordered)
    with tempfile.TemporaryDirectory(prefix="visviva-") as folder:
        files = _as_file(call, folder, "mesh", mesh), _as_file(call, folder, "targets", targets)
        made = call.make("vv_kinematics_pose", _read_model(call, "model", model), *files, options)
    return _finish(call, made, path)


@command
def sample(
    model: PathLike | Model,
    mesh: PosesLike,
    *,
    count: int = 16,
    modes: int | None = None,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Shapes:
    """Draws plausible poses of a mesh; `seed` gives others.

    Args:
        model: a path, "builtin" or a Model.
        mesh: a mesh file, or poses whose first frame is the rest shape.
        count: shapes to draw.
        modes: coordinates to use; by default the model chooses.
        output: an npz to write too.
    """
    call = Call(common, sample)
    path = None if output is None else _check_output(call, output, model, mesh)
    count, options = as_whole("count", count, 2**31 - 1), c.ShapeOptions(modes=modes)
    with tempfile.TemporaryDirectory(prefix="visviva-") as folder:
        file, trained = _as_file(call, folder, "mesh", mesh), _read_model(call, "model", model)
        made = call.make("vv_kinematics_sample", trained, file, count, options)
    return _finish(call, made, path)
