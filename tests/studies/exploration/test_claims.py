"""The suite's ranking, and the claims that rest on it."""

from typing import get_args

import numpy as np
import xarray as xr
from claim_checks import assert_each_claim_can_fail, run_study, verdict_on
from statistics_checks import assert_within_errors

from dmfp.studies.exploration.claims import claims
from dmfp.studies.exploration.compute import ranking
from dmfp.studies.exploration.problems import BLIND, DEVELOPMENT
from dmfp.studies.exploration.settings import TaskName


def contest(ours, rival):
    agents = {"paper": ours, "dmfp": ours, "rival": rival}
    return run_study("exploration", tasks=["dev_lock"], episodes=40, seeds=12, agents=agents)


def test_the_config_can_name_every_task():
    assert set(get_args(TaskName)) == BLIND.keys() ^ DEVELOPMENT.keys()


def test_claims_fail_without_a_bonus_and_hold_against_a_rival_without_one():
    blunt = contest({"rule": "dmfp", "spread": 1e-6, "bonus": 0}, {"rule": "pombu", "tuned": True})
    assert_each_claim_can_fail(claims, {"explores better": blunt, "with our changes": blunt})
    easy = contest({"rule": "dmfp", "tuned": True}, {"rule": "greedy"})
    assert verdict_on(claims(easy), "with our changes") == "holds"


def test_the_ratio_and_its_error_match_repeated_experiments(rng):
    coords = {"agent": ["dmfp", "pombu", "psrl"], "rule": ("agent", ["dmfp", "pombu", "psrl"])}
    errors = []
    for _ in range(100):
        instance = rng.gamma(2, size=(3, 60)) * [[1], [10], [100]]
        regret = instance * rng.gamma(20, size=(3, 3, 60)) * np.reshape([0.7, 1, 3], (3, 1, 1))
        result = ranking(xr.DataArray(regret, coords, ("agent", "task", "seed")))
        assert result["best_rival"] == "pombu"
        errors.append(float((result["ratio"][0] - 0.7) / result["ratio_se"][0]))
    assert_within_errors([np.mean(errors), np.var(errors)], [0, 1], np.sqrt([1 / 100, 2 / 100]))
