"""What a command prints as JSON, and how results are shown."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

WIDTH = 88


class Record(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no `{name}` here, only {', '.join(self)}")
        return self[name]

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self)]

    def __repr__(self) -> str:
        return "\n".join(outline(self)) or "{}"


def inline(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return inline(value.tolist()) if value.size <= 8 else f"an array {value.shape}"
    if isinstance(value, Record) and type(value) is not Record:
        return repr(value)
    if isinstance(value, dict):
        entries = ((key, inline(each)) for key, each in value.items())
        return "{" + ", ".join(f"{key}: {text}" for key, text in entries if text) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return f"{value + 0:.6g}" if isinstance(value, float) else str(value)


def outline(entries: dict[str, Any], indent: str = "") -> list[str]:
    """A line for each entry; one that is too long for that goes a level deeper."""
    lines = []
    for key, value in entries.items():
        line = f"{indent}{key}: {inline(value)}"
        if type(value) in (dict, Record) and len(line) > WIDTH:
            lines += [f"{indent}{key}:", *outline(value, indent + "  ")]
        elif isinstance(value, str) and "\n" in value:
            lines += [f"{indent}{key}:", textwrap.indent(value.rstrip(), indent + "  ")]
        elif line[-2:] not in ("[]", "{}"):
            lines += wrap(line, indent + "  ")
    return lines


def wrap(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text, WIDTH, subsequent_indent=indent, max_lines=12, break_on_hyphens=False
    )


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def extent(rows: int, trajectories: int) -> str:
    runs = "trajectory" if trajectories == 1 else "trajectories"
    return f"{rows} {'row' if rows == 1 else 'rows'} in {trajectories} {runs}"
