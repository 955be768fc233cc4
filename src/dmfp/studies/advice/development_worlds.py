"""More worlds on which the advice was developed: habits of every quality, costs, and gambles."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, softmax

from dmfp.arrays import Floats, Integers
from dmfp.models.environments import garnet, grid, replacement_chain
from dmfp.models.mdp import MDP
from dmfp.studies.advice.world import World, gaussian, mostly, optimal_q

STATES, ACTIONS, BRANCHING, DISCOUNT = 30, 4, 4, 0.95
NOISE_SD = 3 / np.sqrt(12)  # three times the spread of a Garnet's mean rewards
GAMBLE_CHANCE = 0.04


def _garnet(rng: np.random.Generator) -> tuple[MDP, Floats]:
    mdp = garnet(STATES, ACTIONS, BRANCHING, rng)
    return mdp, optimal_q(mdp, DISCOUNT)


def _noisy(mdp: MDP, habit: Floats) -> World:
    return World(mdp, DISCOUNT, habit, noise=gaussian(NOISE_SD))


def expert(rng: np.random.Generator) -> World:
    """A nearly optimal habit, which acts at random 5% of the time."""
    mdp, q = _garnet(rng)
    return _noisy(mdp, mostly(rng.normal(q, 0.05).argmax(axis=1), ACTIONS, 0.05))


def mistaken(rng: np.random.Generator) -> World:
    """Optimal in most states, but in three of ten the usual action is any other."""
    mdp, q = _garnet(rng)
    slip = (rng.random(STATES) < 0.3) * rng.integers(1, ACTIONS, size=STATES)
    return _noisy(mdp, mostly((q.argmax(axis=1) + slip) % ACTIONS, ACTIONS, 0.2))


def uninformed(rng: np.random.Generator) -> World:
    """How often an action is taken says nothing of its worth."""
    return _noisy(_garnet(rng)[0], rng.dirichlet(np.ones(ACTIONS), STATES))


def wrong(rng: np.random.Generator) -> World:
    """The worse an action, the more it is taken."""
    mdp, q = _garnet(rng)
    return _noisy(mdp, softmax(-3 * q, axis=1))


def gambles(rng: np.random.Generator) -> World:
    """Under a fair habit, one rare action has a jackpot and another a rare ruin, at equal means."""
    mdp, q = _garnet(rng)
    stakes = np.array([0.0, 0.0, 8.0, -8.0])

    def noise(rng: np.random.Generator, action: Integers, reward: Floats) -> Floats:
        luck = (rng.random(len(reward)) < GAMBLE_CHANCE) - GAMBLE_CHANCE
        return np.asarray(rng.normal(reward, 0.3) + stakes[action] * luck)

    return World(mdp, DISCOUNT, softmax(5 * q - 2.0 * (stakes != 0), axis=1), noise=noise)


def indifferent(rng: np.random.Generator) -> World:
    """No action matters, so any change is needless and any gain claimed is false."""
    one = garnet(STATES, 1, BRANCHING, rng)
    moves = one.transitions.probabilities()[0].repeat(ACTIONS, axis=1)
    mdp = MDP.from_arrays(moves, one.rewards.repeat(ACTIONS, axis=1))
    return _noisy(mdp, rng.dirichlet(np.ones(ACTIONS), STATES))


def slippery_grid(rng: np.random.Generator) -> World:
    """A walk past holes to a goal, by a habit that sees the optimal values through noise."""
    mdp = grid(6)
    seen = rng.normal(optimal_q(mdp, DISCOUNT), 0.03)
    return World(mdp, DISCOUNT, softmax(20 * seen, axis=1))


def replacement() -> World:
    """One long run of a machine with noisy running costs, which is replaced at scattered ages."""
    mdp = replacement_chain(running_cost=0.1)
    replaces = 0.02 + 0.3 * expit((np.arange(30) - 20) / 4)
    habit = np.column_stack([1 - replaces, replaces])
    return World(replace(mdp, start=np.eye(30)[0]), 0.98, habit, None, gaussian(1.0))
