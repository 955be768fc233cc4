"""Moments of the finite Dirichlet mean M = Σ P_j y_j (eq. 11), for each pair of a belief."""

from typing import NamedTuple

from dmfp.arrays import Floats
from dmfp.models.belief import Belief


class Cumulants(NamedTuple):
    """The first three cumulants of one quantity for each pair."""

    mean: Floats  # [state, action]
    variance: Floats
    third: Floats


def dirichlet_mean(belief: Belief, values: Floats, discount: float = 1.0) -> Cumulants:
    """The first three cumulants of Σ P y over each pair's Dirichlet row P.

    Here y is the outcome's own reward + discount * `values` [next_state]. The pair's mean reward ρ
    is left out.
    """
    mdp = belief.mean_mdp
    onward = mdp.transitions.expect(discount * values[None])[0]
    return Cumulants(
        mdp.rewards - belief.reward_mean + onward,
        belief.return_cumulant(values, discount, order=2),
        belief.return_cumulant(values, discount, order=3),
    )
