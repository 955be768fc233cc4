"""The forms that the public functions' arguments may take."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import dmfp

STATES, ACTIONS = ["a", "b", "c"], ["x", "y"]
LABELS = {"state": STATES, "action": ACTIONS, "next_state": STATES}


def labelled(array):
    return xr.DataArray(array, list(LABELS.items())[: array.ndim])


def scrambled(array):
    """The same content, with every axis and the order of the axes reversed."""
    return labelled(array)[(slice(None, None, -1),) * array.ndim].T


@pytest.fixture
def arrays(rng):
    return rng.dirichlet(np.ones(3), (3, 2)), rng.random((3, 2))


@pytest.fixture
def belief(arrays):
    return dmfp.Belief.from_arrays(*arrays, 1.0, states=STATES, actions=ACTIONS)


def test_an_mdp_matches_its_inputs_by_label(arrays):
    transitions, rewards = arrays
    named = {"states": STATES, "actions": ACTIONS}
    expected = dmfp.solve(dmfp.MDP.from_arrays(*arrays, **named), discount=0.9).q
    for given, labels in [
        ((transitions, scrambled(rewards)), named),
        ((transitions, scrambled(rewards)), {"states": expected.state, "actions": expected.action}),
        ((transitions, labelled(rewards)), {}),
        ((transitions, xr.DataArray(rewards)), named),
        ((transitions, pd.DataFrame(rewards, STATES, ACTIONS)[::-1]), named),
        ((labelled(transitions), scrambled(rewards).to_pandas()), {}),
        ((labelled(transitions)[..., ::-1], scrambled(rewards)), {}),
        ((scrambled(transitions).drop_vars("next_state"), rewards), named),
    ]:
        mdp = dmfp.MDP.from_arrays(*given, **labels)
        xr.testing.assert_allclose(dmfp.solve(mdp, discount=0.9).q, expected)


def test_a_belief_matches_its_inputs_by_label(arrays, rng):
    alpha, mean = arrays
    rest = {"reward_sd": rng.random((3, 2)), "prior": rng.random((3, 2)), "available": mean < 2}
    rest["available"][0, 1] = False
    plain = dmfp.Belief.from_arrays(alpha, mean, **rest, states=STATES, actions=ACTIONS)
    rest = {name: scrambled(array) for name, array in rest.items()}
    matched = dmfp.Belief.from_arrays(labelled(alpha), scrambled(mean), **rest)
    xr.testing.assert_allclose(
        *(dmfp.posterior(each, discount=0.9, method="pombu") for each in (plain, matched))
    )


@pytest.mark.parametrize(
    ("sd", "message"),
    [
        (labelled(np.ones((3, 2)))[:2], "reward_sd lacks the state 'c'"),
        (pd.DataFrame(1, ["a", "b", "d"], ACTIONS), "reward_sd has an unknown .* state, 'd'"),
        (pd.DataFrame(1, ["a", "b", "b"], ACTIONS), "states of reward_sd .* 'b' repeats"),
        (xr.DataArray(np.ones((3, 2)), dims=("s", "a")), "reward_sd has dimensions"),
        (labelled(np.ones((3, 2))).to_series(), "reward_sd has a MultiIndex"),
        (scrambled(np.ones((3, 2))), "alpha has no labels for its states.*states="),
    ],
)
def test_labels_that_do_not_fit_are_refused(arrays, sd, message):
    with pytest.raises(dmfp.InputError, match=message):
        dmfp.Belief.from_arrays(arrays[0], labelled(arrays[1]), sd)


def test_shuffled_numbers_do_not_order_a_plain_array(arrays):
    with pytest.raises(dmfp.InputError, match="order in doubt"):
        dmfp.MDP.from_arrays(arrays[0], pd.DataFrame(arrays[1])[::-1])


def test_expected_max_matches_by_label(rng):
    mean, sd = rng.random((2, 3, 2))
    frame = pd.DataFrame(mean, STATES, ACTIONS)
    for given, plain in [
        ((labelled(mean), scrambled(sd)), sd),
        ((frame, pd.DataFrame(sd, STATES, ACTIONS).iloc[::-1, ::-1]), sd),
        ((frame, pd.Series(sd[0], ACTIONS)[::-1]), sd[0]),
        ((labelled(mean), scrambled(sd[:, 0])), sd[:, :1]),
        ((labelled(mean), xr.DataArray(2.0)), 2.0),
    ]:
        np.testing.assert_allclose(dmfp.expected_max(*given), dmfp.expected_max(mean, plain))
    with pytest.raises(dmfp.InputError, match="sd lacks the action 'y'"):
        dmfp.expected_max(labelled(mean), labelled(sd)[:, :1])


def test_every_form_of_a_policy_has_the_same_value(belief, tmp_path):
    chosen, table = {"c": "x", "a": "y", "b": "x"}, np.eye(2)[[1, 0, 0]]
    rows = pd.DataFrame(chosen.items(), columns=["state", "action"])
    rows.to_csv(path := tmp_path / "policy.csv", index=False)
    forms = [table, chosen, rows, rows.set_index("state"), path, str(path)]
    forms.append(labelled(table).to_pandas())
    policies = {str(number): form for number, form in enumerate(forms)}
    assert np.ptp(dmfp.compare(belief, policies, discount=0.9, draws=4)["mean"].values) == 0
    xr.testing.assert_equal(
        *(dmfp.solve(belief.mean_mdp, discount=0.9, policy=form) for form in (table, chosen))
    )


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"a": "x", "b": "z", "c": "x"}, "maps state 'b' to 'z'"),
        ({"a": ["x"]}, "maps state 'a' to"),
        ({"a": "x", "b": "x"}, "state 'c'"),
        ({}, "states 'a', 'b', 'c'"),
        ("no such.csv", "no such.csv"),
    ],
)
def test_a_wrong_policy_is_named(belief, policy, message):
    with pytest.raises(dmfp.InputError, match=f"policy 'new': .*{message}"):
        dmfp.compare(belief, {"new": policy}, discount=0.9)


def test_a_start_that_could_be_states_or_weights_is_refused(arrays):
    mdp, policy = dmfp.MDP.from_arrays(*arrays), dict.fromkeys(range(3), 0)
    for start in ([0, 1, 2], [0, 1], np.arange(3)):
        with pytest.raises(dmfp.InputError, match="states or weights"):
            dmfp.occupancy(mdp, policy, discount=0.9, start=start)
    for start in ([0.0, 1.0, 1.0], {1: 1, 2: 1}, np.arange(3) > 0, [0, 5, 5]):
        first = dmfp.occupancy(mdp, policy, discount=0.9, start=start).distribution[0]
        assert first.values.tolist() == [0, 0.5, 0.5]


def test_labels_match_however_their_accents_are_stored():
    apart, joined = "e\u0301", "\xe9"
    log = pd.DataFrame({"state": [apart], "action": apart, "reward": 1.0, "next_state": apart})
    built = dmfp.Belief.from_arrays(1, [[1.0]], 0, states=[apart], actions=[apart])
    for belief in (dmfp.Belief.from_log(log), built):
        assert belief.space.states.tolist() == [joined]
        result = dmfp.compare(belief, {"p": {apart: apart}}, discount=0.5, start=apart, draws=2)
        assert result.plugin.item() == pytest.approx(2)


def test_iterates_start_from_no_value_unless_q_is_given():
    belief = dmfp.Belief.from_arrays(1, np.ones((2, 2)), 0)
    asked = {"discount": 0.5, "iterations": 1, "temperature": 1, "method": "plugin"}
    assert dmfp.iterates(belief, **asked).q_mean.values == pytest.approx(1)
    for initial in (0, 1e-300, np.zeros((2, 2))):
        first = dmfp.iterates(belief, initial=initial, **asked).q_mean.values
        assert first == pytest.approx(1 + 0.5 * np.log(2))
