"""The commands that draw: `view` and `render`."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from . import _library as c
from ._call import Call, Common, command
from ._errors import InputError
from ._page import Page
from ._record import Record
from ._recording import RecordingLike, flatten, read_recording, read_recordings
from ._scene import SceneLike, read_scene_for
from ._values import PathLike, as_number, as_path, as_text, is_path, protect, refuse

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check_page(call: Call, name: str, output: object, *inputs: object) -> bytes:
    """Before the work: it can be written, and is none of the inputs."""
    path = protect(name, output, *inputs)
    call.run("vv_page_write", None, path)
    return path


def _label(source: object, place: int) -> str:
    is_file = is_path(source)
    return os.path.basename(os.fsdecode(as_path("recording", source))) if is_file else f"#{place}"


@command
def view(
    scene: SceneLike,
    *recordings: RecordingLike | Sequence[RecordingLike],
    labels: Sequence[str] | None = None,
    output: PathLike | None = None,
    **common: Unpack[Common],
) -> Page:
    """Plays and plots recordings in a page, which a notebook displays.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        recordings: paths, mappings or data frames. They are overlaid, a measured one as a ghost.
        labels: one for each recording. By default its file's name, or its place.
        output: an .html file to write too.
    """
    call = Call(common, view)
    call.to_show = True
    sources = flatten(recordings)
    if not sources:
        raise InputError("there is nothing to show; give a recording after the scene")
    if labels is None:
        labels = [_label(source, k + 1) for k, source in enumerate(sources)]
    if not isinstance(labels, list | tuple) or len(labels) != len(sources):
        raise refuse("labels", f"a list of {len(sources)} texts", labels)
    model = read_scene_for(call, scene, output)
    path = None if output is None else check_page(call, "output", output, scene, *sources)
    read = read_recordings(call, sources, model)
    names = [as_text("labels", label) for label, each in zip(labels, read, strict=True) if each]
    data = c.handle_list(list(filter(None, read)))
    options = c.ViewOptions(labels=c.name_list(names))
    page = Page(call.make("vv_view", model, data, len(data), options))
    page["recordings"] = len(data)
    if path is not None:
        page.write(os.fsdecode(path))
    call.finish(page, path)
    return page


def _pixels(size: object) -> Sequence[object]:
    if isinstance(size, str) and (found := re.fullmatch(r"(\d+)[xX*](\d+)", size)):
        size = int(found[1]), int(found[2])
    if size is not None and not (isinstance(size, list | tuple) and len(size) == 2 and all(size)):
        raise refuse("size", 'a width and a height, such as (832, 480) or "832x480"', size)
    return size or (None, None)


@command
def render(
    scene: SceneLike,
    recording: RecordingLike,
    *,
    output: PathLike,
    format: str | None = None,
    size: str | tuple[int, int] | None = None,
    image: PathLike | None = None,
    rate: float = 30,
    duration: float | None = None,
    count: int | None = None,
    **common: Unpack[Common],
) -> Record:
    """Draws a trajectory as video, a picture, a .glb, or control signals for a video generator.

    Args:
        scene: a path, a dict, a Scene or a Fit.
        recording: a path, a mapping from column names to arrays, or a data frame.
        output: the file or folder to write.
        format: mp4, png or glb, by default as `output` ends; or wan-move, tracking, vace or ati.
        size: width and height in pixels.
        image: for a generator, the photograph that is its first frame.
        rate: for mp4, frames per second.
        duration: for mp4, its length in seconds; by default the recording's.
        count: for png, how many instants the picture shows.
    """
    call = Call(common, render)
    call.to_show = True
    for name, given in ("rate", rate), ("duration", duration):
        if given is not None and not as_number(name, given) > 0:
            raise refuse(name, "more than 0", given)
    width, height = _pixels(size)
    options = c.RenderOptions(
        format=None if format is None else as_text("format", format),
        image=None if image is None else as_path("image", image),
        rate=None if rate == 30 else rate,
        duration=duration,
        width=width,
        height=height,
        exposures=count,
    )
    model = read_scene_for(call, scene, output)
    path = protect("output", output, scene, recording, image)
    motion, _ = read_recording(call, recording, model)
    return call.finish(call.describe("vv_render", model, motion, path, options), path)
