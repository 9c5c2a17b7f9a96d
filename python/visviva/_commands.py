"""A function for each command."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from . import _library as c
from ._call import Call, Common, command
from ._errors import InputError
from ._record import Record
from ._recording import (
    Recording,
    RecordingLike,
    check_output,
    flatten,
    read_recording,
    read_recordings,
    recording_of,
)
from ._results import Fit, Plan, Score, scene_output
from ._scene import Scene, SceneLike, as_yaml, optional_scene, read_scene, read_scene_for
from ._seeing import check_page, render
from ._values import PathLike, as_flag, as_number, as_path, is_path, protect, refuse

if TYPE_CHECKING:
    from typing_extensions import Unpack


@command
def simulate(
    scene: SceneLike,
    duration: float,
    *,
    rate: float = 100,
    inputs: RecordingLike | None = None,
    energy: bool = False,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Recording:
    """Runs a scene from its written state, and records every body, joint and marker.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        duration: seconds to simulate.
        rate: rows per second.
        inputs: a recording of forces, torques and driven bodies.
        energy: adds the energy.* columns.
        output: a .csv or .npz file to write too.
    """
    call = Call(common, simulate)
    model = read_scene_for(call, scene, output)
    path = check_output(call, output, scene, inputs)
    given = None if inputs is None else read_recording(call, inputs, model, name="inputs")[0]
    options = c.SimulateOptions(rate=rate, inputs=given, energy=energy)
    motion = call.make("vv_simulate", model, as_number("duration", duration), options)
    return recording_of(call, motion, path)


@command
def fit(
    scene: SceneLike,
    *recordings: RecordingLike | Sequence[RecordingLike],
    time_limit: float | None = None,
    report: PathLike | None = None,
    uncertainty: bool = False,
    resume: bool = False,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Fit:
    """Learns every {fit: ...} number of a scene, with 95% intervals, and every network.

    Args:
        scene: a path, a dict, a Scene or an earlier Fit.
        recordings: paths, mappings from column names to arrays, or data frames; or a list of them.
        time_limit: seconds, after which the best result so far is given.
        report: an .html file to write the report to. The result has it as `.page` either way.
        uncertainty: also measures how forecasts scatter, for `predict` with `samples`.
        resume: go on from the checkpoint that is kept beside `output`, or else from `output`.
        output: a .yaml file to write the fitted scene to.
    """
    call = Call(common, fit)
    sources = flatten(recordings)
    if not sources:
        raise InputError("there is nothing to learn from; give a recording after the scene")
    model = read_scene_for(call, scene, output, report)
    path = None if output is None else scene_output("output", output, *sources)
    if path is not None:
        call.run("vv_fit_check_output", path)
    page = None if report is None else check_page(call, "report", report, scene, *sources)
    if page is not None and page == path:
        raise InputError("`output` and `report` name the same file; end the report in .html")
    data = list(filter(None, read_recordings(call, sources, model)))
    options = c.FitOptions(
        time_limit=call.time_left(time_limit),
        uncertainty=int(as_flag("uncertainty", uncertainty)),
        output=path,
        resume=int(as_flag("resume", resume)),
    )
    result = Fit(
        call, call.make("vv_fit_scene", model, c.handle_list(data), len(data), options), data
    )
    if path is not None:
        call.run("vv_fit_write", result._handle, path)
    if page is not None:
        result.page = result._make_page(call)
        result.page.write(os.fsdecode(page))
        result["report"] = os.fsdecode(page)
    call.finish(result, path)
    return result


@command
def predict(
    scene: SceneLike,
    recording: RecordingLike,
    *,
    observe: float | None = None,
    duration: float = 0,
    samples: int = 0,
    energy: bool = False,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Recording:
    """Continues each trajectory from its measured rows. `predicted` is 1 in the open-loop rows.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        recording: a path, a mapping from column names to arrays, or a data frame.
        observe: use only the first so many seconds of each trajectory.
        duration: seconds of rows to append.
        samples: random runs to add, as NAME.run0, ..., with NAME.q05, NAME.q50 and NAME.q95.
        energy: adds the energy.* columns.
        output: a .csv or .npz file to write too.
    """
    call = Call(common, predict)
    model = read_scene_for(call, scene, output)
    path = check_output(call, output, scene, recording)
    past, has_axis = read_recording(call, recording, model)
    options = c.PredictOptions(observe=observe, duration=duration, samples=samples, energy=energy)
    return recording_of(call, call.make("vv_predict", model, past, options), path, has_axis)


@command
def score(
    prediction: RecordingLike,
    recording: RecordingLike,
    *,
    scene: SceneLike | None = None,
    **common: Unpack[Common],
) -> Score:
    """Measures a prediction's errors, averaged over time and then over trajectories.

    Args:
        prediction: from `predict` or from another simulator, in the scene's names and SI units.
        recording: what was measured.
        scene: maps the recording by its `recording:` block.
    """
    call = Call(common, score)
    model = optional_scene(call, scene)
    predicted, _ = read_recording(call, prediction, model, name="prediction", is_output=True)
    measured, _ = read_recording(call, recording, model)
    errors = call.make("vv_score_prediction", predicted, measured)
    return Score(call.finish(call.describe("vv_score_describe", errors)))


@command
def plan(
    scene: SceneLike,
    task: PathLike | Mapping[str, Any],
    *,
    iterations: int = 1000,
    starts: int = 128,
    guess: RecordingLike | Plan | None = None,
    time_limit: float | None = None,
    output: PathLike | None = None,
    write_scene: PathLike | None = None,
    **common: Unpack[Common],
) -> Plan:
    """Finds the start state, controls or parameters that reach a goal.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        task: a path or a dict, with `duration`, `vary` and `goals`.
        iterations: at most, in each descent; 0 gives the loss and its gradient at the start.
        starts: at most so many descents; 1 makes no search.
        guess: a recording or an earlier Plan to start from.
        time_limit: seconds, after which the best result so far is given.
        output: a .csv or .npz file to write the motion to, with its inputs.
        write_scene: a .yaml file to write the scene to, with the planned values.
    """
    call = Call(common, plan)
    model = read_scene_for(call, scene, output, write_scene)
    path = check_output(call, output, scene, task, guess)
    planned = None if write_scene is None else scene_output("write_scene", write_scene, task, guess)
    if planned is not None:
        if planned == path:
            raise InputError("`output` and `write_scene` name the same file; rename one")
        call.run("vv_fit_check_output", planned)
    options = c.PlanOptions(
        iterations=iterations,
        starts=starts,
        time_limit=time_limit,
        guess=_guess(call, guess, model),
    )
    if isinstance(task, Mapping):
        made = call.make("vv_plan_text", model, as_yaml(task, "task").encode(), options)
    elif is_path(task):
        made = call.make("vv_plan_file", model, as_path("task", task), options)
    else:
        raise refuse("task", "a path or a dict", task)
    result = Plan(call, made)
    if path is not None:
        result.motion = recording_of(call, call.make("vv_plan_motion", made), path)
    if planned is not None:
        call.run("vv_plan_write_scene", made, planned)
    call.finish(result, path)
    return result


def _guess(call: Call, guess: object, scene: c.Handle) -> c.Handle | None:
    if guess is None:
        return None
    source = guess.motion if isinstance(guess, Plan) else guess
    return read_recording(call, source, scene, name="guess", is_output=True)[0]


def _is_scene(given: object) -> bool:
    return isinstance(given, Scene | Fit) or (isinstance(given, Mapping) and "bodies" in given)


@command
def show(
    file: SceneLike | RecordingLike, *, scene: SceneLike | None = None, **common: Unpack[Common]
) -> Record:
    """Says what was understood from a scene, a recording, a mesh or poses.

    Args:
        file: a path; a scene as a dict, a Scene or a Fit; or a recording as arrays or a frame.
        scene: shows a recording as this scene maps it.
    """
    call = Call(common, show)
    model = optional_scene(call, scene)
    if is_path(file):
        found = call.describe("vv_file_describe", as_path("file", file), call.reading(model))
    elif _is_scene(file):
        if scene is not None:
            raise InputError("`file` is a scene; `scene` goes with a recording")
        found = call.describe("vv_scene_describe", read_scene(call, file))
    else:
        recording, _ = read_recording(call, file, model, name="file")
        found = call.describe("vv_recording_describe", recording)
    return call.finish(found)


@overload
def convert(
    file: RecordingLike, *, scene: SceneLike | None = None, **common: Unpack[Common]
) -> Recording: ...


@overload
def convert(
    file: SceneLike | RecordingLike,
    output: PathLike,
    *,
    scene: SceneLike | None = None,
    original: PathLike | None = None,
    **common: Unpack[Common],
) -> Record: ...


@command
def convert(
    file: SceneLike | RecordingLike,
    output: PathLike | None = None,
    *,
    scene: SceneLike | None = None,
    original: PathLike | None = None,
    **common: Unpack[Common],
) -> Recording | Record:
    """Writes a file in the format that `output` names; with none, reads a recording into arrays.

    Args:
        file: a path; a recording as arrays or a data frame; or a scene as a dict, a Scene or a Fit.
        output: the file to write. The result then says what it holds.
        scene: keeps this scene's columns, mapped to its names and SI units.
        original: a URDF or MJCF to write again, with the numbers of the scene `file` in it.
    """
    call = Call(common, convert)
    model = None if scene is None else read_scene_for(call, scene, output)
    if _is_scene(file) or original is not None:
        if output is None or scene is not None:
            raise InputError("`file` is a scene; give an `output` to write it to, and no `scene`")
        robot = None if original is None else as_path("original", original)
        path, model = protect("output", output, file), read_scene(call, file)
        call.run("vv_scene_write", model, robot, path)
        return call.finish(call.describe("vv_scene_describe", model), path)
    if output is None:
        handle, has_axis = read_recording(call, file, model, name="file")
        recording = recording_of(call, handle, as_axis=has_axis)
        recording._mapped = model is not None or getattr(file, "_mapped", False)
        return recording
    path = protect("output", output, file, scene)
    if is_path(file):
        made = call.describe("vv_file_convert", as_path("file", file), path, call.reading(model))
    elif scene is not None and path.lower().endswith(b".glb"):
        return render(scene, file, output=output, **common)  # type: ignore[arg-type]
    else:
        handle, _ = read_recording(call, file, model, name="file")
        call.run("vv_recording_write", handle, path)
        made = call.describe("vv_recording_describe", handle)
    return call.finish(made, path)
