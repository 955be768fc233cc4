"""Reward noise that makes the intervals of a logged belief honest at few visits, and its limits."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal


def widened(belief: Belief, values: Floats, discount: float) -> Belief:
    """Bring each pair's variance to (SS + τ²/n) / (n² - n + 1), at the plug-in `values` [state].

    SS sums the squared deviations of r + βV(s') over the pair's n rows, and τ² pools them over all
    pairs. A cut-off row counts for the reward only. A belief with no log is returned as it is.
    """
    if belief.evidence is None:
        return belief
    live, rows, moves = belief.space.live, belief.evidence.visits, belief.concentration
    between = belief.return_moment(values, discount)
    of_moves, of_rewards = between * moves, belief.evidence.reward_scatter
    repeats = np.maximum(moves - 1, 0)[live].sum()
    if repeats:
        pooled = (of_moves + of_rewards)[live].sum() / repeats
    else:  # no pair was tried twice, so only the spread between pairs gives a scale
        pooled = belief.counts.returns(values, discount) + belief.counts.of_pair(belief.reward_mean)
        pooled = pooled.var()
    wanted = (of_moves + pooled * reciprocal(moves)) / (moves**2 - moves + 1)
    wanted += of_rewards / (rows**2 - rows + 1)
    noise = np.maximum(wanted - between / (moves + 1), 0)
    return replace(belief, reward_sd=np.sqrt(noise) * live)


def value_range(
    belief: Belief, discount: float, horizon: int | None, temperature: float
) -> tuple[float, float]:
    """The least and greatest return that the logged rewards allow; unbounded without a log.

    An episode collects rewards that go on, and at most one that ends. The return is monotone in
    its length, so the extremes are the shortest and the longest.
    """
    if belief.evidence is None or horizon == 0:
        return -np.inf, np.inf
    entropy = temperature * np.log(belief.space.shape[1])
    going_on, ending = belief.evidence.reward_range + np.array([0, entropy])
    steps = np.inf if horizon is None else horizon

    def collected(steps: float) -> Floats:
        weight = steps if discount == 1 else (1 - discount**steps) / (1 - discount)
        return np.asarray(going_on * np.where(going_on == 0, 0, weight))

    returns = [ending, collected(steps - 1) + discount ** (steps - 1) * ending]
    if horizon is not None or discount < 1:
        returns.append(collected(steps))
    least, greatest = np.transpose(returns)
    if np.isnan(least).all():  # it never ends, which the solver reports
        return -np.inf, np.inf
    return float(np.nanmin(least)), float(np.nanmax(greatest))
