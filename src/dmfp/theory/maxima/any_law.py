"""The maximum of independent variables of any law, from their distribution functions alone.

F = Π F_a is interpolated on panels, which are split until that is accurate. As F is monotone and
the nodes include each panel's ends, no narrow variable is missed, and densities may be infinite.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev, legendre

from dmfp.arrays import Floats, Integers
from dmfp.errors import ConvergenceError
from dmfp.models.laws import RewardLaw

TOLERANCE = 3e-9  # of F's last Chebyshev coefficients
FIRST_EDGES = np.array([0, 1 / 8, 1 / 4, 1 / 2, 1])
MAX_SPLITS = 80
MAX_PANELS = 500  # for each variable
BLOCK = 2**16  # numbers in a working array

DEGREE = 24
NODES = chebyshev.chebpts2(DEGREE + 1)
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, DEGREE))
WEIGHTS = chebyshev.chebval(1, chebyshev.chebint(TO_SERIES, lbnd=-1))
_GAUSS_NODES, _GAUSS_WEIGHTS = legendre.leggauss(DEGREE)
STIELTJES = (  # f @ STIELTJES @ g is ∫ f dg, exactly for the interpolants
    chebyshev.chebval(_GAUSS_NODES, TO_SERIES) * _GAUSS_WEIGHTS
) @ chebyshev.chebval(_GAUSS_NODES, chebyshev.chebder(TO_SERIES)).T

# From distances to the mean [variable, node], and each variable's place in the flattened rows.
Distribution = Callable[[Floats, Integers], Floats]


def any_law_maximum(
    mean: Floats, sd: Floats, law: RewardLaw, pairs: Integers
) -> tuple[Floats, Floats, Floats]:
    """The mean and variance [row] of the maximum of [row, variable], and the chances to win."""
    flat_sd, flat_pairs = sd.ravel(), pairs.ravel()

    def cdf(distance: Floats, variables: Integers) -> Floats:
        return law.cdf(distance / flat_sd[variables, None], flat_pairs[variables, None])

    ends_and_median = law.knots[:, :: law.knots.shape[1] // 2]
    return integrate_maximum(mean, ends_and_median[pairs] * sd[..., None], cdf)


def integrate_maximum(
    mean: Floats, knots: Floats, cdf: Distribution
) -> tuple[Floats, Floats, Floats]:
    """The moments of a maximum of variables that lie between mean + their outermost `knots`.

    `knots` [row, variable, knot] are also where `cdf` may have a kink. A constant has knots of 0.
    """
    rows, count = mean.shape
    level = np.take_along_axis(mean, (mean + knots[..., 0]).argmax(axis=-1)[:, None], axis=-1)
    gap = mean - level  # exact for close means, however narrow the variables
    places = gap[..., None] + knots
    floor, ceiling = places[..., 0].max(axis=-1, keepdims=True), places[..., -1]
    random = (ceiling > floor) & (knots[..., -1] > knots[..., 0])
    edges = floor + (ceiling.max(axis=-1, keepdims=True) - floor) * FIRST_EDGES
    row, index = np.nonzero(np.diff(edges) > 0)
    left, right = edges[row, index], edges[row, index + 1]

    moments, chances = np.zeros((rows, 2)), np.zeros((rows, count))
    step = max(1, BLOCK // (count * len(NODES)))
    for splits in range(MAX_SPLITS + 1):
        cuts = np.full(len(row), np.nan)
        for start in range(0, len(row), step):
            part = slice(start, start + step)
            own, low, high = row[part], left[part, None], right[part, None]
            x = low + (high - low) * (NODES + 1) / 2
            panel, variable = np.nonzero(random[own] & (ceiling[own] > low))
            each = np.ones((len(own), count, len(NODES)))
            distance = x[panel] - gap[own[panel], variable, None]
            each[panel, variable] = cdf(distance, own[panel] * count + variable)
            below = each.prod(axis=1)
            rough = np.abs(below @ TO_SERIES[-3:].T).max(axis=-1) > TOLERANCE
            rough &= (high - low > 1e-13 * np.abs(high))[:, 0] & (splits < MAX_SPLITS)
            cuts[part][rough] = _cut(low[rough], high[rough], places[own[rough]])
            own, x, below, each = own[~rough], x[~rough], below[~rough], each[~rough]
            np.add.at(moments, own, _partial_moments(x, below))
            np.add.at(chances, own, (below[:, -1:] - below[:, :1]) * _shares(each))
        split = ~np.isnan(cuts)
        if not split.any():
            break
        row = np.tile(row[split], 2)
        left, right = np.append(left[split], cuts[split]), np.append(cuts[split], right[split])
        if np.bincount(row).max() > MAX_PANELS * count:
            raise ConvergenceError("the cdf of reward_law is too rough to integrate; use sampling")

    # What is left sits at the floor: the constants there, if any, win it.
    rest = 1 - chances.sum(axis=-1, keepdims=True)
    lowest = places[..., 0] == floor
    constants = lowest & ~random
    holders = np.where(constants.any(axis=-1, keepdims=True), constants, lowest)
    chances += np.maximum(rest, 0) * holders / holders.sum(axis=-1, keepdims=True)
    first, second = (moments + rest * floor ** np.array([1, 2])).T
    return level[:, 0] + first, second - first**2, chances


def _cut(low: Floats, high: Floats, places: Floats) -> Floats:
    """The knot well inside each panel that is nearest its middle, or else the middle."""
    middle = (low + high) / 2
    offsets = places.reshape(len(places), int(np.prod(places.shape[1:]))) - middle
    nearest = np.take_along_axis(offsets, np.abs(offsets).argmin(axis=-1)[:, None], axis=-1)
    return np.asarray(middle + np.where(np.abs(nearest) < 0.45 * (high - low), nearest, 0))[:, 0]


def _partial_moments(x: Floats, below: Floats) -> Floats:
    """∫ x dF and ∫ x² dF [panel, 2], by parts."""
    mass, begin = below[:, -1] - below[:, 0], x[:, 0]
    above = (below[:, -1:] - below) * WEIGHTS * (x[:, -1:] - x[:, :1]) / 2
    first, second = above.sum(axis=-1), 2 * (above * x).sum(axis=-1)
    return np.stack([mass * begin + first, mass * begin**2 + second], axis=-1)


def _shares(each: Floats) -> Floats:
    """The shares of a panel, ∫ Π_{b≠a} F_b dF_a, from F_a [panel, variable, node]."""
    each = np.maximum(each, 1e-100)  # so that a variable at its lower end still divides out
    others = each.prod(axis=1, keepdims=True) / each
    wins = np.maximum(np.vecdot(others @ STIELTJES, each - each[..., :1]), 0)
    return np.asarray(wins / np.maximum(wins.sum(axis=-1, keepdims=True), np.finfo(float).tiny))
