"""Gymnasium's toy-text environments give their known values, or are refused."""

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv

import dmfp


@pytest.mark.parametrize(
    ("name", "discount", "state", "value"),
    [("FrozenLake", 0.99, 0, 0.542026), ("CliffWalking", 0.9, 36, -7.458134), ("Taxi", 0.9, 0, 17)],
)
def test_gymnasium_toy_text(name, discount, state, value):
    newest = max(key for key in gymnasium.registry if key.startswith(f"{name}-v"))
    mdp = dmfp.MDP.from_gymnasium(gymnasium.make(newest))
    assert dmfp.solve(mdp, discount=discount).v.sel(state=state) == pytest.approx(value, abs=1e-6)


def test_the_holes_and_the_goal_of_frozen_lake_earn_no_entropy():
    lake = gymnasium.make("FrozenLake-v1")
    values = dmfp.solve(dmfp.MDP.from_gymnasium(lake), discount=0.9, temperature=1).v
    assert np.flatnonzero(values == 0).tolist() == [5, 7, 11, 12, 15]


def test_an_environment_without_a_table_is_refused():
    with pytest.raises(dmfp.InputError, match="toy-text"):
        dmfp.MDP.from_gymnasium(gymnasium.make("CartPole-v1"))


class OwnWrapper(gymnasium.Wrapper):
    pass


class CostlyLake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest


@pytest.mark.parametrize(
    ("wrap", "named"),
    [
        (lambda env: wrappers.TransformReward(env, lambda reward: 2 * reward), "TransformReward"),
        (lambda env: wrappers.TimeLimit(wrappers.StickyAction(env, 0.5), 9), "StickyAction"),
        (OwnWrapper, "OwnWrapper"),
        (lambda env: TaxiEnv(fickle_passenger=True), "fickle_passenger"),
        (lambda env: CostlyLake(), "CostlyLake overrides the step"),
    ],
)
def test_an_environment_that_departs_from_its_table_is_refused(wrap, named):
    with pytest.raises(dmfp.InputError, match=named):
        dmfp.MDP.from_gymnasium(wrap(gymnasium.make("FrozenLake-v1")))


def test_a_wrapper_that_only_watches_is_accepted():
    lake = wrappers.RecordEpisodeStatistics(gymnasium.make("FrozenLake-v1"))
    values = dmfp.solve(dmfp.MDP.from_gymnasium(lake), discount=0.99).v
    assert values[0] == pytest.approx(0.542026, abs=1e-6)


def test_an_episode_that_is_done_collects_no_terminal_value():
    lake = dmfp.MDP.from_gymnasium(gymnasium.make("FrozenLake-v1", is_slippery=False))
    last_step = dmfp.solve(lake, discount=1, horizon=1, terminal_value=5).q
    assert last_step.sel(state=14).values.tolist() == [5, 5, 1, 5]
    with pytest.raises(dmfp.InputError, match="never be paid in state 15"):
        dmfp.solve(lake, discount=1, horizon=1, terminal_value={15: 1})
