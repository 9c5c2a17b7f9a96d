"""One use of a public function: the keywords that all share, and its calls into the library."""

import ctypes
import inspect
import json
import math
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, TypeVar

from . import _library as c
from ._errors import VisvivaWarning
from ._progress import ProgressLine, has_audience
from ._record import Record
from ._values import as_flag, as_number, as_text, refuse
from ._worker import Job, decode

POLL_SECONDS = 0.1
Function = TypeVar("Function", bound=Callable[..., Any])


class Common(TypedDict, total=False):
    seed: int
    threads: int | None
    quiet: bool
    progress: bool | Callable[[str, float], object] | None
    trajectories: str | int | Iterable[int | str] | None
    from_: float | None
    to: float | None


_DEFAULTS = dict.fromkeys(Common.__annotations__) | {"seed": 0, "quiet": False}
_HELP = """

As for every command:
    seed: of random choices.
    threads: by default all cores. Results do not depend on it.
    quiet: no progress and no warnings. The result still has `.warnings`.
    progress: True, False, or a function of the stage and the fraction done. By default a line is
        shown in a terminal or a notebook.
    trajectories: read only these labels of a recording, as "0-99,120" or as a list.
    from_, to: read only the rows whose `t` lies in this range.
"""


def command(function: Function) -> Function:
    """Spells out `**common` for `help` and a notebook's completion."""
    signature = inspect.signature(function)
    own = [each.replace(annotation=each.empty) for each in signature.parameters.values()][:-1]
    keyword = inspect.Parameter.KEYWORD_ONLY
    common = [inspect.Parameter(name, keyword, default=value) for name, value in _DEFAULTS.items()]
    vars(function)["__signature__"] = signature.replace(parameters=own + common)
    function.__doc__ = inspect.cleandoc(function.__doc__ or "") + _HELP
    return function


def _warn(text: str) -> None:
    """Names the line that called into this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, VisvivaWarning, stacklevel=level)


def _label_list(labels: object) -> bytes | None:
    if labels is None:
        return None
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        labels = ",".join(map(str, labels))
    return as_text("trajectories", str(labels))


class Call:
    def __init__(self, common: Mapping[str, Any], function: Callable[..., Any] | None = None):
        given = {"from_" if name == "from" else name: value for name, value in common.items()}
        for name in given.keys() - _DEFAULTS.keys():
            known = list(inspect.signature(function).parameters if function else _DEFAULTS)
            raise TypeError(f"there is no keyword `{name}`; {c.suggestion(name, known)}")
        self.given = _DEFAULTS | given
        self.settings = c.ContextOptions(seed=given.get("seed"), threads=given.get("threads"))
        self.quiet = as_flag("quiet", self.given["quiet"])
        self.progress = given.get("progress")
        if self.progress is None:
            self.progress = not self.quiet and has_audience()
        if not isinstance(self.progress, bool) and not callable(self.progress):
            raise refuse("progress", "True, False or a function", self.progress)
        self.started = time.monotonic()
        self.to_show = False  # its recordings are read for a page or a picture
        self.warnings: list[str] = []
        self.aliases: dict[str, str] = {}  # what messages are to call a temporary file

    def reading(self, scene: c.Handle | None, may_miss: bool = False) -> c.Options:
        return c.ReadOptions(
            scene=scene,
            trajectories=_label_list(self.given["trajectories"]),
            from_=self.given["from_"],
            to=self.given["to"],
            may_miss=may_miss,
            to_show=int(self.to_show),
        )

    def time_left(self, limit: float | None) -> float:
        """Reading counts too. A limit that was never positive is passed on, to be refused."""
        limit = math.inf if limit is None else as_number("time_limit", limit)
        return min(limit, max(limit - (time.monotonic() - self.started), sys.float_info.min))

    def run(self, name: str, *arguments: Any) -> None:
        """Calls one of CALLS. An exception while it waits, as from Ctrl-C, stops the work."""
        checked = [each.checked() if isinstance(each, c.Handle) else each for each in arguments]
        job, line = Job(name, checked, self.settings), ProgressLine()
        show = line if self.progress is True else self.progress
        try:
            job.start()
            done = False
            while not done:
                done = job.done.wait(POLL_SECONDS)
                if show and job.progress:
                    show(*job.progress)
                while job.warnings:
                    line.clear()
                    self.warnings.append(self._reword(job.warnings.pop(0)))
                    if not self.quiet:
                        _warn(self.warnings[-1])
        except BaseException:
            job.cancel()
            job.done.wait(1)  # a longer tail runs out in the background
            raise
        finally:
            line.clear()
        if job.error:
            raise type(job.error)(self._reword(str(job.error)))

    def _reword(self, message: str) -> str:
        for path, name in self.aliases.items():
            message = message.replace(path, name)
        return message

    def make(self, name: str, *arguments: Any) -> c.Handle:
        """For a function whose last argument receives a handle."""
        handle: c.Handle = c.CALLS[name][-1]._type_()
        self.run(name, *arguments, ctypes.byref(handle))
        return handle

    def describe(self, name: str, *arguments: Any) -> Record:
        """For a function whose last argument receives JSON."""
        text = self.make(name, *arguments)
        record: Record = json.loads(decode(ctypes.string_at(text)), object_hook=Record)
        return record

    def finish(self, record: Record, output: bytes | None = None) -> Record:
        """Adds the keys that every command's JSON has."""
        if output is not None:
            record["output"] = os.fsdecode(output)
        record["warnings"] = self.warnings
        return record
