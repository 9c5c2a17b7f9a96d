"""Checks a caller's values on their way into C, where ctypes would cut or wrap them silently."""

import numbers
import os
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

PathLike = str | bytes | os.PathLike[str]
Floats = NDArray[np.float64]


def is_path(value: object) -> TypeGuard[PathLike]:
    return isinstance(value, str | bytes | os.PathLike)


def refuse(name: str, wanted: str, value: object) -> InputError:
    shown = repr(value) if isinstance(value, str | numbers.Number | None) else type(value).__name__
    return InputError(f"`{name}` takes {wanted}, not {shown:.80}")


def as_text(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise refuse(name, "text", value)
    if "\0" in value:
        raise InputError(f"`{name}` holds a NUL character in {value!r:.80}; remove it")
    return value.encode(errors="replace")


def as_path(name: str, value: object) -> bytes:
    if not is_path(value):
        raise refuse(name, "a path", value)
    as_text(name, os.fsdecode(value))
    try:
        return os.fsencode(os.path.expanduser(value))
    except UnicodeError:
        raise refuse(name, "a path that the file system can spell", value) from None


def _scalar(value: Any) -> Any:
    return value.item() if getattr(value, "shape", None) == () else value


def as_number(name: str, value: object) -> float:
    number = _scalar(value)
    if isinstance(value, np.timedelta64 | bool) or not isinstance(number, numbers.Real):
        raise refuse(name, "a number", value)
    try:
        return float(number)
    except OverflowError:
        raise InputError(f"`{name}` is too large a number") from None


def as_whole(name: str, value: object, most: int) -> int:
    number = _scalar(value)
    if not 0 <= as_number(name, value) <= most + 1 or number % 1 or number > most:
        raise refuse(name, f"a whole number from 0 to {most}", value)
    return int(number)


def as_flag(name: str, value: object) -> bool:
    if not isinstance(_scalar(value), int):
        raise refuse(name, "True or False", value)
    return bool(value)


def as_array(name: str, value: object) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"`{name}` is no array: {error}") from None


def as_floats(name: str, value: object) -> Floats:
    """Aligned doubles in row-major order. Masked entries become NaN."""
    array = as_array(name, value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` holds {array.dtype}; give real numbers")
    if np.ma.isMaskedArray(value):
        array = np.where(np.ma.getmaskarray(value), np.nan, array)
    return np.require(array, np.float64, ["C", "A"])


def protect(name: str, output: object, *inputs: object) -> bytes:
    """The output's path, which must be none of those inputs that are files."""
    path = as_path(name, output)
    for given in (as_path("input", each) for each in inputs if is_path(each)):
        if os.path.isfile(path) and os.path.exists(given) and os.path.samefile(given, path):
            raise InputError(
                f"the output would replace the input {os.fsdecode(given)}; "
                f"give `{name}` another name"
            )
    return path
