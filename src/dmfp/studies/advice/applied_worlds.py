"""Worlds that tested the first version of the advice blind, and then served to mend it."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, factorial, softmax

from dmfp.arrays import Floats, Integers
from dmfp.models import environments
from dmfp.models.mdp import MDP
from dmfp.studies.advice.field_worlds import random_mdp
from dmfp.studies.advice.world import World, gaussian, mostly, optimal_q


def river_swim() -> World:
    """A habit that swims upstream, to a distant reward, 70% of the time."""
    return World(environments.river_swim(), 0.95, np.tile([0.3, 0.7], (6, 1)))


def many_actions(rng: np.random.Generator) -> World:
    """Random MDPs with twice the actions, and a habit of half skill."""
    return random_mdp(rng, states=30, actions=8, skill=0.5)


def inventory(rng: np.random.Generator) -> World:
    """Order up to 5 units against Poisson demand. The habit tops up to a level picked at random."""
    stock, order = np.arange(16), np.arange(6)
    mean_demand, level = rng.uniform(2, 4), rng.integers(4, 11)
    held = np.minimum(stock[:, None] + order, stock[-1])[..., None]
    sold = held - stock  # [stock, order, stock left]
    units = np.maximum(sold, 0)
    moves = (sold >= 0) * np.exp(-mean_demand) * mean_demand**units / factorial(units)
    moves[..., 0] = 1 - moves[..., 1:].sum(axis=-1)
    profit = 4.0 * sold - (2.0 * order + 2.0 * (order > 0))[:, None] - 0.2 * stock
    mdp = replace(MDP.from_arrays(moves, profit), start=np.eye(len(stock))[0])
    return World(mdp, 0.95, mostly(np.clip(level - stock, 0, order[-1]), len(order), 0.3))


def customers(rng: np.random.Generator) -> World:
    """Offers cost margin and may raise loyalty. Spending is skewed, and nothing is discounted."""
    levels, actions = 12, 3
    loyalty = np.arange(levels)
    lift = np.array([0.0, 0.3, 0.6]) + rng.normal(0, 0.3, (levels, actions))
    leaves = expit(-1.5 - 0.12 * loyalty[:, None] - 0.5 * lift)
    rises = expit(lift - 0.3)[..., None]
    up, down = (np.eye(levels)[np.clip(loyalty + step, 0, levels - 1), None] for step in (1, -1))
    moves, margin = np.zeros((levels + 1, actions, levels + 1)), np.zeros((levels + 1, actions))
    moves[:-1, :, :-1] = (1 - leaves[..., None]) * (rises * up + (1 - rises) * down)
    moves[:-1, :, -1], moves[-1, :, -1] = leaves, 1
    margin[:-1] = (5.0 + loyalty[:, None]) * np.array([1.0, 0.8, 0.6])
    mdp = replace(MDP.from_arrays(moves, margin), start=np.eye(levels + 1)[3])

    def spending(rng: np.random.Generator, action: Integers, reward: Floats) -> Floats:
        return np.asarray(reward * rng.lognormal(-0.5, 1.0, len(reward)))

    return World(mdp, 1.0, rng.dirichlet([6.0, 2.0, 1.0], levels + 1), 200, spending)


def funnel(rng: np.random.Generator) -> World:
    """Four sure steps through layers of states. Only the last pays, and with much noise."""
    layers, width, actions = 4, 8, 3
    states = layers * width
    layer = np.arange(states + 1)[:, None] // width
    following = np.minimum((layer + 1) * width + rng.integers(width, size=(states + 1, 3)), states)
    pay = rng.random((states + 1, actions)) * (layer == layers - 1)
    start = (layer[:, 0] == 0) / width
    mdp = replace(MDP.from_arrays(np.eye(states + 1)[following], pay), start=start)

    def noise(rng: np.random.Generator, action: Integers, reward: Floats) -> Floats:
        return np.where(reward > 0, gaussian(1.0)(rng, action, reward), 0.0)

    habit = softmax(rng.normal(4 * optimal_q(mdp, 1.0), 0.7), axis=1)
    return World(mdp, 1.0, habit, noise=noise)
