"""A user's own formula for the expected maximum, with the gradient that the solvers need."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dmfp.arrays import Floats, as_floats
from dmfp.errors import InputError

OwnMaximum = Callable[[Floats, Floats], ArrayLike]

STEP = 1e-6  # of the finite differences, as a share of the row's spread


def own_maximum(function: OwnMaximum, mean: Floats, sd: Floats) -> tuple[Floats, Floats]:
    """`function(mean, sd)` on [row, variable], and its gradient in the means.

    The function sees only the variables that take part, two or more at a time and not all certain,
    with the largest mean at 0. So it need handle neither -inf nor a common level.
    """
    top = mean.max(axis=-1)
    chances = 1.0 * (mean == top[:, None])
    present = mean > -np.inf
    counts = present.sum(axis=-1) * sd.any(axis=-1)
    for count in np.unique(counts[counts > 1]):
        rows = counts == count
        cells = present & rows[:, None]
        gap, spread = mean[cells].reshape(-1, count) - top[rows, None], sd[cells].reshape(-1, count)
        gain = _called(function, gap, spread)
        step = STEP * (spread.max(axis=-1) - gap.min(axis=-1))[:, None]
        moved = [_called(function, gap + step * unit, spread) for unit in np.eye(count)]
        top[rows] += gain
        chances[cells] = np.maximum(np.transpose(moved) - gain[:, None], 0).ravel()
    if not chances.any(axis=-1).all():
        raise InputError("the maximum must rise when the means do, and this function does not")
    return top, chances / chances.sum(axis=-1, keepdims=True)


def _called(function: OwnMaximum, mean: Floats, sd: Floats) -> Floats:
    result = as_floats("the maximum's result", function(mean.copy(), sd.copy()))
    if result.shape != mean.shape[:1] or not np.isfinite(result).all():
        raise InputError(
            f"given means and sds of shape {mean.shape}, the maximum must return {len(mean)} "
            f"finite numbers, one for each row; it returned shape {result.shape}, with "
            f"{np.count_nonzero(~np.isfinite(result))} not finite"
        )
    return result
