import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from statistics_checks import assert_within_errors

import dmfp
from dmfp.paths import located

pytestmark = pytest.mark.filterwarnings("ignore::dmfp.DataWarning")

EXAMPLE = located("dmfp:example.csv")
PANEL = Path(__file__).parents[1] / "cases" / "panel.csv"


def assert_same(belief, other):
    assert repr(belief) == repr(other)
    for field in ("state", "reward", "episode", "time"):
        np.testing.assert_array_equal(*(getattr(b.evidence.log, field) for b in (belief, other)))
    asked = {"discount": 0.9, "policy": "logged", "draws": 5}
    xr.testing.assert_identical(dmfp.posterior(belief, **asked), dmfp.posterior(other, **asked))


def reloaded(belief, folder):
    belief.save(folder / "belief.nc")
    return dmfp.Belief.load(folder / "belief.nc")


@pytest.mark.parametrize("prior", [None, "weak", np.float32(0.5)])
def test_a_logs_belief_comes_back_whole(prior, tmp_path):
    belief = dmfp.Belief.from_log(EXAMPLE, prior=prior)
    assert_same(reloaded(belief, tmp_path), belief)
    assert_same(pickle.loads(pickle.dumps(belief)), belief)


@pytest.mark.parametrize("later", ["frame", "semicolons"])
def test_updating_equals_reading_the_joined_log(later, tmp_path):
    rows = pd.read_csv(EXAMPLE, skiprows=1)
    rows[:1001].to_csv(tmp_path / "first.csv", index=False)  # in the middle of an episode
    rows[1001:].to_csv(tmp_path / "later.csv", index=False, sep=";", decimal=",")
    first = reloaded(dmfp.Belief.from_log(tmp_path / "first.csv"), tmp_path)
    updated = first.update(rows[1001:] if later == "frame" else tmp_path / "later.csv")
    assert_same(reloaded(updated, tmp_path), dmfp.Belief.from_log(EXAMPLE))
    assert first.evidence.coverage.rows == 1001


def test_a_panel_takes_one_new_row_for_each_subject(tmp_path):
    rows = pd.read_csv(PANEL).sort_values("year", kind="stable", ignore_index=True)
    rows["age"] = rows.year - 1950 - rows.id
    reading = {"columns": {"state": ["state", "age"]}, "bins": {"age": 2}, "rewards": 1}
    reading |= {"dead_ends": "unknown"}
    belief = reloaded(dmfp.Belief.from_log(rows[rows.year < 2018], **reading), tmp_path)
    states, reading["bins"] = belief.space.states, belief.evidence.log.reading.settings["bins"]
    for _, year in rows[rows.year >= 2018].groupby("year"):
        belief = belief.update(year)
    assert_same(belief, dmfp.Belief.from_log(rows, **reading))
    assert {*states} <= {*belief.space.states}


def test_later_edits_of_a_frame_change_nothing(tmp_path):
    rows = pd.read_csv(EXAMPLE, skiprows=1)
    belief = dmfp.Belief.from_log(rows)
    rows.loc[:, "reward"] = 0.0
    assert_same(reloaded(belief, tmp_path), belief)


def test_rows_that_do_not_fit_are_refused():
    rows = pd.read_csv(EXAMPLE, skiprows=1)
    belief = dmfp.Belief.from_log(rows)
    with pytest.raises(dmfp.InputError, match="0 action columns"):
        belief.update(rows.drop(columns="action"))
    with pytest.raises(dmfp.InputError, match="index 7 of the DataFrame"):
        belief.update(rows[7:9].assign(reward=np.nan))
    with pytest.raises(dmfp.InputError, match="bins does not apply"):
        belief.update(rows, bins={"state": 2})


def test_sampled_rewards_have_the_posteriors_spread(rng):
    rows = {"state": [0] * 40, "action": [0] * 40, "next_state": [0] * 40}
    belief, count = dmfp.Belief.from_log(rows | {"reward": rng.normal(size=40)}), 200
    rewards = [dmfp.solve(belief.sample(seed), discount=0).v.item() for seed in range(count)]
    variance = dmfp.posterior(belief, discount=0, method="dmfp").q_var.item()
    assert_within_errors(np.var(rewards, ddof=1), variance, variance * np.sqrt(2 / count))
    assert repr(belief).startswith("Belief(1 state, 1 action; a log of 40 transitions")


def test_new_rows_may_spell_the_header_in_another_case():
    rows = pd.read_csv(PANEL)
    early = dmfp.Belief.from_log(rows[rows["year"] < 2019], rewards=1)
    later = rows[rows["year"] >= 2019]
    assert_same(early.update(later.rename(columns=str.upper)), early.update(later))


def test_new_rows_may_lack_an_unused_column(tmp_path):
    rows = pd.read_csv(PANEL)
    early, later = rows[rows["year"] < 2019], rows[rows["year"] >= 2019]
    early.assign(ward=early["id"].map("w{}".format)).to_csv(tmp_path / "early.csv", index=False)
    belief = dmfp.Belief.from_log(tmp_path / "early.csv", columns={"action": None}, rewards=1)
    assert belief.update(later).evidence.coverage.transitions == 200
