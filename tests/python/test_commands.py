"""Each function against a closed form, and against the command."""

import copy
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import visviva
from product import ball, bounce, command, height, save

pytestmark = pytest.mark.usefixtures("folder")
TASK = {
    "duration": 0.4,
    "vary": {"ball.velocity": {}},
    "goals": [{"of": "ball.position", "target": [2, 1, 1.1]}],
}


def timeless(result):
    return {key: each for key, each in result.items() if key not in ("seconds", "output")}


def test_simulate_follows_the_closed_form_and_writes_what_the_command_does():
    motion = visviva.simulate(ball(), duration=1, rate=50, energy=True, output=Path("ours.csv"))
    assert_allclose(motion["ball.z"], height(np.arange(51) / 50), atol=1e-9)
    command(f"simulate {save('ball.yaml', ball())} --duration 1 --rate 50 --energy -o its.csv")
    motion.write("again.csv")
    assert Path("ours.csv").read_text() == Path("its.csv").read_text()
    assert Path("again.csv").read_text() == Path("its.csv").read_text()


def test_inputs_push():
    motion = visviva.simulate(ball(), 0.4, inputs={"t": [0], "ball.fy": [3]})
    assert motion["ball.y"][-1] == pytest.approx(3 * 0.4**2 / 2)


def test_fit_gives_the_commands_json():
    np.savez("bounce.npz", **bounce())
    result = visviva.fit(save("guess.yaml", ball({"fit": 0.5})), bounce(), output="ours.yaml")
    assert result.parameters["e"].value == pytest.approx(0.8, abs=1e-6)
    assert timeless(result) == timeless(command("fit guess.yaml bounce.npz -o its.yaml"))
    assert Path("ours.yaml").read_text() == Path("its.yaml").read_text()


def test_a_fit_is_a_scene_and_a_prediction_is_scored():
    result = visviva.fit(ball({"fit": 0.5}), bounce())
    prediction = visviva.predict(result, bounce(), observe=0.2)
    assert prediction["predicted"].sum() == 80
    assert visviva.score(prediction, bounce()).errors["ball"].position < 1e-6
    shifted = {**bounce(), "ball.z": bounce()["ball.z"] + 0.25}
    errors = visviva.score(prediction, shifted, scene=result)
    assert errors["errors"]["ball"]["position"] == pytest.approx(0.25, abs=1e-6)
    assert "ball  position 0.25 m" in repr(errors)
    result.write("fitted.yaml")
    assert command("show fitted.yaml")["contact"]["restitution"] == pytest.approx(0.8, abs=1e-6)


def test_a_fit_prints_what_is_known_and_what_is_not():
    scene = ball({"fit": 0.5})
    scene["bodies"]["ball"]["mass"] = {"fit": 2}
    result = visviva.fit(scene, bounce())
    mass = result.parameters["bodies.ball.mass"]
    assert not mass.determined and mass.interval is None
    assert f"bodies.ball.mass: {mass.reason}" in " ".join(repr(result).split())
    assert repr(result.parameters["e"]).startswith("0.8000")
    assert result.parameters["e"].reason is None


def test_pages_and_pictures_are_the_commands():
    scene = save("ball.yaml", ball())
    motion = visviva.simulate(scene, 0.5, output="run.csv")
    page = visviva.view(scene, "run.csv", output="ours.html")
    command("view ball.yaml run.csv -o its.html")
    assert page.html == Path("ours.html").read_text() == Path("its.html").read_text()
    assert "<script" not in visviva.view(scene, motion, labels=["<b>"])._repr_html_()
    visviva.render(scene, "run.csv", size=(64, 48), output="ours.png")
    command("render ball.yaml run.csv --size 64x48 -o its.png")
    assert Path("ours.png").read_bytes() == Path("its.png").read_bytes()
    with pytest.raises(visviva.InputError, match="size"):
        visviva.render(scene, motion, size="large", output="none.png")


def test_a_fit_has_its_report():
    result = visviva.fit(ball({"fit": 0.5}), bounce(), report="report.html")
    assert result.page.html == Path(result.report).read_text()
    assert result.page._repr_html_().startswith("<iframe")


def test_samples_scatter_as_the_scene_says():
    scene = ball(uncertainty={"impacts": 0.05})
    band = visviva.predict(scene, bounce(), observe=0.2, samples=400)
    rebounds = [band[f"ball.vz.run{k}"][50] + 9.81 * (0.5 - np.sqrt(2 / 9.81)) for k in range(400)]
    assert np.std(np.log(rebounds)) == pytest.approx(0.05, rel=0.2)
    assert band["ball.z.q05"][80] < height(0.8) < band["ball.z.q95"][80]


def test_trajectories_may_pass_over_some_recordings():
    first, second = ({**bounce(), "trajectory": [label] * 101} for label in (1, 2))
    assert visviva.fit(ball({"fit": 0.5}), first, second).trajectories == 2
    with pytest.warns(visviva.VisvivaWarning, match="no trajectory 2"):
        assert visviva.fit(ball({"fit": 0.5}), [first, second], trajectories=2).trajectories == 1
    with pytest.raises(visviva.InputError):
        visviva.fit(ball({"fit": 0.5}), first, second, trajectories=[3], quiet=True)


def test_a_time_limit_cuts_a_fit_short():
    assert visviva.fit(ball({"fit": 0.5}), bounce(), time_limit=1e-9).cut_short


def test_a_plan_is_replayed():
    plan = visviva.plan(ball(), TASK, output="plan.csv", write_scene="planned.yaml")
    assert_allclose(plan.values["ball.velocity"], [5, 2.5, 9.81 * 0.2], atol=1e-6)
    assert plan.reached and "reached" in repr(plan)
    replay = visviva.simulate("planned.yaml", 0.4, inputs=plan.motion)
    assert_array_equal(replay["ball.x"], visviva.convert("plan.csv")["ball.x"])
    assert visviva.plan(ball(), save("task.yaml", TASK), guess=plan, iterations=0).loss < 1e-12


def test_a_plan_gives_its_gradient():
    plan = visviva.plan(ball(), TASK, iterations=0)
    miss = np.array([0.4 - 2, -1, -9.81 * 0.4**2 / 2])
    assert_allclose(plan.gradient["ball.velocity"], 2 * miss * 0.4)


def test_show_takes_files_and_objects_alike():
    np.savez("bounce.npz", **bounce())
    Path("corner.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    )
    for name in "bounce.npz", "corner.obj", save("ball.yaml", ball()):
        assert visviva.show(name) == command(f"show {name}")
    assert visviva.show(bounce()) == visviva.show("bounce.npz")
    assert (
        visviva.show(ball())
        == visviva.show(visviva.Scene("ball.yaml"))
        == command("show ball.yaml")
    )
    assert "volume: 0.166667" in repr(visviva.show("corner.obj"))


def test_convert_selects_rows():
    assert visviva.convert(bounce(), output="part.npz", from_=0.5, to=0.6).rows == 11
    assert visviva.convert("part.npz", "less.csv", **{"from": 0.55}).rows == 6
    assert_array_equal(visviva.convert("less.csv")["ball.z"], bounce()["ball.z"][55:61])


def test_warnings_name_the_callers_line_unless_quiet(recwarn):
    recording = {**bounce(), "humidity": np.ones(101)}
    assert "humidity" in visviva.predict(ball(), recording, observe=0.1, quiet=True).warnings[0]
    assert not recwarn
    with pytest.warns(visviva.VisvivaWarning, match="humidity") as caught:
        visviva.predict(ball(), recording, observe=0.1)
    assert caught[0].filename == __file__


def test_progress_reaches_a_function():
    told = []
    visviva.simulate(ball(), 1, progress=lambda *report: told.append(report))
    assert told[-1] == ("simulating", 1)


def test_results_are_copied_and_pickled():
    result = visviva.fit(ball({"fit": 0.5}), bounce())
    twin = copy.deepcopy(result)
    figures = pickle.loads(pickle.dumps(result))
    del result
    motion = visviva.simulate(twin, 1)
    assert_allclose(pickle.loads(pickle.dumps(motion))["ball.z"], bounce()["ball.z"], atol=1e-5)
    assert figures.parameters["e"].value == twin.parameters["e"].value
    with pytest.raises(visviva.InputError, match="pickle"):
        visviva.simulate(figures, 1)


def test_a_scenes_paths_hold_after_a_change_of_folder():
    Path("index.csv").write_text("trajectory,colour\n0,red\n")
    result = visviva.fit(
        save("guess.yaml", ball({"fit": 0.5}, recording={"table": "index.csv"})), bounce()
    )
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    result.write("fitted.yaml")
    assert "../index.csv" in Path("fitted.yaml").read_text()


def test_a_dict_takes_numpy_numbers_paths_and_any_name():
    name = 'no: "ball" ø\U0001f3c0'
    body = {"mass": np.int8(2), "position": np.array([0, 0, 1], np.float16), "fixed": np.False_}
    scene = {"gravity": np.longdouble(4), "bodies": {name: {**body, "kind": np.str_("particle")}}}
    assert visviva.simulate(scene, np.float32(0.5))[f"{name}.z"][-1] == pytest.approx(0.5)


def strip(frames):
    """A strip of triangles that bends further in each frame."""
    x, y = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, 8), [0, 0.2], indexing="ij"))
    points = [np.stack([x, y, bend * x**2], axis=1) for bend in np.linspace(0, 0.3, frames)]
    faces = [face for k in range(0, 14, 2) for face in ([k, k + 2, k + 1], [k + 1, k + 2, k + 3])]
    return {"points": np.array(points), "faces": np.array(faces)}


def test_kinematics_takes_arrays_as_the_command_takes_files():
    np.savez("strip.npz", **strip(3))
    posed = visviva.kinematics.pose("builtin", strip(1), strip(3)["points"], modes=2, quiet=True)
    told = command("kinematics pose builtin strip.npz strip.npz --modes 2 -o its.npz")
    assert_array_equal(posed.points, np.load("its.npz")["points"])
    assert_array_equal(posed.errors, told["errors"])


def test_a_trained_model_is_passed_on():
    model = visviva.kinematics.train(strip(6), modes=2, time_limit=0.3, output="model.npz")
    assert model.objects == 1 and os.listdir() == ["model.npz"]
    drawn = visviva.kinematics.sample(model, strip(1), count=3, seed=5, output="drawn.npz")
    assert drawn.points.shape == (3, 16, 3)
    with pytest.warns(visviva.VisvivaWarning, match="^`mesh` is not the mesh"):
        again = visviva.kinematics.sample("model.npz", drawn, count=1)
    assert again.points.shape == (1, 16, 3)
    assert_array_equal(np.load("drawn.npz")["points"], drawn.points)
