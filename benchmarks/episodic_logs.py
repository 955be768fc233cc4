"""Logs of episodes, as tables: one from ICU-Sepsis, and others that differ from it in kind."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import dmfp
from benchmarks.models import random_sparse, rng
from dmfp.models.environments import grid
from dmfp.models.mdp import MDP
from dmfp.sampling.walks import simulated_walks


def outside(name):
    if "DMFP_DATA" not in os.environ:
        raise FileNotFoundError(f"needs {name} in the folder DMFP_DATA")
    return Path(os.environ["DMFP_DATA"], name).resolve()


def sepsis(patients=18_400, first_end=713):
    """About 170,000 rows of the expert's policy, with every patient followed to the end."""
    arrays, generator = np.load(outside("icu_sepsis/dynamics.npz")), rng()
    moves, choices, start, steps = arrays["tx_mat"], arrays["expert_policy"], arrays["d_0"], []

    def drawn(chances):
        return generator.multinomial(1, chances / chances.sum(-1, keepdims=True)).argmax(-1)

    episode, state = np.arange(patients), np.array([drawn(start) for _ in range(patients)])
    while len(state):
        action = drawn(choices[state])
        pieces = np.array_split(np.arange(len(state)), 20)  # to spare memory
        following = np.concatenate([drawn(moves[state[part], action[part]]) for part in pieces])
        done = following >= first_end
        step = {"episode": episode, "state": state, "action": action, "next_state": following}
        steps.append(pd.DataFrame(step).assign(reward=1 * (following == first_end + 1), done=done))
        episode, state = episode[~done], following[~done]
    return pd.concat(steps).sort_values("episode", kind="stable")


def tic_tac_toe():
    return pd.read_csv(outside("tictactoe/log.csv.gz"))


def simulated(mdp, policy, rows, reward_noise=0.0):
    """Many short walks side by side, which is faster than one long one."""
    walks = simulated_walks(mdp, policy, rng(), 1000, rows // 1000, None, reward_noise)
    frames = [pd.DataFrame(walk._asdict()) for walk in walks]
    return pd.concat(each.assign(episode=each.episode + 1000 * n) for n, each in enumerate(frames))


def maze(side=20, rows=200_000):
    """Long episodes on a slippery grid, whose one reward is at the far corner."""
    mdp = grid(side, holes=[])
    start = ~mdp.space.terminal / np.count_nonzero(~mdp.space.terminal)
    return simulated(replace(mdp, start=start), np.full(mdp.space.shape, 0.25), rows)


def customers(states=1000, actions=6, rows=200_000):
    """A Garnet in which one state in ten is an exit, with a noisy cost at every step."""
    mdp = random_sparse(states, actions)
    exits = np.arange(states) % 10 == 0
    space = replace(mdp.space, terminal=exits)
    costs = replace(mdp.outcomes, reward=-mdp.outcomes.reward)
    mdp = MDP.from_outcomes(space, costs, ~exits / np.count_nonzero(~exits))
    return simulated(mdp, rng().dirichlet(np.ones(actions), states), rows, reward_noise=0.3)


def taxi(rows=200_000):
    """Gymnasium's Taxi in the rain, by a driver who does the best thing half of the time."""
    import gymnasium

    name = next(name for name in gymnasium.registry if name.startswith("Taxi-"))
    mdp = MDP.from_gymnasium(gymnasium.make(name, is_rainy=True))
    return simulated(mdp, dmfp.solve(mdp, discount=0.99).policy.values / 2 + 1 / 12, rows)
