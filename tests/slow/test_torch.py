import re
import sys

import numpy as np
import pytest
import torch

import visviva.torch
from product import PYTHON_ENVIRONMENT, ROOT, ball, manual_pages, python, run, run_page


def leaf(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


def test_gradcheck_passes_through_a_bounce():
    """A batch, by start states, parameters and inputs. One ball slides on, and one grips."""
    scene = ball(contact={"friction": {"fit": 0.1}, "restitution": "e"})
    values = {
        "ball.position": leaf([[0, 0, 0.5], [0.1, 0, 0.6]]),
        "ball.velocity": leaf([[4, 0.5, 0], [0.5, 0, -0.3]]),
        "ball.spin": leaf([1, 2, 3]),
        "e": leaf([0.7, 0.8]),
        "contact.friction": leaf(0.1),
        "ball.force": leaf(np.sin(np.arange(15.0)).reshape(5, 3)),
    }
    columns = ["ball.position", "ball.velocity", "ball.orientation", "ball.spin"]
    rollout = visviva.torch.Rollout(scene, 0.5, values, columns, rate=10)
    rising = rollout(values)["ball.velocity"][..., 2] > 0
    assert not rising[:, 2].any() and rising[:, 4].all()

    def function(*tensors):
        return tuple(rollout(dict(zip(values, tensors, strict=True))).values())

    assert torch.autograd.gradcheck(function, tuple(values.values()))


def test_the_gradient_has_the_closed_form():
    restitution = leaf(0.8)
    visviva.torch.rollout(ball(), {"e": restitution}, 1)["ball.z"][-1].backward()
    assert restitution.grad.item() == pytest.approx(np.sqrt(2 * 9.81) - 2, rel=1e-6)


def test_single_precision_and_plain_values_mix():
    velocities = torch.zeros(3, 4).T.requires_grad_()
    rows = visviva.torch.rollout(ball(), {"ball.velocity": velocities, "e": 0.5}, 0.25, "ball.x")
    assert rows["ball.x"].dtype == torch.float32
    rows["ball.x"][:, -1].sum().backward()
    assert torch.allclose(velocities.grad, torch.tensor([0.25, 0, 0]))


def test_a_second_derivative_is_refused():
    restitution = leaf(0.8)
    height = visviva.torch.rollout(ball(), {"e": restitution}, 1)["ball.z"][-1]
    (slope,) = torch.autograd.grad(height, restitution, create_graph=True)
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        (slope + restitution).backward()


def test_tensors_serve_as_numbers_and_columns():
    motion = visviva.simulate(ball(torch.tensor(0.5), gravity=torch.zeros(3)), torch.tensor(1))
    tensors = {name: torch.tensor(values) for name, values in motion.items()}
    assert visviva.score(motion, tensors).errors.ball.position == 0


@pytest.mark.parametrize("order", ["torch, visviva", "visviva, torch"])
def test_the_two_runtimes_work_side_by_side(order):
    code = f"""
import {order}
from product import ball, bounce
torch.set_num_threads(2)
for _ in range(3):
    product = torch.ones(300, 300) @ torch.ones(300, 300)
    fit = visviva.fit(ball({{"fit": 0.5}}), bounce(), threads=3)
print(product.mean().item(), round(fit.parameters["e"].value, 5), torch.get_num_threads())
"""
    assert python(code) == "300.0 0.8 2\n"


def test_the_example_trains_a_policy():
    printed = run(sys.executable, ROOT / "examples/policy/knock.py", env=PYTHON_ENVIRONMENT)
    first, *_, last = map(float, re.findall(r"mean miss (\S+) mm", printed))
    assert first > 150 and last < 30


@pytest.mark.parametrize("page", manual_pages(with_torch=True), ids=str)
def test_the_examples_print_what_they_say(page, folder):
    run_page(page)
