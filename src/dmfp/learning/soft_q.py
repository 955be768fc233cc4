"""Soft Q-learning: Robbins and Monro's method on the soft Bellman equation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats, Integers, as_action_major
from dmfp.learning.q_functions import QFunction
from dmfp.learning.robbins_monro import Schedule, robbins_monro
from dmfp.models.mdp import MDP
from dmfp.models.transitions import reciprocal
from dmfp.sampling.walks import simulated_walks
from dmfp.solvers.reducers import Reducer

EPISODE_STEPS = 2000


class Batch(NamedTuple):
    """The transitions of one update, each [seed, batch]."""

    state: Integers
    action: Integers
    reward: Floats
    next_state: Integers  # -1 where the episode ended


def random_walks(
    mdp: MDP, rng: np.random.Generator, seeds: int, walkers: int, reward_noise: float = 0.0
) -> Iterator[Batch]:
    """One step at a time of `walkers` trajectories a seed, with actions taken at random."""
    policy = mdp.space.available * reciprocal(mdp.space.available.sum(axis=-1, keepdims=True))
    while True:
        walks = simulated_walks(
            mdp, policy, rng, rows=EPISODE_STEPS, walks=seeds * walkers, reward_noise=reward_noise
        )
        columns = (
            np.stack([getattr(walk, name) for walk in walks], axis=-1).reshape(-1, seeds, walkers)
            for name in Batch._fields
        )
        yield from map(Batch, *columns)


def soft_q_learning(
    function: QFunction,
    weights: Floats,
    experience: Iterator[Batch],
    discount: float,
    reducer: Reducer,
    schedule: Schedule,
    stops: Iterable[int],
) -> Iterator[Floats]:
    """Yield Q [seed, state, action] after each count of updates in `stops`.

    An update is w += α (r + β V(s') - Q(s, a)) ∇Q(s, a), averaged over the batch, with V the
    `reducer`'s soft maximum. The slides print a minus there, which diverges.
    """
    seed = np.arange(len(weights))[:, None]

    def residual_gradient(weights: Floats) -> Floats:
        batch, q = next(experience), function.values(weights)
        values = np.hstack([reducer.values(as_action_major(q)), np.zeros((len(q), 1))])
        taken = np.ravel_multi_index((seed, batch.state, batch.action), q.shape)
        surprise = batch.reward + discount * values[seed, batch.next_state] - q.take(taken)
        by_pair = np.bincount(taken.ravel(), surprise.ravel(), q.size).reshape(q.shape)
        return function.gradient(weights, by_pair / -taken.shape[1])

    return map(function.values, robbins_monro(residual_gradient, weights, schedule, stops))
