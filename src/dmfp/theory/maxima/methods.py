"""The maximum of independent variables mean + sd * Z: exactly, approximately, or by a bound."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.models.laws import RewardLaw
from dmfp.theory.maxima.any_law import any_law_maximum
from dmfp.theory.maxima.bounds import aven, bertsimas, jensen
from dmfp.theory.maxima.clark import clark
from dmfp.theory.maxima.extremes import gumbel, penultimate
from dmfp.theory.maxima.normal import normal_maximum
from dmfp.theory.maxima.own import OwnMaximum, own_maximum
from dmfp.theory.maxima.soft import soft_maximum

Formula = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]

APPROXIMATIONS: dict[str, Formula] = {"clark": clark, "gumbel": gumbel, "penultimate": penultimate}
BOUNDS: dict[str, Formula] = {"aven": aven, "bertsimas": bertsimas, "jensen": jensen}
MAXIMA = ("exact", *APPROXIMATIONS, *BOUNDS)

GAUSSIAN = RewardLaw()
CHUNK = 2**16  # variables handled at a time


class Maximum(NamedTuple):
    """The moments of a maximum of random variables, and each variable's chance to be it."""

    mean: Floats  # [...]
    variance: Floats  # [...]
    chances: Floats  # [..., variable]: the gradient of the mean; exactly, the chance to win


def maximum(
    mean: Floats,
    sd: Floats,
    method: str | OwnMaximum = "exact",
    *,
    law: RewardLaw = GAUSSIAN,
    temperature: float = 0.0,
) -> Maximum:
    """The moments of the maximum over the last axis, or of ε log Σ exp(X / ε) at a temperature ε.

    A mean of -inf takes no part; where all are, the maximum is -inf. Tied constants share their
    chance. The "exact" mean is right to 1e-7 of the largest sd. A function `method(mean, sd)`
    gives the mean alone, and the variance is then the exact one.
    """
    require_defined(method, law, temperature)
    mean, sd, pairs = np.broadcast_arrays(mean, sd, law.pairs)
    shape, count = mean.shape[:-1], mean.shape[-1]
    mean, sd, pairs = (array.reshape(-1, count) for array in (mean, sd, pairs))
    top, variance, chances = np.empty(len(mean)), np.empty(len(mean)), np.empty(mean.shape)
    step = max(1, CHUNK // count)
    for start in range(0, len(mean), step):
        rows = slice(start, start + step)
        # Short rows reduce several times faster with the last axis slowest in memory.
        centre, spread = np.array(mean[rows], float, order="F"), np.asfortranarray(sd[rows], float)
        spread = np.where(centre > -np.inf, spread, 0.0)
        level = centre.max(axis=-1)
        nobody = level == -np.inf
        centre[nobody] = 0
        if isinstance(method, str) and method != "exact":
            result = (APPROXIMATIONS | BOUNDS)[method](centre, spread)
        elif temperature:
            result = soft_maximum(centre, spread, law, pairs[rows], temperature)
        elif not law.gaussian:
            result = any_law_maximum(centre, spread, law, pairs[rows])
        else:
            result = (clark if count <= 2 else normal_maximum)(centre, spread)
        if callable(method):
            own = own_maximum(method, centre, spread)
            result = (own[0], result[1], own[1])
        top[rows] = np.where(nobody, -np.inf, result[0])
        variance[rows], chances[rows] = np.maximum(result[1], 0), result[2] * ~nobody[:, None]
    return Maximum(top.reshape(shape), variance.reshape(shape), chances.reshape(*shape, count))


def require_defined(method: object, law: RewardLaw, temperature: float) -> None:
    """Refuse a `method` that is unknown, or not defined for that reward law or temperature."""
    if method not in MAXIMA and not callable(method):
        raise InputError(f"there is no maximum {method!r}; choose from {', '.join(MAXIMA)}")
    if temperature and method != "exact":
        raise InputError(f"the maximum {method!r} does not define a temperature; use exact")
    if method in APPROXIMATIONS and not law.gaussian:
        raise InputError(
            f"the maximum {method!r} is for Gaussian rewards; "
            f"with another reward_law use exact, {', '.join(BOUNDS)}"
        )
