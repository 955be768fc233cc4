"""Extreme-value approximations to the maximum of n normal variables [row, variable] (eq. 52).

For equal variables the mean is μ + σ c, where c depends on n alone. Unequal ones are combined as
Gumbel variables of one scale s = a * mean(σ) would be: s log mean exp((μ + σ c) / s). That is meant
for variables that differ little. A lone variable is returned as it is.
"""

import numpy as np
from scipy.special import gamma, ndtri

from dmfp.arrays import Floats, Integers
from dmfp.theory.maxima.bounds import jensen


def gumbel_constants(count: Integers | int) -> tuple[Floats, Floats, Floats]:
    """The scale a, mean b + γa and variance of the type I law, for 2 or more standard normals."""
    root = np.sqrt(2 * np.log(count))
    location = root - np.log(4 * np.pi * np.log(count)) / (2 * root)
    return 1 / root, location + np.euler_gamma / root, (np.pi / root) ** 2 / 6


def penultimate_constants(count: Integers | int) -> tuple[Floats, Floats, Floats]:
    """The scale, mean and variance of the type III law, matched at a probability of 1/e."""
    below = np.exp(-1 / count)
    location = ndtri(below)
    scale = below * np.sqrt(2 * np.pi) * np.exp(location**2 / 2) / count
    shape = scale * location - 1 + 1 / count
    first, second = gamma(1 - shape), gamma(1 - 2 * shape)
    return scale, location + scale * (first - 1) / shape, (scale / shape) ** 2 * (second - first**2)


def gumbel(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and gradient of the maximum of [row, variable], by the type I law."""
    count = (mean > -np.inf).sum(axis=-1)
    return _combined(mean, sd, count, *gumbel_constants(np.maximum(count, 2)))


def penultimate(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, variance and gradient of the maximum of [row, variable], by the type III law."""
    count = (mean > -np.inf).sum(axis=-1)
    return _combined(mean, sd, count, *penultimate_constants(np.maximum(count, 2)))


def _combined(
    mean: Floats, sd: Floats, count: Integers, scale: Floats, gain: Floats, variance: Floats
) -> tuple[Floats, Floats, Floats]:
    rivals = count > 1
    raised = mean + sd * (gain * rivals)[:, None]
    top, _, chances = jensen(raised, sd)
    width = scale * sd.sum(axis=-1) / count
    soft = width > 0
    with np.errstate(over="ignore"):
        weights = np.exp((raised[soft] - top[soft, None]) / width[soft, None])
    chances[soft] = weights / weights.sum(axis=-1, keepdims=True)
    top[soft] += width[soft] * np.log(weights.sum(axis=-1) / count[soft])
    return top, np.where(rivals, variance, 1) * (chances * sd**2).sum(axis=-1), chances
