"""The maximum of independent variables of any law, from their distribution functions alone.

F = Π F_a is interpolated on panels, which are halved until that is accurate. As F is monotone and
the nodes include each panel's ends, no narrow variable is missed, and densities may be infinite.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from dmfp.arrays import Floats, Integers
from dmfp.models.laws import RewardLaw

TAIL = 1e-14
TOLERANCE = 1e-9
MOST_HALVINGS = 60
BLOCK = 2**16  # numbers in a working array

DEGREE = 24
NODES = chebyshev.chebpts2(DEGREE + 1)
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, DEGREE))
WEIGHTS = chebyshev.chebval(1, chebyshev.chebint(TO_SERIES, lbnd=-1))
SLOPES = chebyshev.chebval(NODES, chebyshev.chebder(TO_SERIES))  # values @ SLOPES: the derivative

# From distances to the mean [variable, node], and each variable's place in the flattened rows.
Distribution = Callable[[Floats, Integers], Floats]


def any_law_maximum(
    mean: Floats, sd: Floats, law: RewardLaw, pairs: Integers
) -> tuple[Floats, Floats, Floats]:
    """The mean and variance [row] of the maximum of [row, variable], and the chances to win."""
    flat_sd, flat_pairs = sd.ravel(), pairs.ravel()

    def cdf(distance: Floats, variables: Integers) -> Floats:
        return law.cdf(distance / flat_sd[variables, None], flat_pairs[variables, None])

    knots = law.quantile(np.array([TAIL, 0.5, 1 - TAIL]), pairs[..., None]) * sd[..., None]
    return integrate_maximum(mean, knots, cdf)


def integrate_maximum(
    mean: Floats, knots: Floats, cdf: Distribution, tolerance: float = TOLERANCE
) -> tuple[Floats, Floats, Floats]:
    """The same for variables that lie between mean + the first and the last of their `knots`.

    `knots` [row, variable, knot] are also where `cdf` may have a kink. A constant has knots of 0.
    """
    rows, count = mean.shape
    level = np.take_along_axis(mean, (mean + knots[..., 0]).argmax(axis=-1)[:, None], axis=-1)
    gap = mean - level  # exact for close means, however narrow the variables
    floor = (gap + knots[..., 0]).max(axis=-1, keepdims=True)
    ceiling = gap + knots[..., -1]
    random = (ceiling > floor) & (knots[..., -1] > knots[..., 0])
    edges = np.sort(np.maximum(gap[..., None] + knots, floor[..., None]).reshape(rows, -1))
    row, index = np.nonzero(np.diff(edges) > 0)
    left, right = edges[row, index], edges[row, index + 1]

    first, second, chances = np.zeros(rows), np.zeros(rows), np.zeros((rows, count))
    step = max(1, BLOCK // (count * len(NODES)))
    for halvings in range(MOST_HALVINGS + 1):
        rough = np.zeros(len(row), bool)
        for start in range(0, len(row), step):
            part = slice(start, start + step)
            own, low, high = row[part], left[part, None], right[part, None]
            x = low + (high - low) * (NODES + 1) / 2
            panel, variable = np.nonzero(random[own] & (ceiling[own] > low))
            each = np.ones((len(own), count, len(NODES)))
            distance = x[panel] - gap[own[panel], variable, None]
            each[panel, variable] = cdf(distance, own[panel] * count + variable)
            below = each.prod(axis=1)
            error = np.abs(below @ TO_SERIES[-3:].T).max(axis=-1)
            divisible = (high - low > 1e-13 * np.abs(high))[:, 0] & (halvings < MOST_HALVINGS)
            rough[part] = (error > tolerance) & divisible
            done = ~rough[part]
            own, x, below, each = own[done], x[done], below[done], each[done]
            # Each panel's part of E X and E X², by parts.
            mass, begin = below[:, -1] - below[:, 0], x[:, 0]
            above = (below[:, -1:] - below) * WEIGHTS * (x[:, -1:] - x[:, :1]) / 2
            np.add.at(first, own, mass * begin + above.sum(axis=-1))
            np.add.at(second, own, mass * begin**2 + 2 * (above * x).sum(axis=-1))
            np.add.at(chances, own, mass[:, None] * _shares(each))
        if not rough.any():
            break
        middle = (left[rough] + right[rough]) / 2
        row = np.tile(row[rough], 2)
        left, right = np.append(left[rough], middle), np.append(middle, right[rough])

    # What is left sits at the floor: the constants there, if any, win it.
    rest = 1 - chances.sum(axis=-1, keepdims=True)
    lowest = gap + knots[..., 0] == floor
    constants = lowest & ~random
    holders = np.where(constants.any(axis=-1, keepdims=True), constants, lowest)
    chances += np.maximum(rest, 0) * holders / holders.sum(axis=-1, keepdims=True)
    first, second = first + (rest * floor)[:, 0], second + (rest * floor**2)[:, 0]
    return level[:, 0] + first, second - first**2, chances


def _shares(each: Floats) -> Floats:
    """How the variables divide a panel: as ∫ Π_{b≠a} F_b dF_a, from F_a [panel, variable, node]."""
    tiny = np.finfo(float).tiny
    each = np.maximum(each, 1e-100)  # so that a variable at its lower end still divides out
    others = each.prod(axis=1, keepdims=True) / each
    wins = np.maximum((others * ((each - each[..., :1]) @ SLOPES)) @ WEIGHTS, 0)
    return np.asarray(wins / np.maximum(wins.sum(axis=-1, keepdims=True), tiny))
