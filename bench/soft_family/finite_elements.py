"""The truth: MuJoCo's finite elements, and checks that its motion is sound."""

import itertools
import math

import mujoco
import numpy as np

from .shapes import NODE_MASS, RADIUS, Array, shape_of
from .throws import FRAMES, GRAVITY, RATE, Throw

YOUNG_PER_STIFFNESS = 5000  # Pa
POISSON = 0.3
FRICTION = 0.4
CONTACT = f'condim="3" friction="{FRICTION}" solref="0.004 1" solimp="0.95 0.99 0.001"'
# Both are divided by the root of the stiffness, which gives every body the same damping ratio.
DAMPING = 0.013  # s
STEP = 0.0025  # s; explicit, as the implicit integrator slows a body's spin
LONGEST_STEP = 4e-4  # s
OPTIONS = 'solver="CG" tolerance="1e-6" cone="elliptic"'


def flex_text(throw: Throw) -> str:
    shape = shape_of(throw.body)
    return f"""
      <flexcomp name="{throw.body}" type="direct" dim="3" radius="{RADIUS}"
                mass="{NODE_MASS * len(shape.points)}"
                point="{" ".join(map(str, shape.points.ravel()))}"
                element="{" ".join(map(str, shape.tetrahedra.ravel()))}">
        <elasticity young="{YOUNG_PER_STIFFNESS * throw.stiffness}" poisson="{POISSON}"
                    damping="{DAMPING / math.sqrt(throw.stiffness)}"/>
        <contact selfcollide="none" {CONTACT}/>
      </flexcomp>"""


def simulate(throws: list[Throw], refinement: int = 1) -> list[Array]:
    """Each body's points, (FRAMES, nodes, 3), with the time step divided by `refinement`."""
    step = min(LONGEST_STEP, STEP / math.sqrt(max(throw.stiffness for throw in throws)))
    substeps = refinement * math.ceil(1 / RATE / step)
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco>
          <option timestep="{1 / RATE / substeps}" gravity="0 0 {-GRAVITY}" {OPTIONS}/>
          <size memory="100M"/>
          <worldbody>
            <geom type="plane" size="0 0 1" {CONTACT}/>
            {"".join(map(flex_text, throws))}
          </worldbody>
        </mujoco>"""
    )
    # Each node slides along the world's axes, from its place at rest.
    data = mujoco.MjData(model)
    rest = np.concatenate([shape_of(throw.body).points for throw in throws])
    data.qpos[:] = (np.concatenate([throw.points for throw in throws]) - rest).ravel()
    data.qvel[:] = np.concatenate([throw.velocities for throw in throws]).ravel()
    frames = [rest + data.qpos.reshape(-1, 3)]
    for frame in range(FRAMES - 1):
        data.qfrc_applied[:] = np.concatenate([throw.forces[frame] for throw in throws]).ravel()
        mujoco.mj_step(model, data, substeps)
        if data.warning.number.any():
            raise RuntimeError("MuJoCo became unstable, or ran out of room for contacts")
        frames.append(rest + data.qpos.reshape(-1, 3))
    ends = np.cumsum([len(throw.points) for throw in throws])
    return np.split(np.array(frames), ends[:-1], axis=1)


def edges_of(corners: Array) -> Array:
    return corners[..., 1:, :] - corners[..., :1, :]


def least_volume(body: str, motion: Array) -> float:
    """Of any element in any frame, as a share of its volume at rest."""
    shape = shape_of(body)
    volumes = np.linalg.det(edges_of(motion[:, shape.tetrahedra]))
    return float((volumes / np.linalg.det(edges_of(shape.points[shape.tetrahedra]))).min())


def count_inside(body: str, points: Array, others: Array) -> int:
    """How many of the points `others` lie in an element of the body."""
    near = others[((others > points.min(axis=0)) & (others < points.max(axis=0))).all(axis=1)]
    corners = points[shape_of(body).tetrahedra]
    weights = (near - corners[:, :1]) @ np.linalg.inv(edges_of(corners))
    return int(((weights > 0).all(axis=2) & (weights.sum(axis=2) < 1)).any(axis=0).sum())


def find_flaw(throws: list[Throw], motions: list[Array]) -> str | None:
    bodies = [(throw.body, motion) for throw, motion in zip(throws, motions, strict=True)]
    for body, motion in bodies:
        if not motion[..., 2].min() > RADIUS / 2:
            return f"{body} sinks into the floor"
        if not least_volume(body, motion) > 0:
            return f"{body} has an inverted element"
    for (body, motion), (other, other_motion) in itertools.permutations(bodies, 2):
        if any(count_inside(body, *frame) for frame in zip(motion, other_motion, strict=True)):
            return f"{other} enters {body}"
    return None
