"""The advice that is handed over: chosen in the light of the checks, and scored honestly."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.advice import Advice, advise
from dmfp.logs.baseline import UNSUPPORTED, Baseline
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.logs.scoring import KEPT, real_share
from dmfp.logs.uncertainty.covariance import by_rows
from dmfp.logs.uncertainty.influence import Estimate, Start
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal
from dmfp.sampling.variates import generator

CONFIRMED = 1.645  # standard deviations by which a gain must show within episodes
# The luck in a gain is known only on average; this log's differs by about this share of it. Over
# many choices it averages out, as the rows' own errors do.
LUCK_ERROR = 0.7
ONE_ROW = "A change seems to gain, but without one exceptional row of the log it would lose."
UNCONFIRMED = (
    "The pooled rows favour a change, but outcomes differ between episodes or periods, and the "
    "gain does not show within them."
)


@dataclass(frozen=True, eq=False)
class Recommendation:
    baseline: Baseline
    start: Start
    caution: float
    seed: int = 0  # of the splits that score it; the advice does not depend on it

    @classmethod
    def of(
        cls, baseline: Baseline, start: Start, caution: float, seed: int = 0
    ) -> "Recommendation":
        key = (start.weights.tobytes(), start.estimated, caution, seed)
        if key not in baseline.recommendations:
            baseline.recommendations.clear()
            baseline.recommendations[key] = cls(baseline, start, caution, seed)
        recommendation: Recommendation = baseline.recommendations[key]
        return recommendation

    @cached_property
    def withheld(self) -> str:
        """Why a change that the pooled rows favour is not advised; empty if none is held back."""
        baseline, change = self.baseline, self._proposed.change
        if baseline.within and not change.any():
            change = self._advise(baseline.belief).change
        if not change.any():
            return ""
        gain, remark = baseline.gain(self._changed(baseline.belief, change), self.start)
        if remark == UNSUPPORTED:
            return remark
        if baseline.within:
            sure = gain.value > CONFIRMED * np.sqrt(baseline.covariance(gain).item())
            if not (sure and self._proposed.change.any()):
                return UNCONFIRMED
        return ONE_ROW if 0 < gain.value < gain.rows.max() else ""

    @cached_property
    def advice(self) -> Advice:
        if not self.withheld:
            return self._proposed
        live = self.baseline.belief.space.available
        return replace(
            self._proposed,
            **dict.fromkeys(("change", "gain", "gain_sd"), np.zeros(live.shape)),
            policy=logged_policy(self.baseline.belief)[0],
            prob_optimal=live * reciprocal(live.sum(axis=-1, keepdims=True)),
        )

    @cached_property
    def policy(self) -> PluginPolicy:
        if not self.advice.change.any():
            return self.baseline.logged
        return self._changed(self.baseline.belief, self.advice.change)

    @cached_property
    def gain(self) -> tuple[Estimate, str]:
        """Over the logged policy, less the luck of the rows that chose it."""
        baseline, start = self.baseline, self.start
        gain, remark = baseline.gain(self.policy, start)
        if self.policy is baseline.logged:
            return gain, self.withheld
        if gain.value <= 0:
            return gain, remark
        fair = baseline.fair_belief
        logged, sd = baseline.logged.under(fair), np.sqrt(baseline.covariance(gain).item())

        def luck_error(luck: float) -> float:
            return float(min(LUCK_ERROR * luck, sd))

        share = real_share(
            logged,
            # Fewer rows show the same leads less clearly, so they are asked for less.
            lambda part: self._changed(fair, self._advise(part, np.sqrt(KEPT)).change),
            start.mean,
            lambda share: float(np.hypot(sd, luck_error(gain.value * (1 - share))) / gain.value),
            generator(self.seed),
        )
        # The splits took the rows as independent. Where they are not, the noise is greater.
        plain = Estimate.of(self.policy.under(fair), start) - Estimate.of(logged, start)
        noise = max(sd**2 / (by_rows(fair.evidence, [plain]).item() or np.inf), 1)
        luck = gain.value * (1 - share / (share + noise * (1 - share)))
        return replace(gain, value=gain.value - luck, own=luck_error(luck)), remark

    @cached_property
    def _proposed(self) -> Advice:
        return self._advise(self.baseline.fair_belief)

    def _advise(self, belief: LogBelief, care: float = 1.0) -> Advice:
        objective = replace(self.baseline.logged.objective, policy=None)
        return advise(belief, objective, self.start.mean, care * self.caution)

    def _changed(self, belief: LogBelief, change: Floats) -> PluginPolicy:
        rest = np.maximum(1 - change.sum(axis=-1), 0)
        policy = change + rest[:, None] * logged_policy(belief)[0]
        return PluginPolicy(belief, replace(self.baseline.logged.objective, policy=policy), rest)
