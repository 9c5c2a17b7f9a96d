"""Trains a policy through contact: a paddle learns to knock a puck so that it stops on any goal.

Ten times a second a small network sees both bodies and chooses the force on the paddle. Only the
paddle can move the puck, so all that the network learns comes through their contact.
"""

import argparse

import torch

import visviva.torch

SCENE = {
    "dimensions": 2,
    "gravity": 0,
    "bodies": {
        "paddle": {"shape": {"sphere": 0.05}, "mass": 0.2, "position": [-0.4, 0]},
        "puck": {"shape": {"sphere": 0.1}, "mass": 0.2},
    },
    "contact": {"friction": 0, "restitution": 0.9},
    "forces": {"table": {"kind": "drag", "of": ["paddle", "puck"], "linear": 0.6}},
}
STATE = ["paddle.position", "paddle.velocity", "puck.position", "puck.velocity"]
TICK, TICKS = 0.1, 6  # s; after the last the puck glides to rest

State = dict[str, torch.Tensor]
# These runs are too short to be worth a second thread.
tick = visviva.torch.Rollout(SCENE, TICK, [*STATE, "paddle.force"], STATE, rate=1 / TICK, threads=1)
glide = visviva.torch.Rollout(SCENE, 1.5, STATE, "puck.position", rate=1, threads=1)


def draw_within(count: int, low: list[float], high: list[float]) -> torch.Tensor:
    return torch.lerp(torch.tensor(low), torch.tensor(high), torch.rand(count, 2))


def draw_tasks(count: int) -> tuple[State, torch.Tensor]:
    """The paddle starts somewhere behind the puck, and the goal lies somewhere ahead of it."""
    state = {name: torch.zeros(count, 2) for name in STATE}
    state["paddle.position"] = draw_within(count, [-0.42, -0.05], [-0.38, 0.05])
    return state, draw_within(count, [0.35, -0.2], [0.65, 0.2])


def misses(policy: torch.nn.Module, state: State, goals: torch.Tensor) -> torch.Tensor:
    """Runs the closed loop, and gives each puck's last distance from its goal."""
    aim = 5 * (goals - torch.tensor([0.5, 0]))
    for _ in range(TICKS):
        gap = state["puck.position"] - state["paddle.position"]
        force = policy(torch.cat([aim, 5 * gap, state["paddle.velocity"]], dim=1))
        rows = tick({**state, "paddle.force": force[:, None]})
        state = {name: rows[name][:, -1] for name in STATE}
    return (glide(state)["puck.position"][:, -1] - goals).square().sum(dim=1).sqrt()


def make_policy() -> torch.nn.Module:
    """It starts by driving straight ahead: a paddle that never touches would get no gradient."""
    last = torch.nn.Linear(32, 2)
    with torch.no_grad():
        last.weight.zero_()
        last.bias.copy_(torch.tensor([1.0, 0]))
    return torch.nn.Sequential(torch.nn.Linear(6, 32), torch.nn.Tanh(), last)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)

    policy, unseen = make_policy(), draw_tasks(256)
    optimizer = torch.optim.Adam(policy.parameters(), 0.005)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, arguments.steps)
    for step in range(arguments.steps + 1):
        if step % 50 == 0 or step == arguments.steps:
            with torch.no_grad():
                print(f"step {step}: mean miss {1e3 * misses(policy, *unseen).mean():.1f} mm")
        optimizer.zero_grad()
        torch.autograd.backward(misses(policy, *draw_tasks(32)).mean())
        torch.nn.utils.clip_grad_norm_(policy.parameters(), 1)  # a glancing hit's is large
        optimizer.step()
        schedule.step()


if __name__ == "__main__":
    torch.set_num_threads(1)
    main()
