"""include/visviva.h, for ctypes. tests/python/test_binding.py holds the two together."""

import ctypes
import math
import os
import sys
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any, ClassVar

from ._errors import InputError
from ._values import as_flag, as_number, as_whole

FILE_NAME = "libvisviva.so.0"
OK, FAILED, BAD_INPUT = range(3)
STOP_NOW = 2


def _find_folder() -> Path:
    """The installed package or, in a checkout, the build folder."""
    build = os.environ.get("VISVIVA_BUILD") or Path(__file__).parent.parent.parent / "build"
    for folder in (*sys.modules["visviva"].__path__, build):
        if Path(folder, FILE_NAME).exists():
            return Path(folder).absolute()
    raise ImportError(f"{FILE_NAME} is not in {build}; run `make`, or install visviva with pip")


FOLDER = _find_folder()
library = ctypes.CDLL(str(FOLDER / FILE_NAME))


class Handle(c_void_p):
    """Owns what it points to. That is constant, so copies share it; a pickle leaves it behind."""

    free: ClassVar[Any]

    def __del__(self) -> None:
        self.free(self)

    def __copy__(self) -> "Handle":
        return self

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def __reduce__(self) -> tuple[type["Handle"], tuple[()]]:
        return type(self), ()

    def checked(self) -> "Handle":
        if not self:
            raise InputError("a pickle keeps only a result's figures; pass a written file instead")
        return self


def _handle(name: str) -> type[Handle]:
    free = getattr(library, f"vv_{name.lower()}_free")
    free.restype, free.argtypes = None, [c_void_p]
    return type(name, (Handle,), {"free": free, "__module__": __name__})


Context = _handle("Context")
Scene = _handle("Scene")
Recording = _handle("Recording")
Fit = _handle("Fit")
Score = _handle("Score")
Rollout = _handle("Rollout")
Plan = _handle("Plan")
Kinematics = _handle("Kinematics")
Shapes = _handle("Shapes")
Text = _handle("Text")

Doubles = POINTER(c_double)
Sizes = POINTER(c_size_t)
Names = POINTER(c_char_p)
OnWarning = CFUNCTYPE(None, c_void_p, c_char_p)
OnProgress = CFUNCTYPE(None, c_void_p, c_char_p, c_double)


class Options(ctypes.Structure):
    """Checks its keywords, and keeps their handles alive. None leaves the header's default."""

    defaults: ClassVar[dict[str, float]] = {}
    _fields_ = (("size", c_size_t),)

    def __init__(self, **given: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **self.defaults)
        self._kept = given
        kinds: dict[str, Any] = {field[0]: field[1] for field in self._fields_}
        for name, value in given.items():
            kind = kinds[name]
            if value is None:
                continue
            if isinstance(value, Handle):
                value = value.checked().value
            elif kind is c_double:
                value = as_number(name, value)
            elif kind is c_bool:
                value = as_flag(name, value)
            elif kind in (c_int, c_int64, c_uint64):
                value = as_whole(name, value, 2**64 - 1 if kind is c_uint64 else 2**31 - 1)
            setattr(self, name, value)


def _options(name: str, **fields: Any) -> type[Options]:
    """Each field is a type, or a type and its default."""
    pairs = {key: kind if isinstance(kind, tuple) else (kind, 0) for key, kind in fields.items()}
    members = {
        "_fields_": [(key, kind) for key, (kind, _) in pairs.items()],
        "defaults": {key: default for key, (_, default) in pairs.items() if default},
    }
    return type(name, (Options,), members)


ContextOptions = _options(
    "ContextOptions",
    threads=c_int,
    seed=c_uint64,
    on_warning=OnWarning,
    on_progress=OnProgress,
    listener=c_void_p,
    stop=POINTER(c_int),
)
ReadOptions = _options(
    "ReadOptions",
    scene=c_void_p,
    trajectories=c_char_p,
    from_=(c_double, -math.inf),
    to=(c_double, math.inf),
    may_miss=c_bool,
    to_show=c_int64,
)
SimulateOptions = _options("SimulateOptions", energy=c_bool, rate=(c_double, 100), inputs=c_void_p)
PredictOptions = _options(
    "PredictOptions",
    energy=c_bool,
    observe=(c_double, math.inf),
    duration=c_double,
    samples=c_int64,
)
FitOptions = _options(
    "FitOptions",
    time_limit=(c_double, math.inf),
    uncertainty=c_int64,
    output=c_char_p,
    resume=c_int64,
)
RolloutOptions = _options("RolloutOptions", rate=(c_double, 100), inputs=c_void_p)
PlanOptions = _options(
    "PlanOptions",
    iterations=(c_int, 1000),
    starts=(c_int, 128),
    time_limit=(c_double, math.inf),
    guess=c_void_p,
)
TrainingOptions = _options(
    "TrainingOptions",
    modes=(c_int, 8),
    generated=c_int,
    time_limit=(c_double, math.inf),
    start=c_void_p,
    checkpoint=c_char_p,
)
ViewOptions = _options("ViewOptions", labels=Names)
RenderOptions = _options(
    "RenderOptions",
    format=c_char_p,
    image=c_char_p,
    rate=c_double,
    duration=c_double,
    width=c_int64,
    height=c_int64,
    exposures=c_int64,
)
ShapeOptions = _options("ShapeOptions", unordered=c_bool, modes=c_int64)


class Array(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("values", Doubles), ("texts", Names), ("shape", c_size_t * 4))


class Variable(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("offset", c_size_t),
        ("rows", c_size_t),
        ("width", c_size_t),
        ("values", Doubles),
        ("gradient", Doubles),
    )


_Path = c_char_p
_to = POINTER

# Those that take a context and give a status, by their other arguments.
CALLS: dict[str, tuple[Any, ...]] = {
    "vv_context_configure": (_to(ContextOptions),),
    "vv_scene_read": (_Path, _to(Scene)),
    "vv_scene_parse": (c_char_p, _Path, _to(Scene)),
    "vv_scene_write": (Scene, _Path, _Path),
    "vv_scene_check_output": (Scene, _Path),
    "vv_scene_describe": (Scene, _to(Text)),
    "vv_recording_read": (_Path, _to(ReadOptions), _to(Recording)),
    "vv_recording_read_prediction": (_Path, _to(ReadOptions), _to(Recording)),
    "vv_recording_from_arrays": (_to(Array), c_size_t, _to(ReadOptions), _to(Recording)),
    "vv_recording_write": (Recording, _Path),
    "vv_recording_check_output": (_Path,),
    "vv_recording_describe": (Recording, _to(Text)),
    "vv_file_describe": (_Path, _to(ReadOptions), _to(Text)),
    "vv_file_convert": (_Path, _Path, _to(ReadOptions), _to(Text)),
    "vv_simulate": (Scene, c_double, _to(SimulateOptions), _to(Recording)),
    "vv_predict": (Scene, Recording, _to(PredictOptions), _to(Recording)),
    "vv_fit_scene": (Scene, _to(c_void_p), c_size_t, _to(FitOptions), _to(Fit)),
    "vv_fit_make_scene": (Fit, _to(Scene)),
    "vv_fit_write": (Fit, _Path),
    "vv_fit_check_output": (_Path,),
    "vv_fit_describe": (Fit, _to(Text)),
    "vv_score_prediction": (Recording, Recording, _to(Score)),
    "vv_score_describe": (Score, _to(Text)),
    "vv_view": (Scene, _to(c_void_p), c_size_t, _to(ViewOptions), _to(Text)),
    "vv_fit_report": (Fit, _to(c_void_p), c_size_t, _to(Text)),
    "vv_page_write": (c_char_p, _Path),
    "vv_render": (Scene, Recording, _Path, _to(RenderOptions), _to(Text)),
    "vv_rollout_create": (Scene, c_double, Names, Names, _to(RolloutOptions), _to(Rollout)),
    "vv_rollout_run": (Rollout, c_size_t, Doubles, Doubles),
    "vv_rollout_gradient": (Rollout, c_size_t, Doubles, Doubles, Doubles),
    "vv_plan_file": (Scene, _Path, _to(PlanOptions), _to(Plan)),
    "vv_plan_text": (Scene, c_char_p, _to(PlanOptions), _to(Plan)),
    "vv_plan_motion": (Plan, _to(Recording)),
    "vv_plan_write_scene": (Plan, _Path),
    "vv_plan_describe": (Plan, _to(Text)),
    "vv_kinematics_train": (Names, c_size_t, _to(TrainingOptions), _to(Kinematics)),
    "vv_kinematics_read": (_Path, _to(Kinematics)),
    "vv_kinematics_write": (Kinematics, _Path),
    "vv_kinematics_check_output": (_Path,),
    "vv_kinematics_describe": (Kinematics, _to(Text)),
    "vv_kinematics_pose": (Kinematics, _Path, _Path, _to(ShapeOptions), _to(Shapes)),
    "vv_kinematics_sample": (Kinematics, _Path, c_size_t, _to(ShapeOptions), _to(Shapes)),
    "vv_shapes_write": (Shapes, _Path),
    "vv_shapes_describe": (Shapes, _to(Text)),
}

# The others, by their result and then their arguments.
QUERIES: dict[str, tuple[Any, ...]] = {
    "vv_version": (c_char_p,),
    "vv_nearest_name": (c_char_p, c_char_p, Names, c_size_t),
    "vv_context_create": (Context,),
    "vv_context_message": (c_char_p, Context),
    "vv_recording_row_count": (c_size_t, Recording),
    "vv_recording_column_count": (c_size_t, Recording),
    "vv_recording_column_name": (c_char_p, Recording, c_size_t),
    "vv_recording_column": (Doubles, Recording, c_char_p),
    "vv_recording_cloud_count": (c_size_t, Recording),
    "vv_recording_cloud_name": (c_char_p, Recording, c_size_t),
    "vv_recording_cloud": (Doubles, Recording, c_char_p, Sizes),
    "vv_recording_trajectory_count": (c_size_t, Recording),
    "vv_recording_trajectory_label": (c_char_p, Recording, c_size_t),
    "vv_recording_trajectory_rows": (Sizes, Recording, c_size_t, Sizes),
    "vv_rollout_row_count": (c_size_t, Rollout),
    "vv_rollout_variable": (_to(Variable), Rollout, c_size_t),
    "vv_shapes_points": (Doubles, Shapes, Sizes, Sizes),
}

_PROTOTYPES = {name: (c_int, Context, *rest) for name, rest in CALLS.items()} | QUERIES
for _name, (_result, *_arguments) in _PROTOTYPES.items():
    _function = getattr(library, _name)
    _function.restype, _function.argtypes = _result, _arguments


def name_list(names: list[bytes]) -> "ctypes.Array[c_char_p]":
    """Ends with NULL."""
    return (c_char_p * (len(names) + 1))(*names)


def handle_list(handles: list[Handle]) -> "ctypes.Array[c_void_p]":
    """Keeps them alive."""
    pointers = (c_void_p * len(handles))(*(each.checked().value for each in handles))
    vars(pointers)["kept"] = handles
    return pointers


def suggestion(word: object, names: list[str]) -> str:
    """The end of a message about a name that is not among these."""
    known = name_list([name.encode() for name in names])
    nearest = library.vv_nearest_name(str(word).encode(errors="replace"), known, len(names))
    return f"did you mean `{nearest.decode()}`?" if nearest else f"there are {', '.join(names)}"
