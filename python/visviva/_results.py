"""What `fit`, `score` and `plan` return: each is the command's JSON, and a little more."""

import math
import os
from functools import cached_property
from typing import Any

import numpy as np

from . import _library as c
from ._call import Call
from ._errors import InputError
from ._page import Page
from ._record import Record, extent, inline, outline, table
from ._recording import Recording, recording_of
from ._scene import Scene, scene_of
from ._values import Floats, PathLike, protect


class Parameter(Record):
    """A learned number. Where the data cannot fix it, `interval` is None and `reason` says why."""

    value: float
    interval: list[float | None] | None  # 95%; an end that is None is unbounded
    determined: bool
    reason: str | None
    unit: str
    guess: float

    def __init__(self, entries: Record) -> None:
        super().__init__(entries)
        self.reason = entries.get("reason")

    def __float__(self) -> float:
        return float(self.value)

    def _spell(self) -> tuple[str, str]:
        """The value and its interval, with enough digits to show the width to two."""
        if self.interval is None:
            return f"{self.value:#.4g}", "undetermined"
        low, high = self.interval
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        sharpness = abs(self.value) / (high - low) if high > low else math.inf
        digits = math.ceil(math.log10(min(1e7, max(100, sharpness)))) + 2
        return f"{self.value:#.{digits}g}", f"{low:#.{digits}g} to {high:#.{digits}g}"

    def __repr__(self) -> str:
        value, interval = self._spell()
        remark = f"95%: {interval}" if self.determined else f"{interval}: {self.reason}"
        return f"{value} {self.unit}".rstrip() + f" ({remark})"


def _error_lines(errors: Record) -> list[str]:
    def spell(key: str, value: float | None) -> str:
        value = math.nan if value is None else value
        unit = "m" if key == "position" else f"rad ({math.degrees(value):.3g} degrees)"
        return f"{key} {value:.4g} {unit}"

    rows = [(name, "  ".join(spell(*each) for each in own.items())) for name, own in errors.items()]
    return table(rows)


def scene_output(name: str, output: object, *inputs: object) -> bytes:
    """A scene may be updated in place, so it is not among the inputs."""
    path = protect(name, output, *inputs)
    if path.lower().endswith((b".csv", b".npz")):
        raise InputError(
            f"`{name}` is a scene, but {os.fsdecode(path)} names a recording; end the name in .yaml"
        )
    return path


class Fit(Record):
    """What was learned. It serves wherever a scene does."""

    parameters: dict[str, Parameter]
    scene: Scene
    cut_short: bool
    resumed: bool
    within_noise: bool
    warnings: list[str]

    def __init__(self, call: Call, handle: c.Handle, data: list[c.Handle]) -> None:
        super().__init__(call.describe("vv_fit_describe", handle))
        self["parameters"] = Record(
            {key: Parameter(each) for key, each in self["parameters"].items()}
        )
        self._handle, self._data = handle, data
        self.scene = scene_of(call.make("vv_fit_make_scene", handle))

    @cached_property
    def page(self) -> Page:
        """The report: how good the fit is. A notebook displays it."""
        return self._make_page(Call({}))

    def _make_page(self, call: Call) -> Page:
        data = c.handle_list(self._data)
        return Page(call.make("vv_fit_report", self._handle, data, len(data)))

    def write(self, path: PathLike) -> None:
        """The scene with the learned values as its guesses, and any weights beside it."""
        Call({}).run("vv_fit_write", self._handle, scene_output("path", path))

    def __repr__(self) -> str:
        lines = [f"Fit of {extent(self.rows, self.trajectories)}, in {self.seconds:.1f} s"]
        rows = [(name, *each._spell(), each.unit) for name, each in self.parameters.items()]
        lines += table([("parameter", "value", "95% interval", "unit"), *rows]) if rows else []
        reasons = {name: each.reason for name, each in self.parameters.items() if each.reason}
        if reasons:
            lines += ["The data do not determine:", *outline(reasons, "  ")]
        if self.networks:
            lines += ["Networks:", *outline(self.networks, "  ")]
        if self.contact:
            lines += ["Contact law:", *outline(self.contact, "  ")]
        if self.held_out.errors:
            lines += ["Mean open-loop error, held out:", *_error_lines(self.held_out.errors)]
        if self.cut_short:
            lines += ["The time limit cut the fit short: these are the best values so far."]
        elif not self.within_noise:
            lines += [
                "Over whole trajectories the model strays from the data by more than the noise."
            ]
        return "\n".join(lines)


class Score(Record):
    """`errors[NAME]` has `position` (m), `rotation` and `angle` (rad), as they apply."""

    errors: Record
    warnings: list[str]

    def __repr__(self) -> str:
        heading = f"Mean error over {extent(self.rows, self.trajectories)}"
        return "\n".join([heading, *_error_lines(self.errors)])


class Plan(Record):
    """The best `values` that were found, and the `loss` and its `gradient` there."""

    loss: float
    gradient: dict[str, Floats]
    goals: list[Record]
    reached: bool
    warnings: list[str]

    def __init__(self, call: Call, handle: c.Handle) -> None:
        super().__init__(call.describe("vv_plan_describe", handle))
        self._handle = handle
        for key in "values", "gradient":
            self[key] = Record(
                {name: np.array(each, float)[()] for name, each in self[key].items()}
            )

    @property
    def values(self) -> Any:
        """By name, shaped as the varied quantity. A control has a row for each interval."""
        return self["values"]

    @cached_property
    def motion(self) -> Recording:
        """With its inputs, which `simulate` replays on the scene from `write_scene`."""
        call = Call({})
        return recording_of(call, call.make("vv_plan_motion", self._handle))

    def write_scene(self, path: PathLike) -> None:
        """The scene with the planned start state and parameters."""
        Call({}).run("vv_plan_write_scene", self._handle, scene_output("path", path))

    def __repr__(self) -> str:
        lines = [f"Plan with loss {inline(self.loss)}, from {inline(self.first_loss)}"]
        lines += outline(self.values, "  ")
        for goal in self.goals:
            state = f"at {inline(goal.time)} s is {inline(goal.distance)} from its target"
            state = state if goal.happened else "waits for an impact that never happens"
            lines += [f"{goal.of} {state}{': reached' if goal.reached else ''}"]
        if self.cut_short:
            lines += ["The time limit cut the search short: these are the best values so far."]
        return "\n".join(lines)
