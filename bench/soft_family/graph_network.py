"""A graph network that predicts accelerations directly, in the manner of GNS and MeshGraphNets.

It encodes, passes messages and decodes, and is trained on single frames with noisy inputs. To suit
little data and time, it also sees each node's distance from its body's rigid pose, passes a message
through each body's mean, and trains on frames turned about the vertical.
"""

import math
import sys
import time
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from .episodes import Episode
from .graphs import (
    CHANGE,
    EDGE_FEATURES,
    HISTORY,
    NODE_FEATURES,
    Graph,
    Structure,
    as_tensor,
    build_graph,
    build_structure,
    frames_before,
)
from .learner import Lesson, Predictor
from .shapes import Array
from .throws import FRAMES

WIDTH = 48
MESSAGE_WIDTH = 32
ROUNDS = 2
FRAMES_PER_UPDATE = 2
LEARNING_RATE = 6e-3
EARLINESS = 2.0  # above 1, the early frames, which hold the impacts, are drawn more often
NODE_NOISE = 1.5e-3  # m a frame, of each node alone
DRIFT_NOISE = 2e-3  # m, of a whole body's height


def perceptron(inputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, WIDTH), nn.SiLU(), nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH)
    )


class Network:
    def __init__(self) -> None:
        self.node_encoder = perceptron(NODE_FEATURES)
        # The first layer of each message, split so that the nodes' part runs once for each node.
        self.from_edges = [nn.Linear(EDGE_FEATURES, MESSAGE_WIDTH) for _ in range(ROUNDS)]
        self.from_nodes = [nn.Linear(WIDTH, 2 * MESSAGE_WIDTH) for _ in range(ROUNDS)]
        self.node_updates = [perceptron(MESSAGE_WIDTH + 3 * WIDTH) for _ in range(ROUNDS)]
        self.decoder = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.SiLU(), nn.Linear(WIDTH, 3))
        rounds = [*self.from_edges, *self.from_nodes, *self.node_updates]
        self.parts = nn.ModuleList([self.node_encoder, *rounds, self.decoder])

    def second_difference(self, graph: Graph) -> Tensor:
        """Of each node's position, over frames."""
        nodes = self.node_encoder(graph.nodes)
        senders, receivers = graph.ends
        for from_edge, from_node, update in zip(
            self.from_edges, self.from_nodes, self.node_updates, strict=True
        ):
            sent, received = from_node(nodes).chunk(2, dim=1)
            ends = sent.index_select(0, senders) + received.index_select(0, receivers)
            messages = nn.functional.silu(from_edge(graph.edges) + ends)
            gathered = torch.zeros_like(sent).index_add(0, receivers, messages) / 3
            nodes = nodes + update(torch.cat([gathered, with_body(graph, nodes)], dim=1))
        change: Tensor = self.decoder(with_body(graph, nodes))
        return CHANGE * change


def with_body(graph: Graph, nodes: Tensor) -> Tensor:
    """Each node's values, then their mean and their largest over its body."""
    averaging, body = graph.structure.averaging, graph.structure.body
    parts = torch.split(nodes, torch.bincount(body).tolist())
    largest = torch.stack([part.max(dim=0).values for part in parts])
    return torch.cat(
        [nodes, torch.cat([averaging @ nodes, largest], dim=1).index_select(0, body)], dim=1
    )


def random_symmetry() -> Tensor:
    """A turn about the vertical, mirrored half of the time."""
    angle, side = 2 * math.pi * float(torch.rand(())), 2 * int(torch.randint(2, ())) - 1
    cos, sin = math.cos(angle), math.sin(angle)
    return as_tensor([[cos, sin, 0], [-side * sin, side * cos, 0], [0, 0, 1]])


def frame_loss(network: Network, structure: Structure, frames: Tensor) -> Tensor:
    """The noise is a random walk, and the target leads from it back to the true next frame."""
    frame = int((FRAMES - 1) * float(torch.rand(())) ** EARLINESS)
    symmetry = random_symmetry()
    window = frames[frame : frame + HISTORY + 1] @ symmetry
    history = window[:-1] + NODE_NOISE * torch.randn_like(window[:-1]).cumsum(dim=0)
    drift = DRIFT_NOISE * torch.randn(len(structure.averaging))[structure.body]
    history[..., 2] += drift
    window[-1, :, 2] += drift / 2  # so that a body at rest is not thrown off the floor
    turned = replace(structure, rest=structure.rest @ symmetry)
    graph = build_graph(turned, history, structure.known[frame] @ symmetry)
    miss = 2 * history[-1] - history[-2] + network.second_difference(graph) - window[-1]
    return ((miss / CHANGE).square().sum(dim=1) + 1e-3).sqrt().mean()


def train(network: Network, episodes: list[Episode], seconds: float) -> None:
    samples = [
        (
            build_structure(episode.throws),
            torch.cat([frames_before(episode.throws), as_tensor(episode.points[1:])]),
        )
        for episode in episodes
    ]
    optimiser = torch.optim.Adam(network.parts.parameters(), fused=True)
    start, losses = time.monotonic(), []
    while (progress := (time.monotonic() - start) / seconds) < 1:
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(50 * progress, 1 - progress)
        optimiser.zero_grad()
        for index in torch.randint(len(samples), (FRAMES_PER_UPDATE,)).tolist():
            loss = frame_loss(network, *samples[index])
            torch.autograd.backward(loss)
            losses.append(loss.item())
        nn.utils.clip_grad_norm_(network.parts.parameters(), 1.0)
        optimiser.step()
    miss = 1000 * CHANGE * np.mean(losses[-500:])
    print(f"Trained on {len(losses)} frames, to {miss:.2f} mm in one frame", file=sys.stderr)


def roll_out(network: Network, episode: Episode) -> Array:
    structure = build_structure(episode.throws)
    history = frames_before(episode.throws)
    points = np.full(episode.points.shape, np.nan)
    points[0] = history[-1].numpy()
    with torch.no_grad():
        for frame in range(FRAMES - 1):
            change = network.second_difference(
                build_graph(structure, history, structure.known[frame])
            )
            history = torch.cat([history[1:], (2 * history[-1] - history[-2] + change)[None]])
            if not history.isfinite().all():
                break
            points[frame + 1] = history[-1].numpy()
    return points


def learn(lesson: Lesson) -> Predictor:
    torch.manual_seed(lesson.seed)
    torch.set_num_threads(lesson.threads)
    network = Network()
    train(network, lesson.episodes, lesson.seconds)
    return lambda episode: roll_out(network, episode)
