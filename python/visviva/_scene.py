"""Scenes and tasks, from a path or from a dict."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from . import _library as c
from ._call import Call
from ._errors import InputError
from ._values import PathLike, as_path, as_text, is_path, refuse

DEEPEST = 32  # levels of a dict, which may hold itself
BLOCK_LEVELS = 3  # below these a mapping takes one line, as people write it
PLAIN = re.compile(r"(?!(null|true|false)$)[a-z_][a-z0-9_./-]*", re.IGNORECASE | re.ASCII)


class Scene:
    """A scene that is read once, from a path or a dict, for use in many calls.

    Paths in a dict are relative to the working folder.
    """

    _handle: c.Handle

    def __init__(self, source: "SceneLike") -> None:
        self._handle = read_scene(Call({}), source)

    def __repr__(self) -> str:
        if not self._handle:
            return "Scene, left behind by a pickle"
        found = Call({}).describe("vv_scene_describe", self._handle)
        parts = ("bodies", "joints", "markers", "forces", "parameters")
        lists = [f"{part} {', '.join(found[part])}" for part in parts if found.get(part)]
        return f"Scene in {found.dimensions}D: {'; '.join(lists)}"


SceneLike = PathLike | Mapping[str, Any] | Scene


def _flow(value: Any, place: str, depth: int) -> str:
    if depth > DEEPEST:
        raise InputError(f"{place:.80}: this is nested more than {DEEPEST} levels deep")
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and tensors
        value = value.tolist() if getattr(value, "shape", None) != () else _number(value)
    if is_path(value):
        text = as_text(place, os.fsdecode(value)).decode()
        return text if PLAIN.fullmatch(text) else _quoted(text)
    if isinstance(value, Mapping):
        entries = (
            f"{_flow(key, place, depth + 1)}: {_flow(each, f'{place}.{key}', depth + 1)}"
            for key, each in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(_flow(each, place, depth + 1) for each in value) + "]"
    if isinstance(value, int | float | None):
        return json.dumps(value)
    raise refuse(place, "numbers, text, lists and dicts", value)


def _number(value: Any) -> Any:
    """A long double stays one through `item`."""
    return float(value) if getattr(value.dtype, "kind", "") == "f" else value.item()


def _quoted(text: str) -> str:
    plain = (each.isprintable() and each not in '"\\' for each in text)
    escaped = (each if ok else f"\\U{ord(each):08x}" for each, ok in zip(text, plain, strict=True))
    return '"' + "".join(escaped) + '"'


def as_yaml(entries: Mapping[str, Any], place: str, depth: int = 0) -> str:
    """In a form worth keeping, since a fitted scene is this text with other numbers."""
    text = ""
    for key, value in entries.items():
        text += f"{'  ' * depth}{_flow(key, place, depth)}:"
        is_block = isinstance(value, Mapping) and value and not {"fit", "column"} & value.keys()
        if is_block and depth + 1 < BLOCK_LEVELS:
            text += "\n" + as_yaml(value, f"{place}.{key}", depth + 1)
        else:
            text += f" {_flow(value, f'{place}.{key}', depth)}\n"
    return text


def read_scene(call: Call, source: object) -> c.Handle:
    source = getattr(source, "scene", source)  # of a fit
    if isinstance(source, Scene):
        return source._handle
    if isinstance(source, Mapping):
        return call.make("vv_scene_parse", as_yaml(source, "scene").encode(), None)
    if not is_path(source):
        raise refuse("scene", "a path, a dict, a Scene or a Fit", source)
    # The paths in it then hold after a change of the working folder.
    return call.make("vv_scene_read", os.path.join(os.getcwdb(), as_path("scene", source)))


def read_scene_for(call: Call, source: object, *outputs: object) -> c.Handle:
    """No output may be a file that the scene names."""
    scene = read_scene(call, source)
    for output in filter(is_path, outputs):
        call.run("vv_scene_check_output", scene, as_path("output", output))
    return scene


def optional_scene(call: Call, source: object) -> c.Handle | None:
    return None if source is None else read_scene(call, source)


def scene_of(handle: c.Handle) -> Scene:
    scene = Scene.__new__(Scene)
    scene._handle = handle
    return scene
