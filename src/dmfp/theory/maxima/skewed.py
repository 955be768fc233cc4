"""The maximum of independent variables of which three moments are known.

Each is taken as the cube of a normal variable, shifted and scaled. That is Wilson and Hilferty's
form of the gamma law, and a Dirichlet mean is a ratio of sums of gamma variables.
"""

import numpy as np
from scipy.special import ndtr

from dmfp.arrays import Floats
from dmfp.theory.maxima import Maximum, maximum

NODES = 80
REACH = 5.0  # of the underlying normal variable, in standard deviations
LARGEST_SKEW = 2.0  # an exponential's, which no Dirichlet mean of whole counts exceeds
MIN_SKEW = 1e-4  # below it, a variable counts as normal
BLOCK = 1 << 10  # variables handled at a time


def skewed_maximum(mean: Floats, sd: Floats, skew: Floats) -> Maximum:
    """The maximum of skewed variables [row, variable], to about 1e-3 of the largest sd.

    Every sd is positive, and each row has a finite mean; a mean of -inf takes no part.
    """
    skewed = ((np.abs(skew) > MIN_SKEW) & (mean > -np.inf)).any(axis=-1)
    result = Maximum(np.empty(len(mean)), np.empty(len(mean)), np.empty(mean.shape))
    for rows in filter(np.any, (skewed, ~skewed)):
        laws = mean[rows], sd[rows]
        part = _by_quadrature(*laws, skew[rows]) if rows is skewed else maximum(*laws)
        for whole, values in zip(result, part, strict=True):
            whole[rows] = values
    return result


def _by_quadrature(mean: Floats, sd: Floats, skew: Floats) -> Maximum:
    # X = origin + scale (1 + wZ)³, where the series for w inverts the skewness to within 1%.
    skew = np.clip(skew, -LARGEST_SKEW, LARGEST_SKEW)
    w = np.copysign(np.maximum(np.abs(skew), MIN_SKEW), skew) * (1 + 0.02 * skew**2) / 6
    scale = sd / (w * np.sqrt(9 + 36 * w**2 + 15 * w**4))
    level = mean.max(axis=-1)
    origin = mean - level[:, None] - scale * (1 + 3 * w**2)
    lowest, highest = (origin + scale * (1 + w * z) ** 3 for z in (-REACH, REACH))
    floor = lowest.max(axis=-1)
    can_win = highest >= floor[:, None]

    top, variance, chances = level.copy(), (can_win * sd**2).sum(axis=-1), can_win.astype(float)
    contested = np.flatnonzero(can_win.sum(axis=-1) > 1)
    length = highest.max(axis=-1) - floor
    narrowest = np.where(mean > -np.inf, sd, np.inf).min(axis=-1)
    size = max(1, BLOCK * len(contested) // max(1, can_win[contested].sum()))
    for first in range(0, len(contested), size):
        rows = contested[first : first + size]
        row, column = np.nonzero(can_win[rows])
        place = rows[row], column
        height, weight = _nodes(length[rows], narrowest[rows])
        cube = (height[:, row] + (floor[rows][row] - origin[place])) / scale[place]
        log_below = np.log(ndtr((np.cbrt(cube) - 1) / w[place]))
        rise, variance[rows], chances[place] = _integrals(log_below, row, height, weight)
        top[rows] += floor[rows] + rise
    return Maximum(top, variance, chances)


def _nodes(length: Floats, narrowest: Floats) -> tuple[Floats, Floats]:
    """Heights above the floor and their weights [node, row]; the floor itself comes first.

    A narrow variable can win only near the floor, so the nodes spread out geometrically from there.
    """
    bend = np.maximum(12 * narrowest, 0.002 * length)
    step = np.arcsinh(length / bend) / NODES
    growth = np.exp(np.append(0, np.arange(NODES) + 0.5)[:, None] * step)
    weight = (growth + 1 / growth) * (bend * step / 2)
    weight[0] = 0
    return (growth - 1 / growth) * (bend / 2), weight


def _integrals(
    log_below: Floats, row: Floats, height: Floats, weight: Floats
) -> tuple[Floats, Floats, Floats]:
    """The maximum's mean height and variance [row], and each variable's chance, from log CDFs."""
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    log_all_below = np.add.reduceat(log_below, starts, axis=-1)
    all_below = np.exp(log_all_below)
    above = (1 - all_below) * weight
    rise = above.sum(axis=0)
    # The last term is Euler and Maclaurin's, for the midpoint rule's end at the floor.
    square = 2 * (above * height).sum(axis=0) - above[1] * weight[1] / 12
    # An interval's probability goes to the variables in proportion to the rise of their log CDFs.
    rate = np.diff(all_below, axis=0) / np.maximum(np.diff(log_all_below, axis=0), 1e-300)
    wins = np.maximum((np.diff(log_below, axis=0) * rate[:, row]).sum(axis=0), 0)
    return rise, np.maximum(square - rise**2, 0), wins / np.add.reduceat(wins, starts)[row]
