"""Three hinged rods are let go level with their pivot, and swing chaotically."""

from collections.abc import Callable
from typing import Any

import mujoco
import mujoco.rollout
import numpy as np

import visviva

from .race import Array, Lap, Race, Runner, Setting, timed

LINKS, LENGTH, RADIUS, MASS = 3, 0.4, 0.02, 1.0
DURATION, RATE = 10, 100
TOLERANCE = 1e-3  # of the energy that a fall to the hanging state frees
FREED = MASS * 9.81 * LENGTH * LINKS**2 / 2
REPEATS = 10
INTEGRATORS = ("RK4", "implicit", "implicitfast", "Euler")


def chain_scene(links: int) -> dict[str, Any]:
    names = ["world", *(f"link{k}" for k in range(links))]
    inertia = [MASS * LENGTH**2 / 12, MASS * LENGTH**2 / 12, MASS * RADIUS**2 / 2]
    joints = {
        f"hinge{k}": {
            "kind": "hinge",
            "between": names[k : k + 2],
            "at": [[0, 0, -LENGTH / 2 if k else 0], [0, 0, LENGTH / 2]],
            "axis": [0, 1, 0],
            "angle": 0 if k else np.pi / 2,
        }
        for k in range(links)
    }
    bodies = {name: {"mass": MASS, "inertia": inertia} for name in names[1:]}
    return {"bodies": bodies, "joints": joints}


def mujoco_model(integrator: str, steps: int) -> Any:
    across, along = MASS * LENGTH**2 / 12, MASS * RADIUS**2 / 2
    link = f"""<joint axis="0 1 0"/>
        <inertial pos="0 0 {-LENGTH / 2}" mass="{MASS}" diaginertia="{across} {across} {along}"/>"""
    chain = f"<body>{link}" + f'<body pos="0 0 {-LENGTH}">{link}' * (LINKS - 1) + "</body>" * LINKS
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco>
          <option timestep="{DURATION / steps}" integrator="{integrator}">
            <flag constraint="disable"/>
          </option>
          <worldbody>{chain}</worldbody>
        </mujoco>"""
    )


def energy_error(angles: Array, rates: Array) -> float:
    """The worst, from the joints' coordinates as [row][joint]. The energy starts at zero."""
    tilts, spins = np.cumsum(angles, axis=1), np.cumsum(rates, axis=1)
    rods = LENGTH * np.exp(1j * tilts)  # the real part points down
    centres = np.cumsum(rods, axis=1) - rods / 2
    velocities = np.cumsum(spins * rods, axis=1) - spins * rods / 2
    energies = np.abs(velocities) ** 2 / 2 + (LENGTH * spins) ** 2 / 24 - 9.81 * centres.real
    return float(np.abs(MASS * energies.sum(axis=1)).max() / FREED)


def runner(name: str, swing: Callable[[], tuple[Array, Array]]) -> Runner:
    def run() -> Lap:
        seconds, swings = timed(lambda: [swing() for _ in range(REPEATS)])
        return Lap(seconds / REPEATS, f"energy off by {energy_error(*swings[-1]):.3%} at worst")

    return Runner(name, run)


def mujoco_swing(integrator: str, steps: int) -> Callable[[], tuple[Array, Array]]:
    model = mujoco_model(integrator, steps)
    data, start = mujoco.MjData(model), np.zeros(1 + 2 * LINKS)
    start[1] = np.pi / 2

    def swing() -> tuple[Array, Array]:
        rows = mujoco.rollout.rollout(model, data, start, nstep=steps)[0][0]
        return rows[:, 1 : 1 + LINKS], rows[:, 1 + LINKS :]

    return swing


def fastest_mujoco() -> list[Runner]:
    """Each integrator at its largest step that holds the energy, if that is over 0.2 ms."""
    runners = []
    for integrator in INTEGRATORS:
        for steps in np.geomspace(200, 50000, 40).astype(int):
            swing = mujoco_swing(integrator, steps)
            if energy_error(*swing()) < TOLERANCE:
                step = 1000 * DURATION / steps
                runners.append(runner(f"MuJoCo, {integrator}, {step:.2g} ms", swing))
                break
    return runners


def prepare(_: Setting) -> Race:
    columns = [f"hinge{k}.{name}" for name in ("angle", "rate") for k in range(LINKS)]
    rollout = visviva.Rollout(
        chain_scene(LINKS), DURATION, ["hinge0.angle"], columns, rate=RATE, threads=1
    )

    def swing() -> tuple[Array, Array]:
        rows = np.transpose(list(rollout.run().values()))
        return rows[:, :LINKS], rows[:, LINKS:]

    return Race(runner("visviva", swing), fastest_mujoco())
