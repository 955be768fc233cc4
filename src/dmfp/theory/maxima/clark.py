"""Clark's moments of the maximum of normal variables: exact for two, folded pairwise for more."""

import numpy as np
from scipy.special import ndtr

from dmfp.arrays import Floats


def clark(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean and variance of the maximum over the last axis, and each variable's chance to win.

    The variables are independent. A mean of -inf takes no part.
    """
    mean, sd = np.broadcast_arrays(mean, sd)
    top, variance = mean[..., 0], sd[..., 0] ** 2
    chances = np.ones_like(mean, float)
    survives = np.ones_like(mean, float)
    for index in range(1, mean.shape[-1]):
        rival, rival_variance = mean[..., index], sd[..., index] ** 2
        theta = np.sqrt(variance + rival_variance)
        with np.errstate(all="ignore"):
            z = np.clip((top - rival) / theta, -40, 40)
        z = np.where(np.isnan(z), 0, z)
        wins, loses, density = ndtr(z), ndtr(-z), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        top = np.maximum(top, rival) + theta * (density - np.abs(z) * np.minimum(wins, loses))
        mixing = z**2 * wins * loses + z * density * (loses - wins) - density**2
        variance = np.maximum(variance * wins + rival_variance * loses + theta**2 * mixing, 0)
        chances[..., index], survives[..., index - 1] = loses, wins
    chances *= np.cumprod(survives[..., ::-1], axis=-1)[..., ::-1]
    return np.array(top), variance, chances
