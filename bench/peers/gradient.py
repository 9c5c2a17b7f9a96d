"""The derivative of where a tossed cube is after 100 steps, by its start velocity and spin.

Each program takes one toss at a time, and is checked against its own central differences.
"""

import ctypes

import numpy as np

from . import gradient_mjx, gradient_warp
from .race import Array, Lap, Race, Runner, Setting, timed
from .tosses import COLUMNS, RATE, SCENE, Function, draw_starts

STEPS, TOSSES = 100, 20



def runner(name: str, loss: Function, gradient: Function, nudge: float) -> Runner:
    """`nudge` suits the program's precision."""
    starts = draw_starts(TOSSES)
    errors = []
    for start in starts:
        nudges = nudge * np.eye(len(COLUMNS))[7:]
        slopes = np.array([loss(start + each) - loss(start - each) for each in nudges]) / (2 * nudge)
        errors.append(np.linalg.norm(gradient(start) - slopes) / np.linalg.norm(slopes))
    accuracy = f"off its own differences by {np.median(errors):.0e} (median)"
    return Runner(
        name, lambda: Lap(timed(lambda: [gradient(each) for each in starts])[0] / TOSSES, accuracy)
    )


def our_runner(setting: Setting) -> Runner:
    """Through the C library, since the Python package's checks cost as much as a toss."""
    library = ctypes.CDLL(str(setting.build / "libvisviva.so"))
    library.vv_context_create.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.vv_context_create())
    scene, rollout = ctypes.c_void_p(), ctypes.c_void_p()

    def call(name: str, *arguments: object) -> None:
        if getattr(library, name)(context, *arguments):
            raise RuntimeError(f"{name} failed")

    def names(*items: str) -> "ctypes.Array[ctypes.c_char_p]":
        return (ctypes.c_char_p * (len(items) + 1))(*(f"cube.{item}".encode() for item in items))

    class Options(ctypes.Structure):
        _fields_ = (("size", ctypes.c_size_t), ("rate", ctypes.c_double), ("_", ctypes.c_void_p))

    lists = names("position", "orientation", "velocity", "spin"), names("x", "y")
    options = ctypes.byref(Options(ctypes.sizeof(Options), RATE))
    duration, one = ctypes.c_double(STEPS / RATE), ctypes.c_size_t(1)
    call("vv_scene_parse", SCENE.encode(), None, ctypes.byref(scene))
    call("vv_rollout_create", scene, duration, *lists, options, ctypes.byref(rollout))
    values, slopes = np.zeros((2, len(COLUMNS)))
    rows, adjoints = np.zeros((2, STEPS + 1, 2))
    adjoints[-1] = 1
    forward = [each.ctypes.data_as(ctypes.c_void_p) for each in (values, rows)]
    backward = [each.ctypes.data_as(ctypes.c_void_p) for each in (values, adjoints, slopes)]

    def loss(start: Array) -> Array:
        values[:] = start
        call("vv_rollout_run", rollout, one, *forward)
        return np.asarray(rows[-1].sum())

    def gradient(start: Array) -> Array:
        values[:] = start
        call("vv_rollout_gradient", rollout, one, *backward)
        return slopes[7:].copy()

    return runner("visviva", loss, gradient, 1e-6)


def prepare(setting: Setting) -> Race:
    peers = [
        runner("MJX, forward mode", *gradient_mjx.compile_toss(STEPS), 1e-3),
        runner("Warp, a penalty kernel", *gradient_warp.compile_toss(STEPS), 1e-3),
    ]
    return Race(our_runner(setting), peers)
