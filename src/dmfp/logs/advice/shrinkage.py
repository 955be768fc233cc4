"""Learn from the whole log how large real leads are, and shrink each estimated lead to match.

    Q̂(s, a) = level(s) + scale(s) [slope · log frequency(a | s) + effect(a) + u(s, a)] + error

The slope says how skilled the habit is, an effect how good an action is everywhere, and
u ~ N(0, τ²) is the rest. Levels have flat priors. The slope and effects are integrated out exactly,
and the sizes of u and of the effects are weighed on a grid, against the hypothesis that no action
matters anywhere.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.estimates import Estimates
from dmfp.models.transitions import reciprocal

SLOPE_MEAN, SLOPE_SD = 0.15, 0.2
TAUS = np.geomspace(0.1, 3.2, 6)
LOG_TAU_MEAN, LOG_TAU_SD = -1.0, 1.0
EFFECT_SDS = np.array([0.02, 0.15, 0.6])
NULL_ODDS = 0.3  # prior odds that no action matters
ADDED_COUNT = 0.5
MAX_EFFECTS = 64  # only the commonest actions get one


@dataclass(frozen=True)
class Sizes:
    tau: float
    effect_sd: float
    prob_null: float  # the posterior chance that no action matters


@dataclass(frozen=True, eq=False)
class Leads:
    """The posterior of Q in each state, up to a constant. Arrays are [state, action]."""

    mean: Floats
    own_variance: Floats  # independent between pairs
    level_loading: Floats  # on one standard normal for each state
    shared_loading: Floats  # [state, action, factor]: on standard normals that all states share
    trust: Floats  # the weight of a pair's own estimate in its mean

    def variances(self, shift: Floats) -> tuple[Floats, Floats]:
        """For Σ shift · Q: each state's independent variance, and its loadings [state, factor]."""
        own = np.einsum("sa,sa,sa->s", shift, shift, self.own_variance)
        level = np.einsum("sa,sa->s", shift, self.level_loading)
        return own + level**2, (shift[:, None, :] @ self.shared_loading)[:, 0]


@dataclass(frozen=True, eq=False)
class LeadModel:
    visits: Floats  # [state, action]
    live: Booleans

    @cached_property
    def features(self) -> Floats:
        """[state, action, feature]: the log frequency, then an indicator for each common action."""
        totals = self.visits.sum(axis=0)
        common = totals > np.append(np.zeros(MAX_EFFECTS + 1), np.sort(totals))[-MAX_EFFECTS - 1]
        features = np.zeros((*self.visits.shape, 1 + common.sum()))
        features[..., 0] = np.log(self.visits + ADDED_COUNT)
        features[:, common, 1:] = np.eye(common.sum())
        return features

    def sizes(self, estimates: Estimates) -> Sizes:
        """Average τ and the effects' sd over their posterior, on a log scale."""
        observed, variance = self._standardised(estimates)
        fits = [self._regression(observed, variance + tau**2) for tau in TAUS]
        gram, log_weight = (np.array(part) for part in zip(*fits, strict=True))
        precision, score = self._normal_equations(gram[:, None], EFFECT_SDS[:, None])
        explained = (score * np.linalg.solve(precision, score[..., None])[..., 0]).sum(axis=-1)
        deviance = (gram[:, -1, -1] - log_weight)[:, None] - explained
        deviance += np.linalg.slogdet(precision)[1]

        gram, log_weight = self._regression(estimates.deviation / estimates.scale, variance)
        prior = np.exp(-0.5 * ((np.log(TAUS) - LOG_TAU_MEAN) / LOG_TAU_SD) ** 2)[:, None]
        weights = prior / prior.sum() / len(EFFECT_SDS) * np.exp((deviance.min() - deviance) / 2)
        log_odds = (
            np.log(NULL_ODDS / weights.sum()) + (deviance.min() - gram[-1, -1] + log_weight) / 2
        )
        weights /= weights.sum()
        return Sizes(
            float(np.exp(weights.sum(axis=1) @ np.log(TAUS))),
            float(np.exp(weights.sum(axis=0) @ np.log(EFFECT_SDS))),
            float(np.exp(-np.logaddexp(0, -log_odds))),
        )

    def leads(self, estimates: Estimates, sizes: Sizes) -> Leads:
        """The posterior, given that actions matter."""
        observed, variance = self._standardised(estimates)
        weight = self.live / (variance + sizes.tau**2)
        centred = self._centred(observed, weight)
        precision, score = self._normal_equations(_gram(centred, weight), sizes.effect_sd)
        root = (
            self._prior_sds(sizes.effect_sd)[:, None]
            * np.linalg.inv(np.linalg.cholesky(precision)).T
        )
        coefficients = root @ (score @ (root / self._prior_sds(sizes.effect_sd)[:, None]))

        trust, scale = sizes.tau**2 * weight, estimates.scale
        doubt = scale * (self.live - trust)
        residual = centred[..., -1] - centred[..., :-1] @ coefficients
        return Leads(
            mean=estimates.deviation - doubt * residual,
            own_variance=trust * estimates.variance,
            level_loading=doubt * np.sqrt(reciprocal(weight.sum(axis=-1, keepdims=True))),
            shared_loading=doubt[..., None] * (centred[..., :-1] @ root),
            trust=trust,
        )

    def _standardised(self, estimates: Estimates) -> tuple[Floats, Floats]:
        """Estimates less the slope's prior mean, and their variances, in units of the scale."""
        observed = estimates.deviation / estimates.scale - SLOPE_MEAN * self.features[..., 0]
        return observed, estimates.variance / estimates.scale**2

    def _centred(self, observed: Floats, weight: Floats) -> Floats:
        """The features and then `observed`, each less its weighted mean in the state."""
        columns = np.concatenate([self.features, observed[..., None]], axis=-1)
        columns -= (weight * reciprocal(weight.sum(axis=-1, keepdims=True)))[:, None, :] @ columns
        return columns

    def _regression(self, observed: Floats, variance: Floats) -> tuple[Floats, float]:
        """The weighted Gram matrix, and the log determinant of the contrasts' precision."""
        weight = self.live / variance
        totals = weight.sum(axis=-1)
        log_weight = np.log(weight[self.live]).sum() - np.log(totals[totals > 0]).sum()
        return _gram(self._centred(observed, weight), weight), float(log_weight)

    def _prior_sds(self, effect_sd: Floats | float) -> Floats:
        return np.where(np.arange(self.features.shape[-1]) == 0, SLOPE_SD, effect_sd)

    def _normal_equations(self, gram: Floats, effect_sd: Floats | float) -> tuple[Floats, Floats]:
        """For the coefficients in units of their prior sds."""
        sds = self._prior_sds(effect_sd)
        precision = gram[..., :-1, :-1] * sds[..., None] * sds[..., None, :]
        return precision + np.eye(sds.shape[-1]), gram[..., -1, :-1] * sds


def _gram(columns: Floats, weight: Floats) -> Floats:
    flat = columns.reshape(weight.size, -1)
    return np.asarray(flat.T @ (flat * weight.reshape(-1, 1)))
