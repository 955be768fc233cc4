"""The tables of an analysis agree with the public functions, and with each other."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp
from dmfp.paths import located

EXAMPLE, OPTIONS = located("dmfp:example.csv"), {"discount": 0.95, "draws": 300, "seed": 3}


@pytest.fixture(scope="module")
def example():
    return dmfp.analyse(EXAMPLE, **OPTIONS)


def test_the_tables_hold_what_the_library_computes():
    options = OPTIONS | {"start": "idle", "caution": 3}
    mine = pd.DataFrame({"state": ["idle"], "action": ["call"]})
    found, belief = (
        dmfp.analyse(EXAMPLE, policies={"mine": mine}, **options),
        dmfp.Belief.from_log(EXAMPLE),
    )
    policies = {"logged": "logged", "recommended": "recommended", "mine": mine}
    assert (
        found.policies["mean"].tolist()
        == dmfp.compare(belief, policies, **options)["mean"].values.tolist()
    )
    xr.testing.assert_identical(found.posterior, dmfp.posterior(belief, **options))
    for name, policy in (policies | {"mine": {"idle": "call"}}).items():
        expected = dmfp.posterior(belief, policy=policy, **options)["v_mean"]
        assert (
            found.states.set_index("policy").loc[name, "mean"].tolist() == expected.values.tolist()
        )
    change = dmfp.recommend(belief, discount=0.95, start="idle", caution=3)["change"].to_series()
    assert (
        found.changes.set_index(["state", "action"])["share"].to_dict()
        == change[change > 0].to_dict()
    )


def test_the_changes_share_out_the_gain_and_count_their_rows(example):
    changes = example.changes
    rows = pd.read_csv(EXAMPLE, skiprows=1).value_counts(["state", "action"])
    assert changes["gain"].is_monotonic_decreasing
    assert changes["gain"].sum() == pytest.approx(example.policies["gain_mean"][1])
    for change in changes.itertuples():
        own = rows[change.state]
        assert (change.visits, change.usual_action) == (own[change.action], own.idxmax())
        assert (change.usual_visits, change.instead_of_visits) == (
            own.max(),
            own[change.instead_of],
        )
        assert change.instead_of != change.action
        assert change.logged_probability == change.visits / own.sum() < change.advised_probability


def test_an_action_that_becomes_rarer_is_not_told_as_one_to_do_more():
    found = dmfp.analyse(EXAMPLE, temperature=10, **OPTIONS)
    rarer = found.changes.drop(found.increases.index)
    assert len(rarer)
    assert not rarer["gain"].any()
    assert (found.increases["action"] != found.increases["instead_of"]).all()


def test_where_nothing_is_advised_the_recommendation_is_the_logged_policy(tmp_path):
    found = dmfp.analyse(EXAMPLE, caution=1000, **OPTIONS)
    logged, advised = (row for _, row in found.policies.iterrows())
    assert advised[["mean", "sd", "q05"]].tolist() == logged[["mean", "sd", "q05"]].tolist()
    assert advised[["gain_mean", "gain_q05", "gain_q95"]].tolist() == [0, 0, 0]
    assert found.summary.startswith("Change nothing.")
    found.save(tmp_path)
    (header,) = (tmp_path / "changes.csv").read_text().splitlines()
    assert header.startswith("state,usual_action,action,share,visits,usual_visits,gain,")


def test_costs_mirror_rewards(example):
    rows = pd.read_csv(EXAMPLE, skiprows=1)
    costs = dmfp.analyse(rows.assign(cost=-rows["reward"]).drop(columns="reward"), **OPTIONS)
    for name, prefix in (("policies", ""), ("states", ""), ("values", "q_")):
        paid, earned = getattr(costs, name), getattr(example, name)
        for cost, reward in (("mean", "mean"), ("q05", "q95"), ("q95", "q05")):
            np.testing.assert_allclose(paid[prefix + cost], -earned[prefix + reward])
        assert set(paid["measure"]) == {"cost"}
    pd.testing.assert_frame_equal(costs.changes, example.changes)
    np.testing.assert_allclose(costs.transitions["cost"], -example.transitions["reward"])
    opening = costs.summary.partition("Checks")[0]
    assert "saving" in opening
    assert "gain" not in opening
    assert "value" not in opening


def test_a_chain_gets_values_and_transitions_but_no_advice():
    moves = [("s2", "s2", 30), ("s2", "s10", 10), ("s10", "gone", 3)]
    rows = pd.DataFrame(moves, columns=["state", "next_state", "count"]).assign(reward=1)
    found = dmfp.analyse(rows, discount=1, dead_ends="terminal", start="s2")
    assert "nothing to advise" in " ".join(found.summary.split())
    assert found.changes.empty
    assert found.policies["plugin"].tolist() == pytest.approx([5, 5])
    table = found.transitions
    assert list(zip(table["state"], table["next_state"], table["count"], strict=True)) == moves
    assert table["probability"].tolist() == [0.75, 0.25, 1]
    assert table.loc[0, ["q05", "q95"]].tolist() == pytest.approx(
        stats.beta(30.5, 10.5).interval(0.9)
    )
    assert table["q05"][2] < 0.7  # three of three is not certain


def test_the_intervals_of_transitions_cover_the_truth(rng):
    chance = rng.uniform(0.02, 0.98, 2000)
    wins = rng.binomial(30, chance)
    rows = pd.DataFrame({"state": np.repeat(np.arange(2000), 2), "next_state": [-1, -2] * 2000})
    rows = rows.assign(count=np.c_[wins, 30 - wins].ravel(), action=0, reward=0, done=True)
    table = dmfp.analyse(rows, discount=1, draws=2).transitions.query("next_state == -1")
    covered = (table["q05"] < chance[table["state"]]) & (chance[table["state"]] < table["q95"])
    assert_within_errors(covered.mean(), 0.9, np.sqrt(0.09 / len(table)))


@pytest.mark.parametrize("prior", [None, "flat"])
def test_transitions_are_those_of_the_model(prior):
    """The row into "cut" only shows that the recording stopped."""
    rows = pd.DataFrame({"state": [*"aaabb"], "next_state": ["a", "b", "cut", "a", "b"]})
    rows = rows.assign(action="x", reward=1.0, count=[5, 2, 1, 3, 1])
    belief = dmfp.Belief.from_log(rows, dead_ends="unknown", prior=prior)
    table = dmfp.analyse(belief, discount=0.5, draws=2).transitions
    model = belief.mean_mdp.transitions.expect(np.eye(2))[..., 0].T
    assert table["probability"].tolist() == pytest.approx(model.ravel())


def test_a_loop_that_pays_for_ever_leaves_the_policies_but_no_optimum(tmp_path):
    moves = [("a", "stay", 1, "a", 0, 200), ("a", "go", 0, "end", 1, 100)]
    rows = pd.DataFrame(moves, columns=["state", "action", "reward", "next_state", "done", "count"])
    found = dmfp.analyse(rows, discount=1, draws=50)
    assert found.policies["plugin"][0] == pytest.approx(2)
    assert "There is no optimum" in " ".join(found.summary.split())
    found.save(tmp_path)
    assert pd.read_csv(tmp_path / "values.csv").empty


def test_an_approximation_shows_its_error_against_a_sample():
    found = dmfp.analyse(EXAMPLE, method="plugin", **OPTIONS)
    text = " ".join(found.summary.split())
    assert "from plugin: against 300 draws" in text
    assert "its sd is 0 times theirs" in text
    assert "q_q05" not in found.values


def test_a_belief_takes_no_reading_settings():
    with pytest.raises(dmfp.InputError, match="give dead_ends to"):
        dmfp.analyse(dmfp.Belief.from_log(EXAMPLE), discount=0.9, dead_ends="terminal")


def test_the_changes_can_be_passed_back_as_a_policy():
    advised = dmfp.analyse(EXAMPLE, temperature=10, **OPTIONS)
    assert advised.changes.groupby("state")["share"].sum().min() < 1
    mixes = advised.policy.groupby("state").apply(lambda rows: rows.set_index("action").probability)
    nested = {state: mixes[state].to_dict() for state in advised.policy["state"]}
    forms = {"changes": advised.changes, "policy": advised.policy, "nested": nested}
    again = dmfp.analyse(EXAMPLE, temperature=10, policies=forms, **OPTIONS)
    assert np.ptp(again.policies["plugin"][2:]) < 1e-9
    assert len(again.findings.facts.policy_notes) == 2


def test_the_verdict_does_not_hide_a_better_policy_of_ones_own():
    own = {"offer": {"at risk": "discount"}}
    summary = " ".join(dmfp.analyse(EXAMPLE, caution=1000, policies=own, **OPTIONS).summary.split())
    assert summary.startswith("Change nothing.")
    assert "But your policy 'offer' shows a gain" in summary


def test_the_summary_counts_a_panels_rows_apart_from_its_steps():
    panel = {"id": [1, 1, 1, 2, 2], "state": [*"ababa"]}
    summary = dmfp.analyse(panel, rewards=0, **OPTIONS).summary
    assert summary.startswith("The value from the start is 0. ")
    assert "5 rows, 3 transitions" in summary
