"""Beliefs to study: the paper's isotropic one, and those learned from a known MDP."""

from dataclasses import replace
from typing import Any

import numpy as np

from dmfp.arrays import Integers
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP


def isotropic_belief(
    states: int,
    actions: int,
    rng: np.random.Generator,
    *,
    alpha: float = 1.0,
    mean_range: tuple[float, float] = (0.0, 1.0),
    reward_sd: float = 1.0,
    reward_law: Any = None,
) -> Belief:
    """The belief of the paper's Figure 1: a scalar α, and uniformly drawn means of the rewards."""
    reward_mean = rng.uniform(*mean_range, size=(states, actions))
    return Belief.from_arrays(alpha, reward_mean, reward_sd, reward_law=reward_law)


def visit_outcomes(mdp: MDP, visits: int | Integers, rng: np.random.Generator) -> Integers:
    """How often each of `mdp.outcomes` occurs in `visits` tries of each pair."""
    outcomes = mdp.outcomes
    rank = np.arange(len(outcomes)) - outcomes.offsets[outcomes.pair]
    table = np.zeros((mdp.rewards.size, rank.max() + 1))
    # The multinomial gives rounding residue to the last column, so each row is filled from there.
    table[outcomes.pair, -1 - rank] = outcomes.weight
    tries = np.broadcast_to(visits, mdp.space.shape).ravel()
    return rng.multinomial(tries, table)[outcomes.pair, -1 - rank]


def learned_belief(
    mdp: MDP,
    visits: int,
    rng: np.random.Generator,
    *,
    reward_noise: float = 1.0,
    prior: float = 0.0,
) -> Belief:
    """The posterior after `visits` tries of every pair, with `prior` α on every next state.

    Rewards are seen through Gaussian noise of known standard deviation `reward_noise`.
    """
    space, outcomes = mdp.space, mdp.outcomes
    seen = visit_outcomes(mdp, visits, rng)
    counts = replace(
        outcomes, weight=seen.astype(float), reward=outcomes.reward - outcomes.of_pair(mdp.rewards)
    ).select(seen > 0)
    sd = space.live * reward_noise / np.sqrt(visits)
    mean = mdp.rewards + sd * rng.standard_normal(space.shape)
    return Belief(space, counts, space.live * prior, mean, sd)
