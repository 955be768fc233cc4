"""Learn from the whole log how large real leads are, and shrink each estimated lead to match.

    Q̂(s, a) = level(s) + scale(s) [slope · log frequency(a | s) + effect(a) + u(s, a)] + error

The slope says how skilled the habit is, an effect how good an action is everywhere, and
u ~ N(0, τ²) is the rest. Levels have flat priors. The slope and effects are integrated out exactly.
The sizes of u and of the effects are weighed on a grid, and against the null hypothesis that no
action matters anywhere. The priors were tuned on the development worlds of the advice study.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.logs.advice.estimates import Estimates
from dmfp.logs.advice.regression import Regression

SLOPE_MEAN, SLOPE_SD = 0.15, 0.2
TAUS = np.geomspace(0.02, 3.2, 10)
LOG_TAU_CENTRE, LOG_TAU_SCALE, LOG_TAU_DOF = -0.8, 0.6, 4  # Student's t
DISPERSION_DOF = 200  # of a factor on all variances at once, whose sd is then 10%
EFFECT_SDS = np.array([0.02, 0.1, 0.4])
NULL_ODDS = 0.25  # before the log is seen
# An action that is good nearly everywhere can be ruinous in one state. So the rest of the log
# may lift a pair by only so many sds above its own rows (Efron and Morris's limited translation).
MAX_LIFT = 1.0
ADDED_COUNT = 0.5  # to each frequency
MAX_EFFECTS = 64  # only the commonest actions get one


@dataclass(frozen=True)
class Sizes:
    """How large real leads are in one log, in units of each state's scale."""

    tau: float
    effect_sd: float
    prob_null: float  # that no action matters anywhere


@dataclass(frozen=True, eq=False)
class Leads:
    """The normal posterior of Q [state, action], up to a constant in each state.

    Its error has a part for each pair, one for each state's level, and one that all states share.
    """

    estimate: Floats  # from the pair's own rows
    mean: Floats
    trust: Floats  # the weight of a pair's own estimate in its mean
    own_variance: Floats
    borrowed: Floats  # the rest of the weight, times the state's scale
    regression: Regression
    covariance: Floats  # [feature, feature]: of the slope and the effects

    def local_variance(self, shift: Floats) -> Floats:
        """The variance of each state's Σ shift · Q, without the shared part."""
        own = np.einsum("sa,sa,sa->s", shift, shift, self.own_variance)
        level = np.einsum("sa,sa->s", shift, self.borrowed)
        return np.asarray(own + level**2 * self.regression.level_variance[:, 0])

    def loadings(self, shift: Floats) -> Floats:
        """How each state's Σ shift · Q moves with the slope and the effects: [state, feature]."""
        return self.regression.projected(shift * self.borrowed)

    def shared_covariance(self, loadings: Floats) -> Floats:
        """The covariance of each Q with a sum that has these `loadings` [feature]."""
        return self.borrowed * self.regression.predicted(self.covariance @ loadings)

    def marginal_variance(self) -> Floats:
        """Of each Q, without the level's part, which moves a state's actions together."""
        sizes, axes = np.linalg.eigh(self.covariance)
        shared = sum(self.regression.predicted(axis) ** 2 for axis in (axes * abs(sizes) ** 0.5).T)
        return np.asarray(self.own_variance + self.borrowed**2 * shared)


@dataclass(frozen=True, eq=False)
class LeadModel:
    visits: Floats  # [state, action]

    def sizes(self, estimates: Estimates) -> Sizes:
        """Average τ and the effects' sd over their posterior, on a log scale."""
        if not estimates.deviation.any():
            return Sizes(TAUS[0], EFFECT_SDS[0], 1.0)
        observed = self._observed(estimates)
        regressions = (self._regression(estimates, tau) for tau in TAUS)
        fits = [(each.gram(), *each.fit(observed)) for each in regressions]
        gram, score, squares, log_det = (np.array(a)[:, None] for a in zip(*fits, strict=True))
        covariance, log_narrowing = self._posterior(gram, EFFECT_SDS[:, None])
        squares = squares - np.einsum("tef,tefg,teg->te", score, covariance, score)
        deviance = self._misfit(squares) + log_det + log_narrowing  # [τ, effect sd]
        _, total, constant = self._regression(estimates, 0).fit(
            estimates.deviation / estimates.scale
        )
        null = self._misfit(total) + constant

        t = (np.log(TAUS) - LOG_TAU_CENTRE) / LOG_TAU_SCALE
        prior = (1 + t**2 / LOG_TAU_DOF) ** (-(LOG_TAU_DOF + 1) / 2)
        prior = prior[:, None] / prior.sum() / len(EFFECT_SDS)
        weights = prior * np.exp((deviance.min() - deviance) / 2)
        log_odds = np.log(NULL_ODDS / weights.sum()) + (deviance.min() - null) / 2
        weights /= weights.sum()
        return Sizes(
            float(np.exp(weights.sum(axis=1) @ np.log(TAUS))),
            float(np.exp(weights.sum(axis=0) @ np.log(EFFECT_SDS))),
            float(np.exp(-np.logaddexp(0, -log_odds))),
        )

    def leads(self, estimates: Estimates, sizes: Sizes) -> Leads:
        """The posterior, given that actions matter."""
        regression = self._regression(estimates, sizes.tau)
        covariance, _ = self._posterior(regression.gram(), sizes.effect_sd)
        residual = regression.centred(self._observed(estimates))
        score = regression.projected(regression.weight * residual).sum(axis=0)
        residual -= regression.predicted(covariance @ score)
        trust = sizes.tau**2 * regression.weight
        borrowed = estimates.scale * ((self.visits > 0) - trust)
        lift = np.minimum(-borrowed * residual, MAX_LIFT * np.sqrt(estimates.variance))
        own, variance = estimates.deviation, trust * estimates.variance
        return Leads(own, own + lift, trust, variance, borrowed, regression, covariance)

    def _misfit(self, squares: Floats | float) -> Floats:
        """A weighted sum of squares as -2 log likelihood, where the variances may all be off.

        Over thousands of thin pairs, an error of 5% in them would outweigh any real lead.
        """
        differences = np.count_nonzero(self.visits) - np.count_nonzero(self.visits.any(axis=-1))
        return np.asarray((DISPERSION_DOF + differences) * np.log1p(squares / DISPERSION_DOF))

    @cached_property
    def _log_frequency(self) -> Floats:
        return np.log(self.visits + ADDED_COUNT)

    @cached_property
    def _common(self) -> Integers:
        totals = self.visits.sum(axis=0)
        cut = np.sort(totals)[-MAX_EFFECTS - 1] if len(totals) > MAX_EFFECTS else 0
        return np.flatnonzero(totals > cut)

    def _observed(self, estimates: Estimates) -> Floats:
        """The estimates in units of the scale, less what the slope's prior mean explains."""
        return estimates.deviation / estimates.scale - SLOPE_MEAN * self._log_frequency

    def _regression(self, estimates: Estimates, tau: float) -> Regression:
        weight = (self.visits > 0) / (estimates.variance / estimates.scale**2 + tau**2)
        return Regression(self._log_frequency, self._common, weight)

    def _posterior(self, gram: Floats, effect_sd: Floats | float) -> tuple[Floats, Floats]:
        """The coefficients' covariance, and the log of the prior's determinant over its own."""
        sds = np.where(np.arange(gram.shape[-1]) == 0, SLOPE_SD, effect_sd)
        outer = sds[..., None] * sds[..., None, :]
        precision = gram * outer + np.eye(gram.shape[-1])
        return np.linalg.inv(precision) * outer, np.linalg.slogdet(precision)[1]
