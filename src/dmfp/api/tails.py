"""Quantiles at chosen levels, and the mean of the lower tail that each of them cuts off."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from dmfp.arrays import Floats, as_floats, require
from dmfp.errors import InputError
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.tally import QUANTILE_VALUES, Moments

Levels = tuple[float, ...]

QUANTILES: Levels = (0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975)
TAIL_DRAWS = 50  # wanted beyond the outermost level, which is what 2,000 draws give at 0.025


def checked_levels(quantiles: Sequence[float] | float | None) -> Levels:
    if quantiles is None:
        return QUANTILES
    levels = np.atleast_1d(as_floats("quantiles", quantiles))
    if levels.ndim > 1 or not 0 < len(levels) == len(set(levels)):
        raise InputError("quantiles must be a list of different levels, such as [0.1, 0.5, 0.9]")
    require("quantiles", levels, (levels > 0) & (levels < 1), "above 0 and below 1")
    return tuple(levels.tolist())


def keeping_tails(experiment: Experiment, levels: Levels) -> Experiment:
    """Keep enough draws for the outermost level, as far as memory allows."""
    keeping = {name: each for name, each in experiment.statistics.items() if each.kept}
    room = QUANTILE_VALUES // sum(np.size(each.centre) for each in keeping.values())
    wanted = round(min(TAIL_DRAWS / min(*levels, 1 - max(levels)), room))
    more = {name: replace(each, kept=max(each.kept, wanted)) for name, each in keeping.items()}
    return replace(experiment, statistics={**experiment.statistics, **more})


def sampled_tails(name: str, sampled: Moments, levels: Levels) -> dict[str, Floats]:
    """`name`_quantile and `name`_tail_mean [level, ...], from the draws that were kept."""
    quantiles, means = sampled.tails(levels)
    return {f"{name}_quantile": quantiles, f"{name}_tail_mean": means}


def normal_tails(name: str, mean: Floats, variance: Floats, levels: Levels) -> dict[str, Floats]:
    """The same for a normal law, which is all that a mean and a variance can offer."""
    level = np.reshape(levels, (-1,) + (1,) * mean.ndim)
    z, sd = ndtri(level), np.sqrt(variance)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return {f"{name}_quantile": mean + sd * z, f"{name}_tail_mean": mean - sd * density / level}
