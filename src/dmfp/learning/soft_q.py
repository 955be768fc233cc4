"""Soft Q-learning: Robbins and Monro's method on the soft Bellman equation."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats, Integers, as_action_major
from dmfp.learning.q_functions import QFunction
from dmfp.learning.robbins_monro import StepSizes, robbins_monro
from dmfp.models.mdp import MDP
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
    """Simulate trajectories whose actions are taken at random, for `soft_q_learning`.

    Parameters
    ----------
    mdp
        The true model.
    rng
        The source of randomness.
    seeds
        The number of independent learners.
    walkers
        The number of trajectories that each learns from at once.
    reward_noise
        The sd of normal noise on each reward.

    Yields
    ------
    Batch
        The next step of every trajectory, without end.

    Examples
    --------
    >>> from dmfp.models.environments import river_swim
    >>> next(random_walks(river_swim(), np.random.default_rng(0), seeds=2, walkers=3)).state.shape
    (2, 3)
    """
    policy = mdp.space.uniform_policy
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
    schedule: StepSizes,
    stops: Iterable[int],
) -> Iterator[Floats]:
    """Yield Q [seed, state, action] after each count of updates in `stops`.

    An update is w += α (r + β V(s') - Q(s, a)) ∇Q(s, a), averaged over the batch, with V the
    `reducer`'s soft maximum. Li's slides (2019) print a minus there, which diverges.

    Parameters
    ----------
    function
        The form of Q: `Tabular`, `Linear` or `Network`.
    weights
        Its first weights, [seed, weight].
    experience
        The transitions of each update, such as `random_walks`.
    discount
        The discount β.
    reducer
        How Q gives V.
    schedule
        The step sizes α.
    stops
        Increasing counts of updates.

    Yields
    ------
    ndarray
        Q [seed, state, action] at each stop.

    Examples
    --------
    >>> from dmfp.learning.q_functions import Tabular
    >>> from dmfp.solvers.reducers import Soft
    >>> mdp = MDP.from_arrays([[[1.0]]], [[1.0]])
    >>> steps = random_walks(mdp, np.random.default_rng(0), seeds=1, walkers=1)
    >>> soft, schedule = Soft(mdp.space, 0.1), StepSizes(1, power=0)
    >>> next(soft_q_learning(Tabular(1, 1), np.zeros((1, 1)), steps, 0.5, soft, schedule, [2]))
    array([[[1.5]]])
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
