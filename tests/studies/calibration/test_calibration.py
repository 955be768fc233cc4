"""Our intervals hold the truth, and the study can tell when an interval does not."""

import numpy as np
import pytest
from statistics_checks import assert_within_errors, critical_z

import dmfp
from dmfp.logs.belief import belief_from_log
from dmfp.models.environments import replacement_chain
from dmfp.solvers.objective import Objective
from dmfp.studies.calibration.bootstraps import BOOTSTRAPS
from dmfp.studies.calibration.panels import DISCOUNT, PANELS, STEPS
from dmfp.studies.calibration.trials import Trial, judged, summary
from dmfp.studies.calibration.worlds import CASES, Case


def slow_chain(rng):
    """Like the buses: many states, each held for a few steps."""
    replaces = 0.06 / (1 + np.exp((50 - np.arange(80)) / 8))
    mdp = replacement_chain(80, (0.55, 0.44, 0.01), running_cost=0.0023)
    at_55 = np.eye(2)[1 * (np.arange(80) >= 55)]
    return Case(mdp, 0.9999, np.column_stack([1 - replaces, replaces]), at_55)


def cell(case, rng, rows, logs, prior=None):
    objective = Objective(case.discount, policy=case.given)
    trials = [
        Trial.of(log, objective, prior, 200, False, rng) for log in case.logs(rng, rows, logs)
    ]
    return summary([judged(case, trial) for trial in trials]).sel(policy=["logged", "given"])


def least_coverage(logs):
    return 0.9 - critical_z(2) * np.sqrt(0.09 / logs)


@pytest.mark.parametrize(("make", "rows"), [(CASES["river_swim"], 900), (slow_chain, 10_000)])
def test_intervals_cover_the_truth(rng, make, rows):
    assert (cell(make(rng), rng, rows, 60)["coverage"] > least_coverage(60)).all()


def test_the_flat_prior_does_not(rng):
    assert (
        cell(CASES["replacement"](rng), rng, 2000, 20, "flat")["coverage"] < least_coverage(20)
    ).any()


@pytest.mark.filterwarnings("ignore::dmfp.DataWarning")
def test_hidden_types_widen_ours_and_the_episode_bootstrap_only(rng):
    panel, objective = PANELS["types"], {"discount": DISCOUNT, "horizon": STEPS}
    log = panel.log(rng, 2000)
    returns = np.bincount(
        log.episode, log.reward * DISCOUNT ** belief_from_log(log).evidence.rows.episodes.step
    )
    true_sd = returns.std() / np.sqrt(2000)
    ours = dmfp.compare(belief_from_log(log), {"p": "logged"}, **objective)
    assert_within_errors(ours["sd"], true_sd, ours["sd_se"])
    assert_within_errors(ours["mean"], panel.value(rng), true_sd)
    by_episode, by_model = (bootstrap(log, rng, 300).std() for bootstrap in BOOTSTRAPS.values())
    se = true_sd / np.sqrt(600)
    assert_within_errors(by_episode, true_sd, se)
    assert by_model < true_sd - critical_z(1) * se
