"""What each set of episodes holds, and how an episode starts."""

from dataclasses import dataclass

import numpy as np

from .shapes import BODIES, NODE_MASS, SPACING, Array, shape_of

FRAMES = 49
RATE = 24  # Hz
GRAVITY = 9.81

SEEN_STIFFNESSES = (10, 30, 100, 250, 500)
NEW_STIFFNESSES = (18, 55, 160, 350)


@dataclass(frozen=True)
class EpisodeSet:
    title: str
    stiffnesses: tuple[int, ...]
    episodes: tuple[tuple[int, bool], ...]  # the number of bodies, and whether one is pushed


SEEN_KINDS = ((2, True), (3, False), (2, True), (3, False), (2, True), (2, False))
SETS = {
    "train": EpisodeSet("training", SEEN_STIFFNESSES, SEEN_KINDS * 4),
    "alike": EpisodeSet("like training", SEEN_STIFFNESSES, SEEN_KINDS),
    "stiffness": EpisodeSet("new stiffnesses", NEW_STIFFNESSES, SEEN_KINDS),
    "five": EpisodeSet("5 objects", SEEN_STIFFNESSES, ((5, False), (5, True)) * 3),
    "combined": EpisodeSet("3 objects with a push", SEEN_STIFFNESSES, ((3, True),) * 6),
}
TEST_SETS = tuple(name for name in SETS if name != "train")


@dataclass(frozen=True)
class Throw:
    """All that a learner is told of one body in an episode that it must predict."""

    body: str
    stiffness: float
    points: Array  # (nodes, 3), in the first frame
    velocities: Array  # likewise
    forces: Array  # (FRAMES, nodes, 3); each holds until the next frame


def random_turn(random: np.random.Generator) -> Array:
    turn, triangle = np.linalg.qr(random.normal(size=(3, 3)))
    turn = turn * np.sign(np.diag(triangle))
    return np.asarray(turn * np.sign(np.linalg.det(turn)))


def draw_push(random: np.random.Generator, rest: Array) -> Array:
    """A level push of 2 to 4 m/s^2 for a third of a second, on a tenth of the nodes."""
    forces = np.zeros((FRAMES, len(rest), 3))
    centre = rest[random.integers(len(rest))]
    nodes = np.argsort(np.linalg.norm(rest - centre, axis=1), kind="stable")[: len(rest) // 10]
    heading, first = random.uniform(0, 2 * np.pi), random.integers(0, 25)
    size = random.uniform(2, 4) * NODE_MASS * len(rest) / len(nodes)
    forces[first : first + RATE // 3, nodes] = size * np.array(
        [np.cos(heading), np.sin(heading), 0]
    )
    return forces


def are_apart(first: Array, second: Array) -> bool:
    return bool(np.linalg.norm(first[:, None] - second, axis=2).min() > SPACING)


def draw_throws(random: np.random.Generator, stiffnesses: list[float], pushed: bool) -> list[Throw]:
    """The bodies start on a ring, as tight as keeps them apart, and fly towards its middle."""
    throws: list[Throw] = []
    count = len(stiffnesses)
    phase = random.uniform(0, 2 * np.pi)
    for place, index in enumerate(random.permutation(len(BODIES))[:count]):
        body = BODIES[index]
        rest = shape_of(body).points
        offsets = rest @ random_turn(random).T
        angle = phase + 2 * np.pi * place / count + random.uniform(-0.2, 0.2)
        outwards = np.array([np.cos(angle), np.sin(angle), 0])
        points = offsets + (0.2 + 0.06 * count) * outwards
        points[:, 2] += random.uniform(0.04, 0.15) - points[:, 2].min()
        while not all(are_apart(points, other.points) for other in throws):
            points += 0.02 * outwards
        velocity = -random.uniform(0.8, 1.5) * outwards + random.uniform(-0.2, 0.2, 3)
        velocities = velocity + np.cross(random.uniform(-1.5, 1.5, 3), offsets)
        forces = (
            draw_push(random, rest) if pushed and not place else np.zeros((FRAMES, *rest.shape))
        )
        throws.append(Throw(body, stiffnesses[place], points, velocities, forces))
    return throws
