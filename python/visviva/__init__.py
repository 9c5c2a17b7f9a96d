"""Learns a simulator from recorded motion. Units are SI, and angles are radians.

Each command is a function of the same name, with its flags as keywords::

    motion = visviva.simulate("scene.yaml", duration=1.0)
    fit = visviva.fit("guess.yaml", motion)
    fit.parameters["contact.friction"].value

`visviva.torch` makes a run differentiable in PyTorch.
"""

from . import _library, kinematics
from ._commands import convert, fit, plan, predict, score, show, simulate
from ._errors import InputError, RunError, VisvivaWarning
from ._page import Page
from ._record import Record
from ._recording import Recording
from ._results import Fit, Parameter, Plan, Score
from ._rollout import Rollout
from ._scene import Scene
from ._seeing import render, view

__version__: str = _library.library.vv_version().decode()
__all__ = [
    "Fit",
    "InputError",
    "Page",
    "Parameter",
    "Plan",
    "Record",
    "Recording",
    "Rollout",
    "RunError",
    "Scene",
    "Score",
    "VisvivaWarning",
    "convert",
    "fit",
    "kinematics",
    "plan",
    "predict",
    "render",
    "score",
    "show",
    "simulate",
    "view",
]

for _kind in InputError, RunError, VisvivaWarning:  # so that a traceback gives the name to catch
    _kind.__module__ = __name__
