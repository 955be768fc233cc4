"""One state's choice among uncertain actions, and the noise that the state then passes on.

Holding V_s fixed splits Q_sa into g V_s, which returns to s, and the rest, X_a. Then
V_s = max_a X_a / (1 - g_a) exactly, and no action's noise echoes through the state's own choice.
The closure and the cavity method both use this. docs/closure.md derives the terms.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import zeta

from dmfp.arrays import Booleans, Floats
from dmfp.models.laws import RewardLaw
from dmfp.models.transitions import reciprocal
from dmfp.theory.maxima import GAUSSIAN, maximum
from dmfp.theory.maxima.skewed import SkewedMaximum, skewed_maximum
from dmfp.theory.maxima.soft import GUMBEL_VARIANCE

NEVER_LEAVES = 1e-10  # an action with 1 - g below this only postpones the choice
ROUNDING = 1e-13  # an sd below this share of the values stands for none
GUMBEL_THIRD_CUMULANT = 2 * float(zeta(3))


class ActionMoments(NamedTuple):
    """The moments of what each action adds to its state's value. Each is [state, action]."""

    advantage: Floats  # ȳ - m_s, where y = r + β m(s')
    own_variance: Floats  # u, the variance of the pair's own noise ξ
    third_cumulant: Floats  # κ, less any that the mean reward's law has
    return_probability: Floats  # g, the discounted chance of coming back to the state
    reaction: Floats  # c, the covariance of ξ with the noise in g
    downstream_variance: Floats  # of the action less the policy's average, due to other states


class Maximisation(NamedTuple):
    """What a choice of the best action depends on, besides the actions' moments."""

    live: Booleans  # [state, action]
    reward_sd: Floats  # [state, action]
    reward_law: RewardLaw
    discount: float
    largest_value: float  # in magnitude; it sets the rounding
    temperature: float = 0.0
    quick: bool = False  # as in `skewed_maximum`


class Choice(NamedTuple):
    """How each state turns its actions' moments into a policy, and the noise that it passes on."""

    policy: Floats  # [state, action]: π, the slope of V_s in Q_sa
    residual: Floats  # [state]: of the equation for the mean of V
    noise: Floats  # [state]: d, the variance of ζ
    passed: Floats  # [state]: the part of d that the state's own parameters can cause
    curvature: Floats  # [state, action]: how fast the chance to win moves with the action's lead
    third_cumulant: Floats  # [state]: of the maximum, per visit; 0 under a fixed policy


def followed(pair: ActionMoments, visits: Floats, policy: Floats, counts: Floats | None) -> Choice:
    """The choice of a fixed `policy`, Dirichlet over its `counts` if any. `visits` is diag G."""
    residual = (policy * (pair.advantage + policy * visits[:, None] * pair.reaction)).sum(axis=-1)
    noise = (policy**2 * pair.own_variance).sum(axis=-1)
    if counts is not None:
        weight = policy / (counts.sum(axis=-1, keepdims=True) + 1)
        lead = pair.advantage - (policy * pair.advantage).sum(axis=-1, keepdims=True)
        noise += (
            weight * (lead**2 + (1 - policy) * pair.own_variance + pair.downstream_variance)
        ).sum(axis=-1)
        residual += visits * (weight * lead * pair.return_probability).sum(axis=-1)
    return Choice(policy, residual, noise, noise, np.zeros(policy.shape), np.zeros(len(policy)))


def chosen(pair: ActionMoments, unshared: Floats, rules: Maximisation) -> Choice:
    """The choice of the best action.

    `unshared` [state, action] is the variance that other states give to one action alone.
    """
    leaving = 1 - pair.return_probability
    open_ = rules.live & (leaving > NEVER_LEAVES * (rules.discount == 1))
    unit: Floats | float = 1.0
    if rules.temperature:
        leaving, unit = _softened(pair, unshared, leaving, open_, rules.temperature)
    repeats = reciprocal(leaving * open_)
    mean, downstream = repeats * pair.advantage, repeats**2 * unshared
    variance = repeats**2 * pair.own_variance + downstream
    sd = np.maximum(np.sqrt(variance), max(ROUNDING * rules.largest_value, 1e-100))
    scale = repeats / sd
    skew = pair.third_cumulant * scale * scale * scale
    # A terminal state has no action; its first action stands in, with no weight in the policy.
    stand_in = ~open_.any(axis=-1, keepdims=True) & (np.arange(mean.shape[1]) == 0)
    best = _best(np.where(open_ | stand_in, mean, -np.inf), sd, skew, scale, rules)

    slope = best.chances * repeats
    per_visit, policy = reciprocal(slope.sum(axis=-1)), normalised(slope)
    own = np.maximum(best.variance - (best.chances**2 * downstream).sum(axis=-1), 0)
    uncertain = (variance > 0).any(axis=-1)
    noise = own * per_visit**2 * uncertain
    # By Poincaré's inequality, the state's own parameters account for at most π·u.
    passed = np.minimum(noise, (policy * pair.own_variance).sum(axis=-1))
    # By Stein's lemma, the gain over the average action is the curvature times the spread.
    gain = np.maximum(best.mean - (best.chances * mean).sum(axis=-1), 0)
    spread = (best.chances * (1 - best.chances) * sd**2).sum(axis=-1)
    curvature = (
        best.chances * (per_visit * gain / (spread + 1e-6 * best.variance + 1e-250))[:, None]
    )
    # Only the winner's noise is repeated, so the reaction gives no action a chance to win.
    reaction = (policy * repeats * pair.reaction).sum(axis=-1)
    residual = best.mean * per_visit + reaction * unit
    third = best.third_cumulant * uncertain * per_visit**3
    return Choice(policy, residual, noise, passed, curvature, third)


def _softened(
    pair: ActionMoments, unshared: Floats, leaving: Floats, open_: Booleans, temperature: float
) -> tuple[Floats, Floats]:
    """1 - g at a temperature, over its mean under the Boltzmann policy; and the mean's inverse.

    A hot state draws its action anew at each return, so all actions share that mean. A cold one
    repeats the winner. Between those exact limits, the noise's share of the spread interpolates.
    """
    advantage = np.where(open_, pair.advantage, -1e300)
    variance = pair.own_variance + unshared
    width = np.sqrt(variance.max(axis=-1, keepdims=True) / GUMBEL_VARIANCE + temperature**2)
    with np.errstate(over="ignore"):
        policy = normalised(np.exp((advantage - advantage.max(axis=-1, keepdims=True)) / width))
    average = np.maximum((policy * leaving).sum(axis=-1, keepdims=True), NEVER_LEAVES)
    cold = 1 - (temperature / width) ** 2
    return 1 + cold * (leaving / average - 1), 1 / average[:, 0]


def _best(
    mean: Floats, sd: Floats, skew: Floats, scale: Floats, rules: Maximisation
) -> SkewedMaximum:
    """The maximum by three moments, corrected to the exact one for the rewards' law and the heat.

    `scale` turns a mean reward's sd into a share of `sd`.
    """
    law, temperature = rules.reward_law, rules.temperature
    if law.gaussian and not temperature:
        return skewed_maximum(mean, sd, skew, rules.quick)
    # The soft maximum has the mean of the hard one with Gumbel noise added to each variable.
    wide = np.hypot(sd, np.sqrt(GUMBEL_VARIANCE) * temperature)
    noisy, gumbel_skew = (sd / wide) ** 3, GUMBEL_THIRD_CUMULANT * (temperature / wide) ** 3

    def fitted(skew: Floats | float) -> SkewedMaximum:
        return skewed_maximum(mean, wide, skew * noisy + gumbel_skew, rules.quick)

    law_skew: Floats | float = 0.0
    if not law.gaussian:
        law_skew = np.nan_to_num(law.distribution.stats("s"), posinf=0, neginf=0)
    share = rules.reward_sd * scale
    top, variance, chances, third = fitted(skew + law_skew * share**3)
    # What three moments miss of a law begins with the fourth cumulant.
    weight = (chances * share**4).sum(axis=-1) * (not law.gaussian)
    corrections = [(weight, law, law_skew)] * (not law.gaussian)
    corrections += [(1 - weight, GAUSSIAN, 0.0)] * bool(temperature)
    for part, its_law, its_skew in corrections:
        exact, rough = maximum(mean, sd, law=its_law, temperature=temperature), fitted(its_skew)
        top = top + part * (exact.mean - rough.mean)
        variance = variance + part * (exact.variance - rough.variance)
        chances = chances + part[:, None] * (exact.chances - rough.chances)
    chances = normalised(np.maximum(chances, 0))
    # Taking the Gumbel's cumulant off again leaves only rounding where the heat dominates.
    third = (third - GUMBEL_THIRD_CUMULANT * temperature**3) * (chances * noisy).sum(axis=-1)
    return SkewedMaximum(top, variance, chances, third)


def normalised(weights: Floats) -> Floats:
    """Shares of the sum over the last axis, and 0 where that is 0."""
    return weights * reciprocal(weights.sum(axis=-1, keepdims=True))
