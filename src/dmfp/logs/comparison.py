"""Draws of several policies' values from the start states of a log."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.baseline import Baseline
from dmfp.logs.recommendation import Recommendation
from dmfp.logs.uncertainty.covariance import by_rows
from dmfp.logs.uncertainty.influence import Estimate, Start
from dmfp.logs.uncertainty.optimum import DrawnOptimum
from dmfp.logs.uncertainty.pair_errors import value_range
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal
from dmfp.solvers.objective import Objective

BLOCK_DRAWS = 256
JITTER = 1e-12  # on the correlations' diagonal, since equal policies make them singular
NOTABLE_WIDENING = 1.1


@dataclass(frozen=True, eq=False)
class Candidate:
    """A policy, and its gain over the logged one."""

    policy: PluginPolicy
    gain: Estimate
    remark: str

    @classmethod
    def of(cls, baseline: Baseline, asked: Objective | Recommendation, start: Start) -> "Candidate":
        if isinstance(asked, Recommendation):
            return cls(asked.policy, *asked.gain)
        policy = baseline.policy(asked)
        return cls(policy, *baseline.gain(policy, start))

    @property
    def optimal(self) -> bool:
        return self.policy.objective.policy is None


class LogComparison:
    """The logged value and the gains are jointly normal, and are kept within what is possible.

    The optimum also gets what the best policy of a drawn MDP gains over all the others.
    """

    block_size = BLOCK_DRAWS

    def __init__(self, baseline: Baseline, candidates: Sequence[Candidate], start: Start) -> None:
        self.plugin = np.array([each.policy.values @ start.mean for each in candidates])
        logged, remark = baseline.value(start)
        estimates = [logged, *(each.gain for each in candidates)]
        self.mean = np.array([logged.value + each.gain.value for each in candidates])
        self.covariance = baseline.covariance(*estimates)
        sd = np.sqrt(self.covariance.diagonal())
        correlation = self.covariance * np.outer(reciprocal(sd), reciprocal(sd))
        np.fill_diagonal(correlation, 1 + JITTER * len(sd))
        root = sd[:, None] * np.linalg.cholesky(correlation)
        self.loadings = root[0] + root[1:]  # [candidate, normal variable]
        self._rounding = 10 * np.sqrt(JITTER * len(sd)) * sd[1:].max()
        self._range = value_range(baseline.belief, baseline.logged.objective)

        model = Estimate.of(baseline.logged, start)
        widening = sd[0] / np.sqrt(by_rows(baseline.belief.evidence, [model]).item() or np.inf)
        if widening > NOTABLE_WIDENING:
            remark += (
                f" The interval is {widening:.1f} times as wide as independent rows would give."
            )
        self.remarks = [
            each.remark or remark.strip() * (each.policy is baseline.logged) for each in candidates
        ]
        self._optimal = np.array([each.optimal for each in candidates])
        self._regret = _Regret(baseline, candidates, start) if self._optimal.any() else None

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]:
        """Start values [draw, candidate], and a bound on the rounding in their differences."""
        values = self.mean + (self.loadings @ rng.standard_normal((len(self.covariance), count))).T
        if self._regret is not None:
            best = values.max(axis=-1)
            best[np.argsort(best)] += self._regret.draw(rng, count)
            values[:, self._optimal] = best[:, None]
        return np.clip(values, *self._range), self._rounding


class _Regret:
    """What the optimum of a drawn MDP gains over the best of the candidates in that MDP."""

    def __init__(self, baseline: Baseline, candidates: Sequence[Candidate], start: Start) -> None:
        policies = [each.policy.under(baseline.fair_belief) for each in candidates]
        self._optimum = DrawnOptimum(next(p for p in policies if p.objective.policy is None))
        self._start = start.mean
        self._policies = [(p.values @ start.mean, list(p.time_spent(start.mean))) for p in policies]

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """In the order of the best candidate's value, with which the regret is correlated."""
        size = self._optimum.sampler.block_size
        blocks = [self._block(rng, min(size, count - done)) for done in range(0, count, size)]
        best, optimum = np.concatenate(blocks, axis=-1)
        return np.asarray(np.maximum(optimum - best, 0)[np.argsort(best)])

    def _block(self, rng: np.random.Generator, count: int) -> Floats:
        models, solution = self._optimum.draw(rng, count)
        best = np.full(count, -np.inf)
        for value, path in self._policies:
            for stage, time in path:
                errors = self._optimum.step_errors(models, stage)
                value = value + np.vecdot(errors, stage.policy) @ time
            best = np.maximum(best, value)
        return np.array([best, solution.v @ self._start])
