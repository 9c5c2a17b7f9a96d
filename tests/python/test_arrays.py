"""Recordings as people hold them in memory."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import visviva
from product import ball, bounce, height

T, X = [0, 0.5, 1, 1.5], [3, np.nan, 1, 2]
START = pd.Timestamp("2024-05-01 10:30")
LAPSES = pd.to_timedelta(T, unit="s")
FRAME = pd.DataFrame({"t": T, "ball.x": X})
MISALIGNED = np.frombuffer(b"\0" + np.array(X).tobytes(), offset=1)

FORMS = {
    "lists": {"t": T, "ball.x": [3, None, 1, 2]},
    "float32": {"t": np.float32(T), "ball.x": np.float16(X)},
    "big-endian": {"t": np.array(T, ">f8"), "ball.x": np.array(X, ">f4")},
    "strided": dict(zip(["t", "ball.x"], np.stack([T, X], axis=1).T, strict=True)),
    "reversed": {"t": np.array(T[::-1])[::-1], "ball.x": X},
    "misaligned": {"t": T, "ball.x": MISALIGNED},
    "masked": {"t": T, "ball.x": np.ma.masked_equal([3, -9, 1, 2], -9)},
    "text": {"t": T, "ball.x": ["3", "", "1", "2"]},
    "bytes": {"t": T, "ball.x": [b"3", b"NaN", b"1", b"2"]},
    "units": {"Time (ms)": [0, 500, 1000, 1500], "ball.x (cm)": np.array(X) * 100},
    "records": np.rec.fromarrays([T, X], names=["t", "ball.x"]),
    "frame": FRAME,
    "filtered frame": FRAME.set_axis([7, 3, 9, 4]),
    "time as index": FRAME.set_index("t"),
    "time as both": FRAME.set_index("t", drop=False),
    "nullable": FRAME.astype({"ball.x": "Int64"}),
    "objects": FRAME.astype(object),
    "two levels": FRAME.set_axis(pd.MultiIndex.from_tuples([("t", ""), ("ball", "x")]), axis=1),
    "lapses": FRAME.assign(t=LAPSES),
    "dates": FRAME.assign(t=START + LAPSES),
    "dates with a zone": FRAME.assign(t=START.tz_localize("UTC") + LAPSES),
    "dates as index": pd.DataFrame({"ball.x": X}, START + LAPSES),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_alike(form):
    recording = visviva.convert(FORMS[form])
    assert list(recording) == ["t", "ball.x"]
    assert_allclose(recording["t"], T)
    assert_allclose(recording["ball.x"], X)


def drops():
    t = np.arange(61) / 100
    return {"t": t, "ball.z": np.asfortranarray([height(t, drop=drop) for drop in (0.8, 1)])}


def test_a_prediction_keeps_its_inputs_layout():
    stacked = visviva.predict(ball(), drops(), observe=0.2)
    assert stacked["t"].shape == (61,) and list(stacked["trajectory"]) == [0, 1]
    assert_allclose(stacked["ball.z"], drops()["ball.z"], atol=1e-6)
    frame = stacked.to_frame()[["trajectory", "t", "ball.z"]]
    flat = visviva.predict(ball(), frame, observe=0.2)
    assert_allclose(flat["ball.z"], drops()["ball.z"].ravel(), atol=1e-6)
    for prediction in stacked, flat:
        assert "122 rows in 2 trajectories" in repr(prediction)
        assert_allclose(prediction.trajectories[1]["ball.z"], drops()["ball.z"][1], atol=1e-6)
        assert visviva.score(prediction, drops()).errors.ball.position < 1e-6


def test_labels_may_be_words_and_lengths_may_differ(folder):
    frame = pd.DataFrame({"trajectory": ["b", "a", "b"], "t": [0, 0, 1], "ball.x": [1, 2, 3]})
    visviva.convert(frame, "runs.npz")
    padded = visviva.convert("runs.npz")
    assert_array_equal(padded["ball.x"], [[1, 3], [2, np.nan]])
    assert_array_equal(padded.trajectories["a"]["ball.x"], [2])
    assert list(padded.to_frame()["trajectory"]) == ["b", "b", "a"]
    assert visviva.show(padded) == visviva.show(np.load("runs.npz")) == visviva.show(frame)
    assert list(
        visviva.convert(frame.astype({"trajectory": "category"}), trajectories=["a"])["t"]
    ) == [0]


def test_points_cross_both_ways():
    blob = {"kind": "soft", "shape": {"box": [1, 1, 1]}, "nodes": 27, "material": "m"}
    scene = {"bodies": {"blob": blob}, "materials": {"m": {"kind": "springs", "stiffness": 10}}}
    motion = visviva.simulate(scene, 0.1)
    points = motion["blob.points"]
    assert_allclose(
        points[-1] - points[0], [[0, 0, -9.81 * 0.1**2 / 2]] * points.shape[1], atol=1e-9
    )
    moved = {"t": motion["t"], "blob.points": points[None] + [0.3, 0, 0.4]}
    assert visviva.score(motion, moved).errors.blob.position == pytest.approx(0.5)


def test_a_scene_maps_arrays_once():
    scene = ball(recording={"units": "mm"})
    millimetres = {"t": bounce()["t"], "ball.z": 1000 * bounce()["ball.z"]}
    mapped = visviva.convert(millimetres, scene=scene)
    for recording in millimetres, mapped, mapped.copy(), mapped.trajectories[0]:
        prediction = visviva.predict(scene, recording, observe=0.2)
        assert_allclose(prediction["ball.z"], bounce()["ball.z"], atol=1e-6)
        assert visviva.score(prediction, recording, scene=scene).errors.ball.position < 1e-6


def test_a_recording_is_the_callers_own():
    motion = visviva.simulate(ball(), 1)
    motion["ball.z"] += 1
    assert visviva.show(motion).ranges["ball.z"].max == 2.1
    assert pd.DataFrame(motion).shape == (101, 14)
