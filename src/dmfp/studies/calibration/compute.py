"""How often the 90% intervals from a log hold the true value, on Markov logs and on others."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.logs.belief import PriorChoice
from dmfp.logs.log import Log
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration import panels
from dmfp.studies.calibration.bootstraps import BOOTSTRAPS
from dmfp.studies.calibration.settings import Settings
from dmfp.studies.calibration.trials import Trial, interval, judged, summary
from dmfp.studies.calibration.worlds import CASES, Case
from dmfp.studies.shared.common import along, named, rng_for
from dmfp.studies.shared.tasks import Task, assemble, crossed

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
    "valued_logs": "number of logs on which the policy was valued",
    "check_failed": "share of the logs that fail a check",
    "withheld": "share of the logs whose advice is withheld because of a check",
    "widening": "mean ratio of the logged policy's sd to that of independent rows",
    "panel": "simulated panel of customers",
    "episodes": "episodes in each log",
    "interval": "how the logged policy's 90% interval was made",
    "claimant": "whose gain is judged: the recommended policy, or always the second action",
    "panel_logs": "number of logs",
    "panel_value": "true value of the logged policy",
    "panel_coverage": "share of the logged policy's 90% intervals that hold its true value",
    "panel_width": "mean width of those intervals",
    "panel_check_failed": "share of the logs that fail a check",
    "gain_claimed": "share of the logs whose gain is positive with a probability of 95%",
    "true_gain": "true gain of always taking the second action",
}


def tasks(settings: Settings) -> list[Task]:
    return [
        *crossed(_cell, settings, environment=settings.environments, visits=settings.visits),
        *crossed(_panel, settings, panel=settings.panels),
    ]


def combine(settings: Settings, results: Sequence[xr.Dataset]) -> xr.Dataset:
    tables = [assemble(results, "environment", "visits"), assemble(results, "panel")]
    return named(xr.merge(tables), LONG_NAMES)


def _cell(settings: Settings, environment: str, visits: int) -> xr.Dataset:
    case = CASES[environment](rng_for(settings.seed, environment))
    rng = rng_for(settings.seed, environment, visits)
    rows = visits * int(case.mdp.space.live.sum())
    for _ in range(3):
        median = np.mean([_median_visits(case, log) for log in case.logs(rng, rows, PILOT_LOGS)])
        rows = int(np.ceil(rows * visits / max(float(median), 1)))
    wanted = {"default": settings.logs, "flat": settings.flat_logs}
    trials: dict[str, list[Floats]] = {name: [] for name in PRIORS}
    objective = Objective(case.discount, policy=case.given)
    facts: list[list[float]] = []
    while left := max(wanted.values()) - len(facts):
        for log in case.logs(rng, rows, min(left, 1 + BATCH_ROWS // rows)):
            for name, prior in reversed(PRIORS.items()):
                done = len(trials[name])
                if done < wanted[name] or prior is None:
                    scored = prior is None and done < settings.scored_logs
                    trial = Trial.of(log, objective, prior, settings.draws, scored, rng)
                    trials[name].append(judged(case, trial))
            seen = _median_visits(case, log)
            facts.append([seen, trial.check_failed, trial.withheld, trial.widening])
    names = ("median_visits", "check_failed", "withheld", "widening")
    cell = along("prior", list(PRIORS), [summary(trials[name][: wanted[name]]) for name in PRIORS])
    return cell.assign(rows=rows, **dict(zip(names, np.mean(facts, axis=0), strict=True)))


def _median_visits(case: Case, log: Log) -> float:
    """Over every pair that can be taken, whether or not it was."""
    live = case.mdp.space.live
    visits = np.bincount(log.state * live.shape[1] + log.action, minlength=live.size)
    return float(np.median(visits[live.ravel()]))


def _panel(settings: Settings, name: str) -> xr.Dataset:
    panel, rng = panels.PANELS[name], rng_for(settings.seed, name)
    truth = panel.value(rng)
    gain = panel.value(rng, action=1) - truth if panel.effect else 0.0
    cells = [_panel_cell(settings, name, episodes, truth) for episodes in settings.episodes]
    table = along("episodes", settings.episodes, cells)
    return table.assign(panel_logs=settings.panel_logs, panel_value=truth, true_gain=gain)


def _panel_cell(settings: Settings, name: str, episodes: int, truth: float) -> xr.Dataset:
    rng, second = rng_for(settings.seed, name, episodes), np.tile([0.0, 1.0], (panels.STATES, 1))
    objective = Objective(panels.DISCOUNT, panels.STEPS, second)
    ends, claims, failed = [], [], []
    for _ in range(settings.panel_logs):
        log = panels.PANELS[name].log(rng, episodes)
        trial = Trial.of(log, objective, None, settings.draws, True, rng)
        rivals = [bootstrap(log, rng, settings.draws) for bootstrap in BOOTSTRAPS.values()]
        ends.append(interval(np.column_stack([trial.draws[:, 0], *rivals])))
        claims.append(interval(trial.draws[:, [2, 1]] - trial.draws[:, :1])[0] > 0)
        failed.append(trial.check_failed)
    low, high = np.swapaxes(ends, 0, 1)
    variables = {
        "panel_coverage": ("interval", np.mean((low <= truth) & (truth <= high), axis=0)),
        "panel_width": ("interval", np.mean(high - low, axis=0)),
        "gain_claimed": ("claimant", np.mean(claims, axis=0)),
        "panel_check_failed": ((), np.mean(failed)),
    }
    labels = {"interval": ["dmfp", *BOOTSTRAPS], "claimant": ["recommended", "given"]}
    return xr.Dataset(variables, labels)
