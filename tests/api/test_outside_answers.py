"""Other people's models and logs, against their published or independently computed answers."""

import numpy as np
import pandas as pd
import pytest

import dmfp


def test_a_table_that_ends_in_place_is_terminal_there():
    moves = [("hole", "hole"), ("last", "hole"), ("last unnamed", None)]
    rows = [(state, action, to, 1, 0, True) for state, to in moves for action in "xy"]
    columns = ["state", "action", "next_state", "probability", "reward", "done"]
    mdp = dmfp.MDP.from_table(pd.DataFrame(rows, columns=columns))
    values = dmfp.solve(mdp, discount=0.9, temperature=1).v
    assert values.values == pytest.approx([0, np.log(2), np.log(2)])


def test_the_forest_of_pymdptoolbox_as_a_table():
    rows = [(age, "cut", 0, 1.0, float(age)) for age in range(3)]
    for age in range(3):
        rows += [(age, "wait", 0, 0.1, 4.0 * (age == 2))]
        rows += [(age, "wait", min(age + 1, 2), 0.9, 4.0 * (age == 2))]
    frame = pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "reward"])
    values = dmfp.solve(dmfp.MDP.from_table(frame), discount=0.9).v
    assert values.values == pytest.approx([26.244, 29.484, 33.484])


@pytest.mark.parametrize(
    ("name", "value"),
    [("riverswim_mdp", 1530.9640), ("machine_replacement_mdp", -5.3383), ("inventory", 219.4020)],
)
def test_model_tables(outside_data, name, value):
    mdp = dmfp.MDP.from_table(outside_data / "model_tables" / f"{name}.csv")
    assert dmfp.solve(mdp, discount=0.9).v.sel(state="0") == pytest.approx(value, abs=5e-5)


def test_icu_sepsis_returns(outside_data):
    with np.load(outside_data / "icu_sepsis" / "dynamics.npz") as model:
        mdp = dmfp.MDP.from_arrays(model["tx_mat"], model["r_mat"])
        start, expert = model["d_0"], model["expert_policy"]
    policies = np.full(expert.shape, 1 / 25), expert, None
    returns = [start @ dmfp.solve(mdp, discount=1, policy=p).v.values for p in policies]
    assert returns == pytest.approx([0.780071, 0.781845, 0.875142], abs=1e-6)


def plugin_value(belief, state, **objective):
    return dmfp.posterior(belief, method="plugin", **objective).v_mean.sel(state=state).item()


def test_tic_tac_toe_values(outside_data):
    path = outside_data / "tictactoe" / "log.csv.gz"
    with pytest.raises(dmfp.InputError, match=r"865 more.*dead_ends"):
        dmfp.Belief.from_log(path)
    belief = dmfp.Belief.from_log(path, dead_ends="terminal")
    facts = belief.evidence.assumptions
    assert (facts["rows"], facts["states"], facts["dead_ends"]) == (406_541, 2763, 870)
    values = [plugin_value(belief, "." * 9, discount=1, policy=p) for p in ("logged", None)]
    assert values == pytest.approx([0.05449, 0.973392], abs=1e-6)


def test_bus_values(outside_data):
    belief = dmfp.Belief.from_log(outside_data / "rust_bus" / "log.csv")
    values = [plugin_value(belief, "0", discount=0.9999, policy=p) for p in ("logged", None)]
    assert values == pytest.approx([-1884.7, -1689.3], abs=0.05)


def test_the_buses_get_new_engines_and_the_logged_value_stays_on_the_data(outside_data):
    findings = dmfp.analyse(outside_data / "rust_bus" / "log.csv", discount=0.9999, draws=300)
    replaced = findings.policy.query("action == 'replace' and probability > 0")["state"].astype(int)
    assert replaced.max() == 77
    assert replaced.min() >= 60  # the log itself replaces from state 24 on
    logged = findings.policies.iloc[0]
    assert abs(logged["mean"] - logged["plugin"]) < logged["sd"] / 2
