"""Bayes' rule for a belief given as arrays: new transitions join its counts and rewards."""

from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw
from dmfp.models.outcomes import Outcomes
from dmfp.models.transitions import reciprocal

POOLED_ROWS = 4  # the weight of all pairs' reward noise in the estimate of one pair's
CELLS = 32  # of the quadrature, between two of a law's knots
REACH = np.linspace(-8, 8, 257)  # the same across the likelihood, in its standard deviations


@dataclass(frozen=True)
class Observations:
    """One entry for each row that was observed, by position in the belief."""

    pair: Integers
    next_state: Integers  # the number of states for an ending
    count: Floats
    reward: Floats


def updated(belief: Belief, rows: Observations, reward_noise: Floats | None) -> Belief:
    """The posterior, if rewards are seen through Gaussian noise of sd `reward_noise` [pair]."""
    counts, outcome, informs = _with_counts(belief, rows)
    pair, weight = rows.pair, rows.count * informs
    residual = rows.reward - counts.reward[outcome] - belief.reward_mean.ravel()[pair]
    visits = np.bincount(pair, weight, belief.prior.size)
    gap = np.bincount(pair, weight * residual, len(visits)) * reciprocal(visits)
    mean, sd = belief.reward_mean.flatten(), belief.reward_sd.flatten()
    learns = (visits > 0) & (sd > 0)
    if learns.any():
        if reward_noise is None:
            scatter = np.bincount(pair, weight * (residual - gap[pair]) ** 2, len(visits))
            noise = _estimated_noise(visits[learns], scatter[learns], gap[learns], sd[learns])
        else:
            noise = reward_noise[learns]
        seen, width = gap[learns] / sd[learns], noise / np.sqrt(visits[learns]) / sd[learns]
        shift, shrink = _posterior(belief.reward_law, np.flatnonzero(learns), seen, width)
        mean[learns] += sd[learns] * shift
        sd[learns] *= shrink
    shape = belief.space.shape
    counts = Outcomes.create(shape, counts.pair, counts.next_state, counts.weight, counts.reward)
    return replace(
        belief, counts=counts, reward_mean=mean.reshape(shape), reward_sd=sd.reshape(shape)
    )


def _with_counts(belief: Belief, rows: Observations) -> tuple[Outcomes, Integers, Floats]:
    """The counts with new outcomes at the end, each row's outcome, and whether it informs ρ.

    Where a pair lists a next state twice, a row joins the outcome that pays most like it. Where a
    pair's outcomes pay differently and the prior allows no others, a new one pays what was seen.
    """
    old, width = belief.counts, belief.space.shape[0] + 1
    key, listed = rows.pair * width + rows.next_state, old.pair * width + old.next_state
    excess = rows.reward - belief.reward_mean.ravel()[rows.pair]
    order = np.argsort(listed, kind="stable")
    first, stop = (listed[order].searchsorted(key, side) for side in ("left", "right"))
    outcome, nearest = np.zeros(len(key), int), np.full(len(key), np.inf)
    for rank in range((stop - first).max(initial=0)):
        candidate = order[np.minimum(first + rank, stop - 1)]
        distance = np.abs(excess - old.reward[candidate])
        outcome = np.where(distance < nearest, candidate, outcome)
        nearest = np.minimum(distance, nearest)
    new = first == stop
    keys, place = np.unique(key[new], return_inverse=True)
    outcome[new] = len(old) + place
    pair, next_state = np.divmod(keys, width)
    own_reward = ((old.total(old.reward != 0) > 0) & (belief.prior == 0)).ravel()
    paid = np.bincount(place, (rows.count * excess)[new]) / np.bincount(place, rows.count[new])
    weight = np.bincount(outcome, rows.count, len(old) + len(keys))
    weight[: len(old)] += old.weight
    counts = Outcomes(
        old.shape,
        np.append(old.pair, pair),
        np.append(old.next_state, next_state),
        weight,
        np.append(old.reward, paid * own_reward[pair]),
    )
    return counts, outcome, ~(new & own_reward[rows.pair])


def _estimated_noise(visits: Floats, scatter: Floats, gap: Floats, sd: Floats) -> Floats:
    """Each pair's noise, from the scatter of its rewards, shrunk toward that of all pairs.

    The pooled value gets one more row, as noisy as the rewards lie from what was believed, so that
    a few rows, which show no scatter, never make the belief certain.
    """
    surprise = np.maximum(gap**2, sd**2).mean()
    pooled = (scatter.sum() + surprise) / ((visits - 1).sum() + 1)
    return np.sqrt((scatter + POOLED_ROWS * pooled) / (visits - 1 + POOLED_ROWS))


def _posterior(
    law: RewardLaw, pairs: Integers, seen: Floats, width: Floats
) -> tuple[Floats, Floats]:
    """The mean and sd of the standardised reward Z, after seeing Z plus noise of sd `width`."""
    if law.gaussian:
        return seen / (1 + width**2), width / np.sqrt(1 + width**2)
    knots = law.knots[pairs if law.pairs.ndim else np.zeros_like(pairs)]
    seen, width = seen[:, None], np.maximum(width, 1e-9)[:, None]
    # Beyond the end of a law, the posterior hugs that end, more tightly the further off it is.
    inside = np.clip(seen, knots[:, :1], knots[:, -1:])
    near = inside + REACH * width / (1 + np.abs(seen - inside) / width)
    across = np.linspace(knots[:, :-1], knots[:, 1:], CELLS + 1, axis=-1).reshape(len(pairs), -1)
    edges = np.sort(np.hstack([across, near]).clip(knots[:, :1], knots[:, -1:]))
    middle = (edges[:, 1:] + edges[:, :-1]) / 2
    with np.errstate(divide="ignore"):
        prior = np.log(np.maximum(np.diff(law.cdf(edges, pairs[:, None])), 0))
    logs = prior - ((middle - seen) / width) ** 2 / 2
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    mean = np.average(middle, axis=-1, weights=weights)
    return mean, np.sqrt(np.average((middle - mean[:, None]) ** 2, axis=-1, weights=weights))
