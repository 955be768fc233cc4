"""How often the 90% intervals from a log hold the true value, on logs from known MDPs."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.logs.belief import PriorChoice, belief_from_log, logged_policy
from dmfp.logs.log import Log
from dmfp.logs.scoring import Scoring, logged_contender, supported
from dmfp.sampling.comparison import Contender, Contest, Start
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration.settings import Settings
from dmfp.studies.calibration.worlds import CASES, Case
from dmfp.studies.shared.common import along, named, rng_for
from dmfp.studies.shared.tasks import Task, assemble, crossed

LEVELS = (0.05, 0.95)
POLICIES = ("logged", "given", "recommended", "gain")
PRIORS: dict[str, PriorChoice] = {"default": None, "flat": "flat"}
PILOT_LOGS = 50  # in each simulation that sets the length of the logs
BATCH_ROWS = 1 << 21

LONG_NAMES = {
    "environment": "known MDP",
    "visits": "median visits a pair, as aimed at",
    "prior": "prior over next states",
    "policy": "policy that is valued; gain is recommended less logged",
    "rows": "rows in each log",
    "median_visits": "median visits a pair, averaged over the logs",
    "logs": "number of logs",
    "coverage": "share of the 90% intervals that hold the true value",
    "coverage_se": "binomial standard error of the coverage",
    "sd_ratio": "RMS posterior standard deviation over the RMS error of the posterior mean",
    "sd_ratio_se": "standard error of that ratio",
    "error": "RMS error of the posterior mean",
    "bias": "mean error of the posterior mean",
    "true_value": "mean true value from the start states",
}


def tasks(settings: Settings) -> list[Task]:
    return crossed(_cell, settings, environment=settings.environments, visits=settings.visits)


def combine(settings: Settings, results: Sequence[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "environment", "visits"), LONG_NAMES)


def _cell(settings: Settings, environment: str, visits: int) -> xr.Dataset:
    case = CASES[environment](rng_for(settings.seed, environment))
    rng = rng_for(settings.seed, environment, visits)
    rows = visits * int(case.mdp.space.live.sum())
    for _ in range(3):
        median = np.mean([_median_visits(case, log) for log in case.logs(rng, rows, PILOT_LOGS)])
        rows = int(np.ceil(rows * visits / max(float(median), 1)))
    wanted = {"default": settings.logs, "flat": settings.flat_logs}
    trials: dict[str, list[Floats]] = {name: [] for name in PRIORS}
    medians: list[float] = []
    while left := max(wanted.values()) - len(medians):
        for log in case.logs(rng, rows, min(left, 1 + BATCH_ROWS // rows)):
            medians.append(_median_visits(case, log))
            for name, prior in PRIORS.items():
                if len(trials[name]) < wanted[name]:
                    trials[name].append(trial(case, log, prior, settings.draws, rng))
    cell = along("prior", list(PRIORS), [summary(np.array(trials[name])) for name in PRIORS])
    return cell.assign(rows=rows, median_visits=np.mean(medians))


def _median_visits(case: Case, log: Log) -> float:
    """Over every pair that can be taken, whether or not it was."""
    live = case.mdp.space.live
    visits = np.bincount(log.state * live.shape[1] + log.action, minlength=live.size)
    return float(np.median(visits[live.ravel()]))


def trial(case: Case, log: Log, prior: PriorChoice, draws: int, rng: np.random.Generator) -> Floats:
    """The truth, posterior mean, variance and two interval ends [5, policy], from one log."""
    belief, objective = belief_from_log(log, prior=prior), Objective(case.discount)
    start = Start(belief.evidence.start_counts, estimated=True)
    logged = logged_contender(belief, objective)
    given = supported(belief, objective, case.given[belief.space.states])
    values, _ = Contest(belief, [logged, given], start).draw(rng, draws)
    scoring = Scoring.of(log, belief, objective, start, prior, rng)
    baseline, score = scoring.draw(rng, draws)[0].T
    values = np.column_stack([values, score, score - baseline])
    scored = np.mean([_truth(case, fold.chosen) for fold in scoring.folds])
    truths = np.array([case.logged_value, _truth(case, given), scored, scored - case.logged_value])
    # These plotting positions give the nominal coverage from any number of draws.
    interval = np.quantile(values, LEVELS, axis=0, method="weibull")
    return np.vstack([truths, values.mean(axis=0), values.var(axis=0, ddof=1), interval])


def _truth(case: Case, contender: Contender) -> float:
    """The true value of the policy as scored: where it falls back, it acts as the logger does."""
    belief, policy = contender.valuation.belief, case.logged.copy()
    chosen, states = contender.valuation.objective.policy, belief.space.states
    if contender.logged_share is not None:
        correction = case.logged[states] - logged_policy(belief)[0]
        chosen = np.maximum(chosen + contender.logged_share[:, None] * correction, 0)
    policy[states] = chosen
    return case.value(policy)


def summary(trials: Floats) -> xr.Dataset:
    """From trials [log, 5, policy]. The ratio's standard error is by the delta method."""
    truth, mean, variance, low, high = trials.swapaxes(0, 1)
    logs, squared = len(trials), (mean - truth) ** 2
    rounding = 1e-9 * np.abs(truth)
    coverage = ((low - rounding <= truth) & (truth <= high + rounding)).mean(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):  # a few thin logs may all be certain
        ratio = np.sqrt(variance.mean(axis=0) / squared.mean(axis=0))
        influence = variance / variance.mean(axis=0) - squared / squared.mean(axis=0)
        ratio_se = ratio * influence.std(axis=0, ddof=1) / (2 * np.sqrt(logs))
    columns = {
        "coverage": coverage,
        "coverage_se": np.sqrt(coverage * (1 - coverage) / logs),
        "sd_ratio": ratio,
        "sd_ratio_se": ratio_se,
        "error": np.sqrt(squared.mean(axis=0)),
        "bias": (mean - truth).mean(axis=0),
        "true_value": truth.mean(axis=0),
    }
    variables = {name: ("policy", column) for name, column in columns.items()}
    return xr.Dataset(variables, {"policy": list(POLICIES)}).assign(logs=logs)
