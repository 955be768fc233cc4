"""The soft maximum L = ε log Σ exp(X / ε) of independent variables X of any law.

With independent centred Gumbel variables G, max(X + εG) is distributed as L + εG. So it has L's
mean, L's variance plus π²ε²/6, and the mean Boltzmann probabilities as its chances.
"""

from functools import cache

import numpy as np
from scipy.special import logsumexp, ndtr, softmax

from dmfp.arrays import Floats, Integers
from dmfp.models.laws import RewardLaw
from dmfp.theory.maxima.any_law import integrate_maximum

GUMBEL_VARIANCE = np.pi**2 / 6
GUMBEL_KNOTS = np.array([-3.6, -2.4, -1.2, 0, 2, 5, 10, 19, 36]) - np.euler_gamma
NODES, WEIGHTS = np.polynomial.legendre.leggauss(8)
SMALL_NOISE = 1e-3  # sd / ε, below which L's variance would drown in the Gumbel's
RATIOS = np.array([0.5, 1, 1.8])  # sd / ε, up to which each rule for a normal Z serves
BLOCK = 2**5  # variables at a time


def soft_maximum(
    mean: Floats, sd: Floats, law: RewardLaw, pairs: Integers, temperature: float
) -> tuple[Floats, Floats, Floats]:
    """The mean and variance [row] of the soft maximum of [row, variable], and the gradient."""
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
    knots = law.knots[pairs] * sd[..., None]
    flat_sd, flat_knots, flat_pairs = sd.ravel(), knots.reshape(sd.size, -1), pairs.ravel()

    def cdf(distance: Floats, variables: Integers) -> Floats:
        below = np.empty(distance.shape)
        for start in range(0, len(variables), BLOCK):
            part = slice(start, start + BLOCK)
            own = variables[part]
            below[part] = (
                _with_normal(distance[part], flat_sd[own], temperature)
                if law.gaussian
                else _with_law(
                    distance[part], flat_sd[own], flat_knots[own], law, flat_pairs[own], temperature
                )
            )
        return below

    ends = knots[..., [0, -1]] + temperature * GUMBEL_KNOTS[[0, -1]]
    top, variance, chances = integrate_maximum(mean, ends, cdf)
    return top, variance - GUMBEL_VARIANCE * temperature**2, chances


def _with_normal(distance: Floats, sd: Floats, temperature: float) -> Floats:
    """Pr(σZ + εG ≤ distance) [variable, node] for a normal Z, by a fixed rule over Z or G."""
    below = np.empty(distance.shape)
    kinds = np.searchsorted(temperature * RATIOS, sd)
    for kind in np.unique(kinds).tolist():
        chosen = kinds == kind
        x, spread = distance[chosen, :, None], sd[chosen, None, None]
        if kind < len(RATIOS):
            z, weights = _normal_rule(kind)
            rate = np.exp(np.minimum(-x / temperature - np.euler_gamma, 100))
            below[chosen] = np.exp(rate * -np.exp(z * (spread / temperature))) @ weights
        else:
            g, weights = _gumbel_rule()
            below[chosen] = ndtr(x / spread - g * (temperature / spread)) @ weights
    return below


@cache
def _normal_rule(kind: int) -> tuple[Floats, Floats]:
    """Evenly spaced nodes, close enough for a Gumbel of 1 / RATIOS[kind] the width."""
    step = min(0.8, 0.42 / RATIOS[kind])
    z = step * np.arange(-(6.8 // step), 6.8 // step + 1)
    return z, softmax(-(z**2) / 2)


@cache
def _gumbel_rule(size: int = 16) -> tuple[Floats, Floats]:
    """Gauss's rule for the centred Gumbel law, from its orthogonal polynomials on a fine grid."""
    g = np.arange(-5, 150, 0.1)
    basis = [np.sqrt(softmax(-g - np.exp(-g)))]
    for _ in range(size - 1):
        basis.append(np.linalg.qr(np.stack([*basis, g * basis[-1]], axis=1))[0][:, -1])
    nodes, vectors = np.linalg.eigh((np.array(basis) * g) @ np.transpose(basis))
    return nodes - np.euler_gamma, vectors[0] ** 2


def _with_law(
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
