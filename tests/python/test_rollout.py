import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import visviva
from product import ball, height

AFTER = 1 - np.sqrt(2 / 9.81)  # s from the landing to the end


def test_a_batch_follows_the_closed_form():
    rollout = visviva.Rollout(ball(), 1, ["e", "ball.position"], ["ball.z", "ball.velocity"])
    drops, restitutions = np.array([1, 1.2, 1.4]), np.array([[0.7], [0.9]])
    starts = [[0, 0, 0.1 + drop] for drop in drops]
    rows = rollout.run({"e": restitutions, "ball.position": starts})
    expected = height(rollout.t, restitutions[..., None], drops[:, None])
    assert_allclose(rows["ball.z"], expected, atol=1e-9)
    assert rows["ball.velocity"].shape == (2, 3, 101, 3)


def test_by_default_it_is_simulate():
    rollout = visviva.Rollout(ball(), 0.55, "e", rate=10)
    motion = visviva.simulate(ball(), 0.55, rate=10)
    assert_array_equal(motion.pop("t"), rollout.t)
    assert list(rollout.run()) == list(motion)
    assert_allclose(rollout.run()["ball.z"], motion["ball.z"], atol=1e-12)


def test_the_gradient_is_summed_over_runs_that_share_a_value():
    rollout = visviva.Rollout(ball(), 1, ["e", "ball.force"], ["ball.position"], rate=2)
    adjoints = np.zeros((4, 3, 3))
    adjoints[:, -1] = [1, 0, 1]
    gradient = rollout.gradient({"e": [0.7, 0.8, 0.9, 1]}, {"ball.position": adjoints})
    assert_allclose(gradient["e"], [np.sqrt(2 * 9.81) * AFTER] * 4, rtol=1e-6)
    assert_allclose(gradient["ball.force"][:, 0], [4 * 3 / 8, 4 * 1 / 8], rtol=1e-6)


def test_a_joint_has_scalar_states_and_controls():
    wheel = {"shape": {"sphere": 1}, "inertia": 2}
    axle = {"kind": "hinge", "between": ["world", "wheel"], "axis": [0, 0, 1]}
    scene = {"bodies": {"wheel": wheel}, "joints": {"axle": axle}}
    rollout = visviva.Rollout(scene, 1, ["axle.rate", "axle.torque"], "axle.angle", rate=1)
    angles = rollout.run({"axle.rate": 0.5, "axle.torque": [[0], [4]]})["axle.angle"]
    assert_allclose(angles, [[0, 0.5], [0, 1.5]], atol=1e-4)


def test_an_empty_batch_is_empty():
    assert visviva.Rollout(ball(), 1, "e").run({"e": []})["ball.z"].shape == (0, 101)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"ball.velocty": [0, 0, 0]}, "did you mean `ball.velocity`"),
        ({"ball.velocity": [0, 0]}, r"must end with \(3,\)"),
        ({"ball.velocity": np.zeros((2, 3)), "e": np.zeros(3)}, "do not broadcast"),
        ({"ball.velocity": [0, np.nan, 0]}, "`ball.velocity` holds NaN"),
        ({"e": 1.5}, "at most 1"),
        ({"e": 1j}, "complex"),
        ([0.5], "mapping"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(visviva.InputError, match=message):
        visviva.Rollout(ball(), 1, ["e", "ball.velocity"]).run(values)


def test_adjoints_must_match():
    with pytest.raises(visviva.InputError, match=r"make it \(101,\)"):
        visviva.Rollout(ball(), 1, "e").gradient({}, {"ball.z": np.ones(100)})
