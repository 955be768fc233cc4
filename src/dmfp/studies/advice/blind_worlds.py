"""Worlds that played no part in developing the advice, and were first run after it was frozen."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from dmfp.arrays import Floats, Integers
from dmfp.models.environments import garnet
from dmfp.models.mdp import MDP
from dmfp.studies.advice.world import World, gaussian, mostly, optimal_q


def _walk(up: Floats, down: Floats) -> Floats:
    """Transitions [state, action, next state] of single steps along a line, with closed ends."""
    state = np.arange(len(up))
    above, here, below = (
        np.eye(len(up))[np.clip(state + step, 0, state[-1]), None] for step in (1, 0, -1)
    )
    return np.asarray(up[..., None] * (above - here) + down[..., None] * (below - here) + here)


def queue(rng: np.random.Generator) -> World:
    """Faster service costs more, and so does waiting. The habit speeds up at lengths of its own."""
    length, speed = np.arange(15), np.array([0.2, 0.4, 0.6])
    arrivals = np.full((len(length), len(speed)), rng.uniform(0.25, 0.35))
    costs = 0.4 * length[:, None] + np.array([0.0, 1.0, 3.0])
    mdp = MDP.from_arrays(_walk(arrivals, np.broadcast_to(speed, arrivals.shape)), -costs)
    usual = np.searchsorted(np.sort(rng.integers(12, size=2)), length)
    start = np.eye(len(length))[0]
    return World(replace(mdp, start=start), 0.97, mostly(usual, 3, 0.3), None, gaussian(1.0))


def pricing(rng: np.random.Generator) -> World:
    """Sell eight seats at one of four prices, before a departure that may come at any step."""
    seats, prices = 8, np.array([4.0, 6.0, 8.0, 10.0])
    sale = np.tile(expit((rng.uniform(4, 8) - prices) / 1.5), (seats + 1, 1))
    moves = 0.92 * _walk(np.zeros(sale.shape), sale)
    moves[..., 0] += 0.08
    fewer = np.eye(seats + 1, k=-1)[:, None, :]
    mdp = replace(MDP.from_arrays(moves, prices[:, None] * fewer), start=np.eye(seats + 1)[-1])
    return World(mdp, 1.0, np.tile(rng.dirichlet(np.full(4, 2.0)), (seats + 1, 1)), 200)


def dosing(rng: np.random.Generator) -> World:
    """Recovery pays 1 and death nothing. The best dose rises with severity; the habit is biased."""
    severity, dose = np.arange(12)[:, None], np.arange(5)
    ideal = 0.4 * severity + rng.normal(0, 0.5, severity.shape)
    better = 0.25 + 0.3 * np.exp(-((dose - ideal) ** 2) / 3)
    moves = _walk(0.8 - better, better)
    moves[[0, -1]] = np.eye(len(moves))[[0, -1], None]
    recovers = np.zeros(moves.shape)
    recovers[1, :, 0] = 1
    mdp = replace(MDP.from_arrays(moves, recovers), start=np.isin(severity[:, 0], [4, 5, 6, 7]) / 4)
    habit = softmax(-((dose - 0.4 * severity - rng.normal(0, 1)) ** 2) / 2, axis=1)
    return World(mdp, 1.0, habit, 200)


def heavy_tails(rng: np.random.Generator) -> World:
    """A small dense Garnet, with Student's t noise whose size differs from action to action."""
    mdp, sizes = garnet(10, 6, 8, rng), rng.lognormal(-0.7, 0.7, 6)

    def noise(rng: np.random.Generator, action: Integers, reward: Floats) -> Floats:
        return np.asarray(reward + sizes[action] * rng.standard_t(3, len(reward)))

    return World(mdp, 0.9, softmax(rng.normal(2 * optimal_q(mdp, 0.9), 1), axis=1), noise=noise)
