"""Threads that call the library, so that the caller's own stays free for Ctrl-C and progress.

OpenMP keeps a team for each calling thread. So PyTorch's settings do not reach ours, and a forked
child, which starts with no workers, never waits for a team that stayed with its parent.
"""

import atexit
import ctypes
import os
import queue
import threading
from typing import Any

from . import _library as c
from ._errors import InputError, RunError
from ._library import library

IDLE_SECONDS = 5  # after which a worker ends, and frees the memory of its gradients


class Job:
    """One call. It holds the arguments until that returns, even when nobody waits any more."""

    def __init__(self, name: str, arguments: list[Any], settings: c.Options) -> None:
        self.name, self.arguments = name, arguments
        self.settings = type(settings).from_buffer_copy(settings)
        self.stop = ctypes.c_int()
        self.warnings: list[str] = []
        self.progress: tuple[str, float] | None = None
        self.error: Exception | None = None
        self.done = threading.Event()

    def start(self) -> None:
        try:
            worker = _idle.pop()
        except IndexError:
            worker = _Worker()
        worker.jobs.put(self)

    def cancel(self) -> None:
        self.stop.value = c.STOP_NOW


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


class _Worker:
    def __init__(self) -> None:
        self.jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.job: Job | None = None
        threading.Thread(target=self._serve, name="visviva", daemon=True).start()

    def _on_warning(self, _: object, text: bytes) -> None:
        if self.job:
            self.job.warnings.append(decode(text))

    def _on_progress(self, _: object, stage: bytes, fraction: float) -> None:
        if self.job:
            self.job.progress = decode(stage), min(1.0, max(0.0, fraction))

    def _serve(self) -> None:
        context = library.vv_context_create()
        listeners = c.OnWarning(self._on_warning), c.OnProgress(self._on_progress)
        while True:
            try:
                self._take(self.jobs.get(timeout=IDLE_SECONDS), context, listeners)
            except queue.Empty:
                try:
                    return _idle.remove(self)
                except ValueError:  # a caller has just chosen this worker
                    continue

    def _take(self, job: Job, context: c.Handle, listeners: tuple[Any, Any]) -> None:
        self.job = job
        _running.add(job)
        try:
            job.settings.on_warning, job.settings.on_progress = listeners
            job.settings.stop = ctypes.pointer(job.stop)
            status = library.vv_context_configure(context, job.settings)
            status = status or getattr(library, job.name)(context, *job.arguments)
            if status:
                kind = InputError if status == c.BAD_INPUT else RunError
                job.error = kind(decode(library.vv_context_message(context)))
        except Exception as error:
            job.error = error
        self.job = None
        _running.discard(job)
        _idle.append(self)
        job.done.set()


_idle: list[_Worker] = []
_running: set[Job] = set()
os.register_at_fork(after_in_child=_idle.clear)
os.register_at_fork(after_in_child=_running.clear)


@atexit.register
def _finish() -> None:
    """The libraries' destructors must not run beside a call."""
    for job in _running.copy():
        job.cancel()
        job.done.wait()
