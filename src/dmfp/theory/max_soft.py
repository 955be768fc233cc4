"""The soft maximum L = ε log Σ exp(X / ε) of independent variables X of any law.

With independent centred Gumbel variables G, max(X + εG) is distributed as L + εG. So it has L's
mean, L's variance plus π²ε²/6, and the mean Boltzmann probabilities as its chances.
"""

import numpy as np
from scipy.special import logsumexp, softmax

from dmfp.arrays import Floats, Integers
from dmfp.models.laws import RewardLaw
from dmfp.theory.max_any_law import TAIL, integrate_maximum

GUMBEL_VARIANCE = np.pi**2 / 6
GUMBEL_KNOTS = np.array([-3.6, -2.4, -1.2, 0, 2, 5, 10, 19, 36]) - np.euler_gamma
LAW_LEVELS = np.array([TAIL, 1e-7, 1e-3, 0.05, 0.5, 0.95, 1 - 1e-3, 1 - 1e-7, 1 - TAIL])
NODES, WEIGHTS = np.polynomial.legendre.leggauss(8)
SMALL_NOISE = 1e-3  # sd / ε, below which L's variance would drown in the Gumbel's
BLOCK = 2**8


def soft_maximum(
    mean: Floats, sd: Floats, law: RewardLaw, pairs: Integers, temperature: float
) -> tuple[Floats, Floats, Floats]:
    """The mean and variance [row] of L over [row, variable], and the gradient of that mean."""
    top, variance, chances = np.empty(len(mean)), np.empty(len(mean)), np.empty(mean.shape)
    hot = sd.max(axis=-1) <= SMALL_NOISE * temperature
    top[hot], variance[hot], chances[hot] = _expanded(mean[hot], sd[hot], temperature)
    if not hot.all():
        top[~hot], variance[~hot], chances[~hot] = _integrated(
            mean[~hot], sd[~hot], law, pairs[~hot], temperature
        )
    return top, variance, chances


def _expanded(mean: Floats, sd: Floats, temperature: float) -> tuple[Floats, Floats, Floats]:
    """To second order in the noise."""
    level = mean.max(axis=-1, keepdims=True)
    with np.errstate(over="ignore"):
        scaled = (mean - level) / temperature
    policy = softmax(scaled, axis=-1)
    noise = (sd / temperature) ** 2
    gain = (policy * (1 - policy) * noise).sum(axis=-1) / 2
    pull = (1 - 2 * policy) * noise / 2
    chances = policy * (1 + pull - (policy * pull).sum(axis=-1, keepdims=True))
    top = level[:, 0] + temperature * (logsumexp(scaled, axis=-1) + gain)
    return top, ((policy * sd) ** 2).sum(axis=-1), chances


def _integrated(
    mean: Floats, sd: Floats, law: RewardLaw, pairs: Integers, temperature: float
) -> tuple[Floats, Floats, Floats]:
    knots = law.quantile(LAW_LEVELS, pairs[..., None]) * sd[..., None]
    flat = sd.ravel(), knots.reshape(sd.size, -1), pairs.ravel()

    def cdf(distance: Floats, variables: Integers) -> Floats:
        below = np.empty(distance.shape)
        step = max(1, BLOCK // distance.shape[1])
        for start in range(0, len(variables), step):
            part = slice(start, start + step)
            own_sd, own_knots, own_pairs = (array[variables[part]] for array in flat)
            below[part] = _convolved(distance[part], own_sd, own_knots, law, own_pairs, temperature)
        return below

    ends = knots[..., [0, -1]] + temperature * GUMBEL_KNOTS[[0, -1]]
    top, variance, chances = integrate_maximum(mean, ends, cdf)
    return top, variance - GUMBEL_VARIANCE * temperature**2, chances


def _convolved(
    distance: Floats, sd: Floats, knots: Floats, law: RewardLaw, pairs: Integers, temperature: float
) -> Floats:
    """Pr(σZ + εG ≤ distance) [variable, node], over G on panels that follow both laws."""
    with np.errstate(over="ignore"):
        crossings = (distance[..., None] - knots[:, None]) / temperature
    crossings = np.clip(crossings, GUMBEL_KNOTS[0], GUMBEL_KNOTS[-1])
    # Below the last crossing every Z will do, and above the first none.
    low, high = crossings[..., -1:], crossings[..., :1]
    edges = np.sort(np.concatenate([crossings, np.clip(GUMBEL_KNOTS, low, high)], axis=-1))
    variable, node, panel = np.nonzero(np.diff(edges) > 0)
    left, right = edges[variable, node, panel, None], edges[variable, node, panel + 1, None]
    g = left + (right - left) * (NODES + 1) / 2
    z = (distance[variable, node, None] - temperature * g) / sd[variable, None]
    tail = np.exp(-g - np.euler_gamma)
    inside = (law.cdf(z, pairs[variable, None]) * tail * np.exp(-tail) * (right - left)) @ WEIGHTS
    below = np.exp(-np.exp(-low[..., 0] - np.euler_gamma))
    np.add.at(below, (variable, node), inside / 2)
    return np.asarray(below)
