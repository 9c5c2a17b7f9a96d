from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import visviva
from product import ball, bounce, save
from visviva import convert, fit, kinematics, plan, predict, simulate

pytestmark = pytest.mark.usefixtures("folder")
GUESS = ball({"fit": 0.5})
LOOP = {}
LOOP["bodies"] = LOOP


def column(values):
    return lambda: convert({"t": [0, 1], "ball.x": values})


MISTAKES = [
    (lambda: simulate("absent.yaml", 1), "absent.yaml"),
    (lambda: simulate("ball.yaml\0.txt", 1), "NUL"),
    (lambda: simulate("\ud800.yaml", 1), "can spell"),
    (lambda: simulate(None, 1), "`scene` takes a path, a dict"),
    (lambda: simulate({}, 1), "bodies"),
    (lambda: simulate(LOOP, 1), "nested"),
    (lambda: simulate(ball(gravty=1), 1), 'did you mean "gravity"'),
    (lambda: simulate(ball(gravity=np.nan), 1), "not a finite number"),
    (lambda: simulate(ball(gravity=10**400), 1), "not a finite number"),
    (lambda: simulate(ball(gravity={1, 2}), 1), "`scene.gravity` takes numbers"),
    (lambda: simulate(ball(gravity=np.array([1j])), 1), "`scene.gravity` takes numbers"),
    (lambda: simulate({"bodies": {"a\0b": {}}}, 1), "NUL"),
    (lambda: simulate(ball(), "1"), "`duration` takes a number, not '1'"),
    (lambda: simulate(ball(), -1), "0 or more"),
    (lambda: simulate(ball(), 10**400), "too large"),
    (lambda: simulate(ball(), 1e7, rate=1e9), "lower the duration"),
    (lambda: simulate(ball(), 1, rate=np.nan), "rate"),
    (lambda: simulate(ball(), 1, energy="no"), "True or False"),
    (lambda: simulate(ball(), 1, threads=2**32 + 1), "whole number"),
    (lambda: simulate(ball(), 1, threads=1.5), "whole number"),
    (lambda: simulate(ball(), 1, threads=5000), "at most 1024"),
    (lambda: simulate(ball(), 1, seed=-1), "whole number"),
    (lambda: simulate(ball(), 1, progress="yes"), "a function"),
    (lambda: simulate(ball(), 1, output="nowhere/a.csv"), "folder does not exist"),
    (lambda: simulate(ball(), 1, output=3), "takes a path"),
    (lambda: fit(GUESS), "give a recording"),
    (lambda: fit(GUESS, np.zeros((3, 3))), "a mapping from column names"),
    (lambda: fit(ball(), bounce()), "nothing to fit"),
    (lambda: fit(GUESS, bounce(), time_limit=0), "time limit"),
    (lambda: fit(GUESS, bounce(), time_limit=np.nan), "time limit"),
    (lambda: fit(GUESS, bounce(), output="a.csv"), "names a recording"),
    (lambda: fit(GUESS, bounce(), trajectories="0\0"), "NUL"),
    (lambda: plan(ball(), 3), "`task` takes a path or a dict"),
    (lambda: plan(ball(), {"duration": 1}), "vary"),
    (lambda: plan(ball(), {}, output="a.txt", write_scene="a.txt"), "same file"),
    (lambda: visviva.show(ball(), scene=ball()), "goes with a recording"),
    (lambda: visviva.Rollout(ball(), 1, ["ball.speed"]), "ball.speed"),
    (lambda: visviva.Rollout(ball(), 1, "e", ["floor.position", 3]), "takes text"),
    (lambda: visviva.Rollout(ball(), 1, "e", []), "number of columns"),
    (lambda: kinematics.train(), "number of files"),
    (lambda: kinematics.sample("builtin", {"vertices": np.zeros((4, 3))}), "points"),
    (lambda: kinematics.sample("builtin", np.zeros((4, 2))), "^`mesh`"),
    (lambda: kinematics.sample("builtin", "a.obj", count=-1), "whole number"),
    (lambda: convert(ball(), "a.csv"), "is a scene"),
    (lambda: convert({}), "no columns"),
    (lambda: convert(pd.DataFrame({"t": [], "ball.x": []})), "shape"),
    (lambda: convert(pd.DataFrame([[0, 1, 2]], columns=["t", "ball.x", "ball.x"])), "ball.x"),
    (lambda: convert({"t": [0, 1], "a\0": [0, 1]}), "NUL"),
    (lambda: convert({"t": [1, 0], "ball.x": [0, 1]}), "arrays"),
    (column([1, 2, 3]), "shape"),
    (column(1.0), "shape"),
    (column(np.zeros((2, 0))), "shape"),
    (column(np.zeros((1, 1, 2, 4, 3))), "shape"),
    (column(np.zeros((2, 4, 2))), "shape"),
    (column([[1, 2], [3]]), "is no array"),
    (column([1j, 2]), "complex"),
    (column([1, np.inf]), "ball.x"),
    (column(["1", "two"]), "two"),
    (column(["1", "2\0 3"]), "NUL"),
    (column([object(), 1]), "object"),
    (column(np.full((2, 4, 3), "1")), "must have values"),
]


@pytest.mark.parametrize(("mistake", "message"), MISTAKES, ids=[each for _, each in MISTAKES])
def test_a_mistake_is_an_input_error(mistake, message, folder):
    with pytest.raises(visviva.InputError, match=message):
        mistake()
    assert not list(folder.iterdir())


def test_an_input_error_is_a_value_error_with_the_line():
    Path("ball.yaml").write_text("bodies:\n  ball: {mass: -1}\n")
    with pytest.raises(ValueError, match=r"ball\.yaml:2"):
        simulate(Path("ball.yaml"), 1)


def test_a_mistyped_keyword_is_corrected():
    with pytest.raises(TypeError, match="did you mean `time_limit`"):
        fit(GUESS, bounce(), timelimit=1)


def test_no_output_replaces_an_input():
    convert(bounce(), "bounce.csv")
    before = Path("bounce.csv").read_bytes()
    for replace in (
        lambda: predict(ball(), "bounce.csv", output="./bounce.csv"),
        lambda: simulate(ball(), 1, inputs=Path("bounce.csv"), output="bounce.csv"),
        lambda: convert("bounce.csv", "bounce.csv"),
        lambda: plan(ball(), save("task.yaml", {}), write_scene="task.yaml"),
    ):
        with pytest.raises(visviva.InputError, match="would replace the input"):
            replace()
    assert Path("bounce.csv").read_bytes() == before


def test_a_failed_run_is_no_input_error():
    with pytest.raises(visviva.RunError, match="could not be written"):
        simulate(ball(), 1, output="/dev/full")
