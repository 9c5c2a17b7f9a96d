"""One line on standard error that is rewritten as work goes on."""

import sys
import time

SHOW_AFTER = 0.5  # s; so a short run draws nothing


def has_audience() -> bool:
    """Whether standard error is a terminal, or a notebook's cell."""
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())


class ProgressLine:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.text = ""

    def __call__(self, stage: str, fraction: float) -> None:
        spent = time.monotonic() - self.started
        if spent >= SHOW_AFTER:
            self._draw(f"{stage} {fraction:4.0%}, {spent:.0f} s")

    def clear(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        # Notebooks follow a carriage return, but no escape sequence.
        if text != self.text:
            line = text.ljust(len(self.text))
            print("\r" + line, end="" if text else "\r", file=sys.stderr, flush=True)
        self.text = text
