"""One log's intervals beside the truth, and their summary over many logs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.baseline import Baseline
from dmfp.logs.belief import PriorChoice, belief_from_log, logged_policy
from dmfp.logs.comparison import Candidate, LogComparison
from dmfp.logs.log import Log
from dmfp.logs.recommendation import Recommendation
from dmfp.logs.uncertainty.covariance import by_rows
from dmfp.logs.uncertainty.influence import Estimate
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration.worlds import Case

LEVELS = (0.05, 0.95)
POLICIES = ("logged", "given", "recommended", "gain")


@dataclass(frozen=True, eq=False)
class Trial:
    """What dmfp says of a log. The recommended policy's draws are NaN unless it was scored."""

    baseline: Baseline
    draws: Floats  # [draw, POLICIES]
    changes: Floats  # [given or recommended, state, action]: what does not stay as logged
    check_failed: bool
    withheld: bool
    widening: float  # of the logged policy's sd, over that of independent rows

    @classmethod
    def of(
        cls,
        log: Log,
        objective: Objective,
        prior: PriorChoice,
        draws: int,
        scored: bool,
        rng: np.random.Generator,
    ) -> "Trial":
        """The objective's policy is the given one, on all of the log's labels."""
        baseline = Baseline.of(belief_from_log(log, prior=prior), objective)
        belief, start = baseline.belief, baseline.start
        assert objective.policy is not None
        logged, given = logged_policy(belief)[0], objective.policy[belief.space.states]
        given = given * ~(given * ~belief.space.live).any(axis=-1, keepdims=True)
        if objective.episodic:
            completed = np.where(given.any(axis=-1, keepdims=True), given, logged)
            given[Graph(belief.mean_mdp).trapped(completed)] = 0
        completed = np.where(given.any(axis=-1, keepdims=True), given, logged)
        advice = Recommendation(baseline, start, DEFAULT_CAUTION, int(rng.integers(1 << 62)))
        asked: list[Objective | Recommendation] = [
            baseline.logged.objective,
            replace(objective, policy=completed),
            advice,
        ]
        candidates = [Candidate.of(baseline, each, start) for each in asked[: 2 + scored]]
        comparison = LogComparison(baseline, candidates, start)
        values = np.full((draws, len(POLICIES)), np.nan)
        values[:, : len(candidates)] = comparison.draw(rng, draws)[0]
        values[:, 3] = values[:, 2] - values[:, 0]
        independent = by_rows(belief.evidence, [Estimate.of(baseline.logged, start)]).item()
        return cls(
            baseline,
            values,
            np.array([given, advice.advice.change if scored else 0 * given]),
            not all(check.passed for check in baseline.checks),
            bool(baseline.within and advice.withheld),
            float(np.sqrt(comparison.covariance[0, 0] / independent)) if independent else 1.0,
        )


def interval(draws: Floats) -> Floats:
    """These plotting positions give the nominal coverage from any number of draws [draw, ...]."""
    return np.asarray(np.quantile(draws, LEVELS, axis=0, method="weibull"))


def judged(case: Case, trial: Trial) -> Floats:
    """The truth, the mean, the variance and the interval's two ends, as [5, POLICIES]."""
    truths, states = [case.logged_value], trial.baseline.belief.space.states
    for change in trial.changes:
        policy = case.logged.copy()
        policy[states] = change + np.maximum(1 - change.sum(axis=-1), 0)[:, None] * policy[states]
        truths.append(case.value(policy) if change.any() else truths[0])
    truths.append(truths[2] - truths[0])
    draws = trial.draws
    return np.vstack([truths, draws.mean(axis=0), draws.var(axis=0, ddof=1), interval(draws)])


def summary(trials: Sequence[Floats]) -> xr.Dataset:
    """From the `judged` trials, each policy's figures over the logs on which it was valued."""
    by_policy = [_summary(each[:, ~np.isnan(each[1])]) for each in np.transpose(trials, (2, 1, 0))]
    variables = {name: ("policy", [each[name] for each in by_policy]) for name in by_policy[0]}
    return xr.Dataset(variables, {"policy": list(POLICIES)}).assign(logs=len(trials))


@np.errstate(divide="ignore", invalid="ignore")  # no log may have been scored, or none has an error
def _summary(trials: Floats) -> dict[str, float]:
    """The ratio's standard error is by the delta method."""
    truth, mean, variance, low, high = trials
    logs, squared, rounding = np.float64(len(truth)), (mean - truth) ** 2, 1e-9 * np.abs(truth)
    coverage = np.sum((low - rounding <= truth) & (truth <= high + rounding)) / logs
    ratio = np.sqrt(variance.sum() / squared.sum())
    influence = variance / variance.sum() - squared / squared.sum()
    return {
        "valued_logs": logs,
        "coverage": coverage,
        "coverage_se": np.sqrt(coverage * (1 - coverage) / logs),
        "sd_ratio": ratio,
        "sd_ratio_se": ratio * np.sqrt(np.sum(influence**2)) / 2,
        "error": np.sqrt(squared.sum() / logs),
        "bias": np.sum(mean - truth) / logs,
        "true_value": truth.sum() / logs,
    }
