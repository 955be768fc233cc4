"""Moments of the finite Dirichlet mean M = Σ P_j y_j (eq. 11), for each pair of a belief."""

from typing import NamedTuple

from dmfp.arrays import Floats
from dmfp.models.belief import Belief


class Cumulants(NamedTuple):
    mean: Floats  # [state, action]
    variance: Floats
    third: Floats


def dirichlet_mean(belief: Belief, values: Floats, discount: float = 1.0) -> Cumulants:
    """Of Σ P y, where y = the outcome's own reward + discount * `values` [next_state].

    With cₙ the central moments of y under P̄, the variance is c₂ / (α₀ + 1) and the third cumulant
    2 c₃ / ((α₀ + 1)(α₀ + 2)). The pair's mean reward ρ is left out.
    """
    mdp, total = belief.mean_mdp, belief.concentration
    onward = mdp.transitions.expect(discount * values[None])[0]
    return Cumulants(
        mdp.rewards - belief.reward_mean + onward,
        belief.return_moment(values, discount) / (total + 1),
        2 * belief.return_moment(values, discount, order=3) / ((total + 1) * (total + 2)),
    )
