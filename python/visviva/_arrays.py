"""A mapping of arrays or a data frame, as the library's vv_array."""

import ctypes
import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._errors import InputError
from ._values import as_array, as_floats, as_text, refuse

MISSING = {"None", "nan", "NaT", "<NA>"}  # how Python, NumPy and pandas print a gap


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "reset_index")


def _frame_columns(frame: Any) -> list[tuple[str, Any]]:
    """A named index counts as columns, and so does one of times. ("ball", "x") is `ball.x`."""
    columns = [
        (
            ".".join(str(part) for part in key[-2:] if part != "")
            if isinstance(key, tuple)
            else key,
            each,
        )
        for key, each in frame.items()
    ]
    names = {str(name).lower() for name, _ in columns}
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name is None and values.dtype.kind in "mM":
            name = "t"
        if name is not None and str(name).lower() not in names:
            columns.insert(0, (name, values))
    return columns


def columns_of(name: str, source: Any) -> list[tuple[str, Any]]:
    if is_frame(source):
        columns = _frame_columns(source)
    elif isinstance(source, Mapping):
        columns = list(source.items())
    elif isinstance(source, np.ndarray) and source.dtype.names:
        columns = [(field, source[field]) for field in source.dtype.names]
    else:
        raise refuse(name, "a path, a mapping from column names to arrays, or a data frame", source)
    if not columns:
        raise InputError(f"`{name}` has no columns; give `t` and some such as BODY.x")
    return [(str(key), values) for key, values in columns]


def _cell(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return "" if text in MISSING and not isinstance(value, str) else text


def _fill(array: c.Array, name: str, given: Any) -> NDArray[Any]:
    """Whatever is not numbers goes as text, which the library reads as it reads a file's cells."""
    values = as_array(name, given)
    if not 1 <= values.ndim <= len(array.shape) or not values.size:
        raise InputError(
            f"the array `{name}` has the shape {values.shape}; make it (rows) or "
            "(trajectories, rows), with (points, 3) after that for a body's points"
        )
    array.name = as_text("a column's name", name)
    array.shape[: values.ndim] = values.shape
    if values.dtype.kind in "OUSTM":
        array.texts = c.name_list([as_text(name, _cell(each)) for each in values.ravel()])
        return values
    if values.dtype.kind == "m":
        given = values / np.timedelta64(1, "s")
    values = as_floats(name, given)
    array.values = values.ctypes.data_as(c.Doubles)
    return values


def as_arrays(name: str, source: object) -> "ctypes.Array[c.Array]":
    """The result keeps the data alive."""
    columns = columns_of(name, source)
    arrays = (c.Array * len(columns))()
    vars(arrays)["kept"] = [_fill(arrays[k], *column) for k, column in enumerate(columns)]
    return arrays
