"""The maximum of independent variables of which three moments are known.

Each is taken as the cube of a normal variable, shifted and scaled. That is Wilson and Hilferty's
form of the gamma law, and a Dirichlet mean is a ratio of sums of gamma variables.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from dmfp.arrays import Booleans, Floats, Integers

NODES = 80
QUICK_NODES = {0.7: 16, 1.2: 32}  # by the largest skew that they serve, to 1e-3 sd
REACH = 5.0  # of the underlying normal variable, in standard deviations
LARGEST_SKEW = 2.0  # an exponential's, which no Dirichlet mean of whole counts exceeds
MIN_SKEW = 1e-4  # a normal variable is given this much, since the cube needs some
BLOCK = 1 << 16  # variables times nodes, handled at a time


class SkewedMaximum(NamedTuple):
    """Three moments [row] of a maximum, and each variable's chance [row, variable] to be it."""

    mean: Floats
    variance: Floats
    chances: Floats
    third_cumulant: Floats


def skewed_maximum(mean: Floats, sd: Floats, skew: Floats, quick: bool = False) -> SkewedMaximum:
    """The maximum of skewed variables [row, variable], to about 1e-3 of the largest sd.

    Every sd is positive, and each row has a finite mean; a mean of -inf takes no part. `quick`
    gives rows of little skew fewer nodes, which leaves their chances right only to about 1e-2.
    """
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
    third = (can_win * skew * sd * sd * sd).sum(axis=-1)
    length = highest.max(axis=-1) - floor
    narrowest = np.where(mean > -np.inf, sd, np.inf).min(axis=-1)
    for rows, nodes in _batches(can_win, np.abs(skew), QUICK_NODES if quick else {}):
        row, column = np.nonzero(can_win[rows])
        place = rows[row], column
        height, weight = _nodes(length[rows], narrowest[rows], nodes)
        cube = (height[:, row] + (floor[rows][row] - origin[place])) / scale[place]
        log_below = np.log(ndtr((np.cbrt(cube) - 1) / w[place]))
        rise, variance[rows], chances[place], third[rows] = _integrals(
            log_below, row, height, weight
        )
        top[rows] += floor[rows] + rise
    return SkewedMaximum(top, variance, chances, third)


def _batches(
    can_win: Booleans, skew: Floats, fewer: dict[float, int]
) -> Iterator[tuple[Integers, int]]:
    """The rows that several variables can win, a few at a time, with the nodes that they need."""
    contenders = can_win.sum(axis=-1)
    tier = np.searchsorted(list(fewer), (skew * can_win).max(axis=-1))
    for number, nodes in enumerate([*fewer.values(), NODES]):
        rows = np.flatnonzero((contenders > 1) & (tier == number))
        size = max(1, BLOCK * len(rows) // max(1, nodes * contenders[rows].sum()))
        for first in range(0, len(rows), size):
            yield rows[first : first + size], nodes


def _nodes(length: Floats, narrowest: Floats, nodes: int) -> tuple[Floats, Floats]:
    """Heights above the floor and their weights [node, row]; the floor itself comes first.

    A narrow variable can win only near the floor, so the nodes spread out geometrically from there.
    """
    bend = np.maximum(12 * narrowest, 0.002 * length)
    step = np.arcsinh(length / bend) / nodes
    growth = np.exp(np.append(0, np.arange(nodes) + 0.5)[:, None] * step)
    weight = (growth + 1 / growth) * (bend * step / 2)
    weight[0] = 0
    return (growth - 1 / growth) * (bend / 2), weight


def _integrals(log_below: Floats, row: Floats, height: Floats, weight: Floats) -> SkewedMaximum:
    """The maximum's height above the floor, from the variables' log CDFs [node, variable]."""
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
    third = 3 * np.einsum("nr,nr,nr->r", above, height, height) - rise * (3 * square - 2 * rise**2)
    chances = wins / np.add.reduceat(wins, starts)[row]
    return SkewedMaximum(rise, np.maximum(square - rise**2, 0), chances, third)
