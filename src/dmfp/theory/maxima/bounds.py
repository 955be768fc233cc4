"""Bounds on the expected maximum of variables [row, variable] of any law (section 5.1).

Each returns the bound, a variance and the bound's gradient. A bound says nothing of the variance,
so that of the winner stands in for it. A mean of -inf takes no part, and must have an sd of 0.
"""

import numpy as np

from dmfp.arrays import Floats

BISECTIONS = 60


def jensen(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower bound max μ, which is the plug-in."""
    top = mean.max(axis=-1)
    tied = mean == top[:, None]
    return _with_variance(top, tied / tied.sum(axis=-1, keepdims=True), sd)


def aven(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The upper bound max μ + √((n - 1)/n Σσ²) of Aven (1985)."""
    count = (mean > -np.inf).sum(axis=-1)
    top, variance, chances = jensen(mean, sd)
    return top + np.sqrt((1 - 1 / count) * (sd**2).sum(axis=-1)), variance, chances


def bertsimas(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The least upper bound over all dependence, of Bertsimas, Natarajan and Teo (2006).

    It is the minimum over z of z + ½ Σ [μ - z + √((μ - z)² + σ²)], where the slopes in μ sum to 1.
    """
    top, _, chances = jensen(mean, sd)
    rivals = ((mean > -np.inf).sum(axis=-1) > 1) & sd.any(axis=-1)
    if rivals.any():
        gap, spread = mean[rivals] - top[rivals, None], sd[rivals]
        high = np.hypot.reduce(spread, axis=-1, keepdims=True)
        low = np.partition(gap, -2, axis=-1)[:, -2, None] - high
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            below = _excess(gap - middle, spread)[1].sum(axis=-1, keepdims=True) > 1
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        excess, least = _excess(gap - high, spread)
        # A constant's slope jumps at the minimum, and takes what the others leave.
        jump = np.maximum(_excess(gap - low, spread)[1] - least, 0)
        share = jump / np.maximum(jump.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
        chances[rivals] = least + share * (1 - least.sum(axis=-1, keepdims=True))
        top[rivals] += high[:, 0] + excess.sum(axis=-1)
    return _with_variance(top, chances, sd)


def _excess(gap: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """½ [gap + √(gap² + σ²)] without cancellation, and its slope."""
    radius = np.maximum(np.hypot(gap, sd), np.finfo(float).tiny)
    excess = np.maximum(gap, 0) + sd / (radius + np.abs(gap)) * sd / 2
    return excess, excess / radius


def _with_variance(bound: Floats, chances: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    return bound, (chances * sd**2).sum(axis=-1), chances
