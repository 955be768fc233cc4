"""The logged policy, the checks of its log, and the corrections that they call for."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import DataWarning
from dmfp.logs.belief import LogBelief
from dmfp.logs.checks.findings import Check, figure, residual_checks, return_check
from dmfp.logs.uncertainty.covariance import by_rows, covariance
from dmfp.logs.uncertainty.influence import Estimate, Start
from dmfp.logs.uncertainty.observed import ObservedReturns
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.logs.uncertainty.within import WithinGroups, typical_errors
from dmfp.solvers.objective import Objective

MAX_UNJUDGED = 0.5  # of a policy's changes, beyond which the log cannot support the comparison
UNSUPPORTED = (
    "The log cannot support this comparison: outcomes differ between episodes or periods, and the "
    "actions hardly vary within them."
)


@dataclass(frozen=True, eq=False)
class Baseline:
    """Every other policy is valued as the logged policy plus a gain."""

    logged: PluginPolicy
    # The last recommendation, which an analysis asks for several times.
    recommendations: dict[Any, Any] = field(init=False, default_factory=dict)

    @classmethod
    def of(cls, belief: LogBelief, objective: Objective) -> "Baseline":
        key = (objective.discount, objective.horizon, objective.temperature)
        if key not in belief.baselines:
            logged = PluginPolicy.logged(belief.valued_by(objective), objective)
            if objective.episodic:
                logged.solver.graph.require_ending(belief.space.live, "the logged policy")
            belief.baselines.clear()
            belief.baselines[key] = cls(logged)
        baseline: Baseline = belief.baselines[key]
        return baseline

    @property
    def belief(self) -> LogBelief:
        return self.logged.belief

    @property
    def start(self) -> Start:
        """The log's own."""
        return Start(self.belief.evidence.start_counts, estimated=True)

    @cached_property
    def checks(self) -> list[Check]:
        errors = typical_errors(self.logged, self.start.mean)
        return [*residual_checks(errors), self._return_check()]

    @cached_property
    def markov(self) -> bool:
        """An unused column does not count, since it may be a consequence of the step."""
        return all(check.passed or check.name.startswith("column") for check in self.checks)

    @cached_property
    def returns(self) -> ObservedReturns | None:
        return ObservedReturns.of(self.logged)

    @cached_property
    def within(self) -> WithinGroups | None:
        """None where the pooled rows compare the actions fairly, or there is nothing to compare."""
        groupings = [check.confounder for check in self.checks if check.confounder is not None]
        if not groupings or self.belief.space.live.sum(axis=-1).max() < 2:
            return None
        return WithinGroups(self.logged, groupings, self.start.mean)

    @property
    def fair_belief(self) -> LogBelief:
        """The belief in which to choose between actions."""
        return self.within.belief if self.within else self.belief

    def policy(self, objective: Objective) -> PluginPolicy:
        """The objective's policy. Where it leaves nothing to choose, that is the logged one."""
        policy = PluginPolicy(self.belief, objective)
        choice = self.belief.space.live.sum(axis=-1) > 1
        fixed = objective.policy if objective.schedule is None else None
        if fixed is None:
            return policy if choice.any() else self.logged
        return self.logged if policy.as_logged(fixed)[choice].all() else policy

    def surplus(self) -> Floats:
        """What the observed returns add to the model's values [state], where they are used."""
        if self.markov or self.returns is None:
            return np.zeros(len(self.logged.values))
        return self.returns.surplus_by_state()

    def value(self, start: Start) -> tuple[Estimate, str]:
        """Of the logged policy, with a remark if that is not the model's."""
        model = Estimate.of(self.logged, start)
        observed = None if self.markov or not self.returns else self.returns.estimate(start)
        if observed is None:
            return model, ""
        if self.checks[-1].passed:
            return observed, ""
        return (
            observed,
            f"This is the observed figure; the model gives {figure(self._shown(model))}.",
        )

    def gain(self, policy: PluginPolicy, start: Start) -> tuple[Estimate, str]:
        """Over the logged policy, with a remark if that is not the model's."""
        pooled = Estimate.of(policy, start) - Estimate.of(self.logged, start)
        if self.within is None or policy is self.logged:
            return pooled, ""
        within, unjudged = self.within.gain(policy, start)
        within = replace(within, value=min(within.value, max(pooled.value, 0)))
        if unjudged > MAX_UNJUDGED:
            return within, UNSUPPORTED
        return within, (
            "The gain counts only as far as it shows within episodes or periods; the pooled rows "
            f"put it at {figure(pooled.value, 3)}."
        )

    def covariance(self, *estimates: Estimate) -> Floats:
        return covariance(self.belief.evidence, estimates, self.markov)

    def warn(self) -> None:
        failed = [
            f"{check.finding} {check.suggestion}" for check in self.checks if not check.passed
        ]
        if failed:
            message = f"the log fails a check (see dmfp.check). {' '.join(failed)}"
            warnings.warn(message, DataWarning, stacklevel=3)

    def _shown(self, estimate: Estimate) -> float:
        return -estimate.value if self.belief.evidence.log.reading.costs else estimate.value

    def _return_check(self) -> Check:
        observed = self.returns.estimate(self.start) if self.returns else None
        if observed is None or self.returns is None:
            finding = "Not checked: it needs ten episodes, each in the order of time."
            return Check("observed return", True, finding)
        model = Estimate.of(self.logged, self.start)
        sd = float(np.sqrt(by_rows(self.belief.evidence, [model]).item()))
        gap_sd, episodes = self.returns.chance_sd(self.start, model), len(self.returns.surplus)
        return return_check(self._shown(observed), self._shown(model), sd, gap_sd, episodes)
