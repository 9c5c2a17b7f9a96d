"""An HTML page, which a notebook displays."""

import ctypes
import html
import os

from . import _library as c
from ._call import Call
from ._record import Record
from ._values import PathLike, as_path
from ._worker import decode

FRAME_HEIGHT = 760  # pixels


class Page(Record):
    """`html` is the whole page, and needs no other file."""

    html: str

    def __init__(self, text: c.Handle) -> None:
        super().__init__()
        self.html = decode(ctypes.string_at(text))

    def write(self, path: PathLike) -> None:
        """The file is replaced whole or left untouched."""
        Call({}).run("vv_page_write", self.html.encode(), as_path("path", path))

    def _repr_html_(self) -> str:
        """In a frame of its own, so that neither its scripts nor its styles reach the notebook."""
        return (
            f'<iframe title="visviva" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="width: 100%; height: {FRAME_HEIGHT}px; border: 0"></iframe>'
        )

    def __repr__(self) -> str:
        place = f"in {os.fsdecode(self['output'])}" if "output" in self else "to display or write"
        return f"Page of {len(self.html) / 1e6:.1f} MB, {place}"
