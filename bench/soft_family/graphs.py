"""The inputs of the graph network: nodes, edges within bodies, and edges between near bodies."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .shapes import NODE_MASS, RADIUS, SPACING, shape_of
from .throws import GRAVITY, RATE, Throw

REACH = 1.6 * SPACING  # of an edge between bodies: a cell, and a frame's approach
HISTORY = 3  # frames that the network sees
NODE_FEATURES, EDGE_FEATURES = 23, 11

# Lengths that bring the inputs and outputs near 1, m.
MOVE = 0.03  # in a frame
CHANGE = 0.01  # of that move, from frame to frame
DEFORMATION = 0.01


def as_tensor(values: object) -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


@dataclass(frozen=True)
class Structure:
    """What stays the same through an episode."""

    rest: Tensor  # (nodes, 3), about each body's mean
    body: Tensor  # (nodes)
    averaging: Tensor  # (bodies, nodes): its product takes the mean over each body
    stiffness: Tensor  # (nodes, 1), on a logarithmic scale
    links: Tensor  # (2, edges), between neighbours in a body
    known: Tensor  # (frames, nodes, 3): each push's share of the second difference of position


@dataclass(frozen=True)
class Graph:
    nodes: Tensor
    edges: Tensor
    ends: Tensor  # (2, edges): senders and receivers
    structure: Structure


def build_structure(throws: list[Throw]) -> Structure:
    rest = as_tensor(np.concatenate([shape_of(throw.body).points for throw in throws]))
    counts = torch.tensor([len(throw.points) for throw in throws])
    body = torch.repeat_interleave(counts)
    averaging = (body == torch.arange(len(throws))[:, None]) / counts[:, None]
    stiffness = as_tensor([[math.log(throw.stiffness / 70)] for throw in throws])[body]
    linked = ((torch.cdist(rest, rest) / SPACING - 1).abs() < 0.1) & (body[:, None] == body)
    # A second difference spans half of the frame before and half of the frame after.
    pushes = as_tensor(np.concatenate([throw.forces for throw in throws], axis=1)) / NODE_MASS
    known = (pushes + torch.cat([torch.zeros_like(pushes[:1]), pushes[:-1]])) / (2 * RATE**2)
    return Structure(rest, body, averaging, stiffness, linked.nonzero().T, known)


def frames_before(throws: list[Throw]) -> Tensor:
    """The first history, (HISTORY, nodes, 3): free flight, back from the first frame."""
    points = as_tensor(np.concatenate([throw.points for throw in throws]))
    velocities = as_tensor(np.concatenate([throw.velocities for throw in throws]))
    times = torch.arange(1 - HISTORY, 1)[:, None, None] / RATE
    return points + times * velocities + times**2 * as_tensor([0, 0, -GRAVITY / 2])


def deformation(structure: Structure, offsets: Tensor) -> Tensor:
    """How far each node is from its body's nearest rigid pose."""
    products = offsets[:, :, None] * structure.rest[:, None, :]
    left, _, right = torch.linalg.svd((structure.averaging @ products.flatten(1)).view(-1, 3, 3))
    left[:, :, 2] *= torch.linalg.det(left @ right)[:, None]
    return offsets - torch.einsum("nij,nj->ni", (left @ right)[structure.body], structure.rest)


def build_graph(structure: Structure, history: Tensor, known: Tensor) -> Graph:
    body, points = structure.body, history[-1]
    move, earlier_move = points - history[-2], history[-2] - history[-3]
    offsets = points - (structure.averaging @ points)[body]
    height = points[:, 2:] - RADIUS
    nodes = [
        move / MOVE,
        (move - earlier_move) / CHANGE,
        (move - (structure.averaging @ move)[body]) / CHANGE,
        offsets / SPACING,
        deformation(structure, offsets) / DEFORMATION,
        known / MOVE,
        (height / SPACING).clamp(max=2),
        (height / DEFORMATION).clamp(-2, 2),
        ((height + move[:, 2:]) / MOVE).clamp(max=2),
        structure.stiffness,
        (structure.averaging.amax(dim=0) * 100)[:, None],  # 1 / the body's mass
    ]
    near = (torch.cdist(points, points) < REACH) & (body[:, None] != body)
    ends = torch.cat([structure.links, near.nonzero().T], dim=1)
    senders, receivers = ends
    apart = points[senders] - points[receivers]
    length = apart.norm(dim=1, keepdim=True)
    approach = move[senders] - move[receivers]
    is_link = (body[senders] == body[receivers]).float()[:, None]
    edges = [
        apart / SPACING,
        length / SPACING,
        is_link * (length - SPACING) / DEFORMATION,
        approach / MOVE,
        (approach * apart).sum(dim=1, keepdim=True) / (SPACING * CHANGE),
        is_link,
        (1 - is_link) * (1 - length / REACH) * 3,
    ]
    return Graph(torch.cat(nodes, dim=1), torch.cat(edges, dim=1), ends, structure)
