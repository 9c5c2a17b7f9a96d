"""Recordings, into the library and out of it."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._arrays import as_arrays
from ._call import Call
from ._library import library
from ._record import extent, wrap
from ._values import PathLike, as_path, is_path, protect
from ._worker import decode

if TYPE_CHECKING:
    import pandas


class Frame(Protocol):
    def reset_index(self) -> Any: ...


RecordingLike = PathLike | Mapping[str, Any] | Frame | NDArray[np.void]


class Recording(dict[str, NDArray[Any]]):
    """A dict from column names to NumPy arrays. NaN: not measured.

    Several trajectories keep the layout that they came in: rows one after another, with a column
    `trajectory`; or arrays of (trajectories, rows), padded with NaN, as in an npz.
    """

    warnings: Sequence[str] = ()
    _mapped = False  # a scene's `recording:` block has been applied, and must not be again

    @property
    def trajectories(self) -> dict[int | str, "Recording"]:
        """Each trajectory on its own, by its label."""
        labels = self.get("trajectory", np.zeros(len(self["t"]), int))
        columns = {name: each for name, each in self.items() if name != "trajectory"}
        if not self._has_axis():
            rows: dict[Any, list[int]] = {}
            for row, label in enumerate(labels.tolist()):
                rows.setdefault(label, []).append(row)
            return {label: self._part(columns, own) for label, own in rows.items()}
        times = columns["t"] = np.broadcast_to(self["t"], (len(labels), self["t"].shape[-1]))
        return {
            label: self._part(columns, (k, ~np.isnan(times[k])))
            for k, label in enumerate(labels.tolist())
        }

    def to_frame(self) -> "pandas.DataFrame":
        """As a pandas frame with a row for each time, less any arrays of points."""
        import pandas

        columns = {name: each for name, each in self.items() if each.ndim < 3}
        if self._has_axis():
            columns["trajectory"] = columns["trajectory"][:, None]
            full = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
            columns = {name: each[~np.isnan(full["t"])] for name, each in full.items()}
        return pandas.DataFrame(columns)

    def write(self, path: PathLike) -> None:
        """As CSV or npz, which the extension chooses."""
        call = Call({})
        call.run("vv_recording_write", read_recording(call, self, None)[0], as_path("path", path))

    def copy(self) -> "Recording":
        return self._part(self, ...)

    def _part(self, columns: Mapping[str, NDArray[Any]], rows: Any) -> "Recording":
        part = Recording({name: np.array(each[rows]) for name, each in columns.items()})
        part._mapped = self._mapped
        return part

    def _has_axis(self) -> bool:
        return any(np.ndim(each) % 2 == 0 for each in self.values())

    def __repr__(self) -> str:
        if not np.size(self.get("t", ())):
            return f"Recording({dict(self)!r})"
        times, count = np.asarray(self["t"]), len(np.unique(self.get("trajectory", 0)))
        rows = int(np.isfinite(times).sum()) * (count if self._has_axis() and times.ndim < 2 else 1)
        span = f"t from {np.nanmin(times):.6g} to {np.nanmax(times):.6g} s"
        names = wrap("  " + " ".join(map(str, self)), "  ")
        return "\n".join([f"Recording of {extent(rows, count)}, {span}", *names])


def read_recording(
    call: Call,
    source: object,
    scene: c.Handle | None,
    *,
    name: str = "recording",
    is_output: bool = False,
    may_miss: bool = False,
) -> tuple[c.Handle, bool]:
    """Also tells whether it has a trajectory axis. An output already has the scene's names."""
    if is_path(source):
        path = as_path(name, source)
        reader = "vv_recording_read_prediction" if is_output else "vv_recording_read"
        handle = call.make(reader, path, call.reading(scene, may_miss))
        return handle, path.lower().endswith(b".npz")
    arrays = as_arrays(name, source)
    if is_output or (isinstance(source, Recording) and source._mapped):
        scene = None
    reading = call.reading(scene, may_miss)
    handle = call.make("vv_recording_from_arrays", arrays, len(arrays), reading)
    return handle, any(np.count_nonzero(array.shape) % 2 == 0 for array in arrays)


def flatten(recordings: Sequence[object]) -> list[object]:
    """Each may be a list of them."""
    return [
        source
        for given in recordings
        for source in (given if isinstance(given, list | tuple) else [given])
    ]


def read_recordings(call: Call, sources: list[object], scene: c.Handle) -> list[c.Handle]:
    """`trajectories` may pass over some of them, which give a NULL handle, but not over all."""
    handles: list[c.Handle] = []
    for k, source in enumerate(sources):
        may_miss = any(handles) or k + 1 < len(sources)
        handles.append(read_recording(call, source, scene, may_miss=may_miss)[0])
    return handles


def check_output(call: Call, output: object, *inputs: object) -> bytes | None:
    """Before the work: it can be written, and is none of the inputs."""
    if output is None:
        return None
    path = protect("output", output, *inputs)
    call.run("vv_recording_check_output", path)
    return path


def copy_out(pointer: Any, *shape: int) -> NDArray[Any]:
    return np.ctypeslib.as_array(pointer, shape).copy()


def _read_columns(handle: c.Handle) -> dict[str, NDArray[Any]]:
    columns = {}
    rows, points = library.vv_recording_row_count(handle), ctypes.c_size_t()
    for k in range(library.vv_recording_column_count(handle)):
        name = library.vv_recording_column_name(handle, k)
        columns[decode(name)] = copy_out(library.vv_recording_column(handle, name), rows)
    for k in range(library.vv_recording_cloud_count(handle)):
        name = library.vv_recording_cloud_name(handle, k)
        values = library.vv_recording_cloud(handle, name, points)
        columns[decode(name)] = copy_out(values, rows, points.value, 3)
    return columns


def _add_labels(
    handle: c.Handle, columns: dict[str, NDArray[Any]], as_axis: bool
) -> dict[str, NDArray[Any]]:
    texts, rows, count = [], [], ctypes.c_size_t()
    for k in range(library.vv_recording_trajectory_count(handle)):
        texts.append(decode(library.vv_recording_trajectory_label(handle, k)))
        rows.append(copy_out(library.vv_recording_trajectory_rows(handle, k, count), count.value))
    are_whole = all(text.removeprefix("-").isdecimal() and len(text) < 16 for text in texts)
    labels = np.array([int(text) for text in texts] if are_whole else texts)
    if not as_axis:
        owners = np.zeros(len(columns["t"]), int)
        for k, own in enumerate(rows):
            owners[own] = k
        return {"trajectory": labels[owners], **columns}
    places = np.full((len(rows), max(map(len, rows))), -1)
    for k, own in enumerate(rows):
        places[k, : len(own)] = own
    for name, values in columns.items():
        columns[name] = values[places]
        columns[name][places < 0] = np.nan
    if (columns["t"] == columns["t"][0]).all():
        columns["t"] = columns["t"][0]
    return {"trajectory": labels, **columns}


def recording_of(
    call: Call, handle: c.Handle, output: bytes | None = None, as_axis: bool = False
) -> Recording:
    """Copies it out of the library, and writes it where there is an output."""
    if output is not None:
        call.run("vv_recording_write", handle, output)
    columns = _read_columns(handle)
    if "trajectory" in call.describe("vv_recording_describe", handle).columns:
        columns = _add_labels(handle, columns, as_axis)
    recording = Recording(columns)
    recording.warnings = call.warnings
    return recording
