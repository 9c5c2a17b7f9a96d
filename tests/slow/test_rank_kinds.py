"""Each kind of fit, and the shape model's training, on several ranks as on one."""

from pathlib import Path

import numpy as np
import pytest

from cluster import agree, kill_a_rank, on_ranks
from product import BUILD, ROOT, command, run, save

TOSSES = ROOT / "examples/tosses"
FLOOR = {"shape": {"plane": [0, 0, 1]}}
pytestmark = pytest.mark.usefixtures("folder")


def box_scene(size, **contact):
    box = {"shape": {"box": size}, "mass": 0.3}
    contact |= {"friction": {"fit": 0.5}, "restitution": {"fit": 0.2}}
    return save("box.yaml", {"bodies": {"floor": FLOOR, "box": box}, "contact": contact})


def tosses(count):
    run(BUILD / "make_tosses", TOSSES / "truth.yaml", count, 1, "tosses.csv")
    return "tosses.csv"


def test_a_model_that_strays_from_the_data():
    fit = agree(f"fit {box_scene([0.1, 0.1, 0.06])} {tosses(10)}", "fitted.yaml", 3)
    assert not fit["within_noise"]


def test_a_learned_contact_law():
    scene = box_scene([0.12, 0.085, 0.06], law="network")
    assert agree(f"fit {scene} {tosses(5)}", "fitted.yaml")["contact"]["forecasts"] == 1


def test_variants_on_shares():
    scene = box_scene([0.12, 0.085, 0.06], law="network")
    assert agree(f"fit {scene} {tosses(25)}", "fitted.yaml", 3)["contact"]["forecasts"] == 5


@pytest.mark.parametrize("limit", [0.3, 1, 3])
def test_ranks_stop_together_in_a_contact_law(limit):
    line = f"fit {box_scene([0.12, 0.085, 0.06], law='network')} {tosses(25)} -o fitted.yaml"
    assert on_ranks(3, f"{line} --time-limit {limit}")["cut_short"]


def swing():
    arm = {"kind": "hinge", "between": ["world", "bob"], "at": [[0, 0], [0, 0.5]], "angle": 2}
    scene = {"dimensions": 2, "bodies": {"bob": {"inertia": 0.01}}, "joints": {"arm": arm}}
    command(f"simulate {save('swing.yaml', scene)} --duration 4 --rate 50 -o swing.csv")
    rig = {"kind": "abstract", "coordinates": ["arm.angle"]}
    return f"fit {save('rig.yaml', {'bodies': {'rig': rig}})} swing.csv"


def test_networks():
    assert agree(swing(), "fitted.yaml")["networks"]["bodies.rig"]["active"]


def test_a_wide_potential():
    swing()
    arm = {"kind": "hinge", "between": ["world", "bob"], "at": [[0, 0], [0, 0.5]]}
    field = {"kind": "potential", "of": ["arm"], "network": {"width": 64}}
    scene = {"dimensions": 2, "gravity": 0, "bodies": {"bob": {"inertia": 0.01}}}
    save("wide.yaml", scene | {"joints": {"arm": arm}, "forces": {"field": field}})
    fit = on_ranks(3, "fit wide.yaml swing.csv -o fitted.yaml --time-limit 40")
    assert fit["networks"]["forces.field"]["active"]
    assert fit["cluster"]["exchanges"] > 800  # Adam has two for each of at least 400 steps


def soft_throws():
    def scene(material, **start):
        cube = {"kind": "soft", "shape": {"box": 0.2}, "nodes": 27, "density": 300, "material": "m"}
        bodies = {"floor": FLOOR, "cube": cube | start}
        return save("soft.yaml", {"materials": {"m": material}, "bodies": bodies})

    for k in range(3):
        jelly = {"kind": "elastic", "young": 2e4, "damping": 0.003}
        thrown = scene(jelly, position=[0, 0, 0.12], velocity=[1, 0, -1], spin=[1, k, 0])
        command(f"simulate {thrown} --duration 0.1 --rate 100 -o throw{k}.npz")
    return f"fit {scene({'kind': 'network'})} throw0.npz throw1.npz throw2.npz"


def test_a_soft_material():
    assert agree(soft_throws(), "fitted.yaml")["networks"]["materials.m"]["active"]


@pytest.mark.parametrize("job", [swing, soft_throws])
def test_ranks_stop_together_at_the_time_limit(job):
    for limit in 0.02, 0.1, 0.3:
        fit = on_ranks(3, f"{job()} --time-limit {limit} -o fitted.yaml")
        assert fit["cut_short"] or limit > 0.02


def test_the_shape_model_survives_the_death_of_a_rank():
    line = "kinematics train --generated 200"
    command(f"{line} -o alone.npz")
    assert kill_a_rank(f"{line} -o model.npz", lambda _: Path("model.npz.checkpoint").exists()) != 0
    assert not Path("model.npz").exists()
    assert on_ranks(2, f"{line} -o model.npz")["resumed"]
    alone, together = np.load("alone.npz"), np.load("model.npz")
    assert all(np.array_equal(alone[name], together[name]) for name in alone)
