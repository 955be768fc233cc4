"""The episodic loop."""

import numpy as np
import pytest
from statistics_checks import assert_within_errors

import dmfp
from dmfp.errors import InputError
from dmfp.learning.agents import default_agent
from dmfp.learning.episodes import Problem, explore, explore_many
from dmfp.learning.experience import Prior
from dmfp.models.deep_sea import deep_sea
from dmfp.models.environments import garnet, grid, river_swim


class Stubborn:
    """Weighs the actions alike in every state, and keeps the last belief."""

    def __init__(self, *weights):
        self.weights = np.array(weights, float)

    def policy(self, belief, rng):
        self.belief = belief
        return np.broadcast_to(self.weights, belief.space.shape)

    def policies(self, beliefs, rng):
        self.beliefs = beliefs
        return self.weights[:, None, None] * beliefs.live


@pytest.mark.parametrize(("size", "failure"), [(2, 0), (12, 0), (5, 0.2)])
def test_deep_sea_pays_only_for_going_right_throughout(size, failure):
    mdp = deep_sea(size, failure)
    assert np.flatnonzero(mdp.space.terminal).tolist() == [size**2]
    q = dmfp.solve(mdp, discount=1.0).q.values
    arrivals = (1 - failure) ** np.arange(size)
    assert q[0, 1] == pytest.approx(arrivals[-1] - 0.01 * arrivals.mean())
    assert q[np.arange(size) * (size + 1), 0] == pytest.approx(0)


def test_the_order_of_actions_tells_nothing(rng):
    """Always taking the second action finds the treasure as often as guessing does."""
    problems = [Problem(deep_sea(3), 3, Prior.deterministic(3))] * 1000
    found = explore_many(problems, Stubborn(0, 1), 1, rng).returns > 0.5
    assert_within_errors(found.mean(), 1 / 8, np.sqrt(7 / 64 / found.size))


@pytest.mark.parametrize("make", [lambda rng: grid(3), lambda rng: garnet(4, 2, 3, rng)])
def test_returns_and_shortfall_average_to_each_runs_exact_values(make, rng):
    mdps, episodes = [make(rng), make(rng)], 100
    states, actions = shape = mdps[0].space.shape
    problems = [Problem(mdp, 8, Prior.noisy(states), reward_noise=5.0) for mdp in mdps]
    history = explore_many(problems * 30, Stubborn(*[1] * actions), episodes, rng)
    for first, mdp in enumerate(mdps):
        best, random = (
            dmfp.solve(mdp, discount=1.0, horizon=8, policy=policy).v.values @ mdp.start
            for policy in (None, np.full(shape, 1 / actions))
        )
        for each, expected in zip(history, (random, best - random), strict=True):
            own = each[first::2]
            assert_within_errors(own.mean(), expected, own.std() / np.sqrt(own.size))


def test_the_agent_sees_its_own_steps_through_the_stated_noise(rng):
    mdp, agent, runs = dmfp.MDP.from_arrays([[[1.0]]], [[0.5]]), Stubborn(1), 1000
    explore_many([Problem(mdp, 3, Prior.noisy(1), 2.0)] * runs, agent, 2, rng)
    assert (agent.beliefs.visits == 3).all()
    noise = (4 * agent.beliefs.reward_mean - 1.5) / (2 * 3**0.5)
    assert_within_errors([noise.mean(), noise.var()], [0, 1], np.sqrt([1 / runs, 2 / runs]))


def test_an_own_agent_gets_a_belief_of_its_steps(rng):
    agent = Stubborn(1, 1)
    explore(Problem(deep_sea(3), 3, Prior.noisy(10)), agent, 5, rng)
    belief = agent.belief
    assert np.flatnonzero(belief.space.terminal).tolist() == [9]
    visits = (belief.concentration - 1)[:9].reshape(3, -1).sum(axis=-1)
    assert visits == pytest.approx(4)
    assert dmfp.solve(belief.mean_mdp, discount=0.9).v.values[9] == 0


@pytest.mark.parametrize("rule", ["dmfp", "pombu", "rmax"])
def test_one_run_is_the_same_by_either_route(rule):
    problem = Problem(grid(3), 10, Prior.noisy(9), reward_noise=0.3)
    one = explore(problem, default_agent(rule, 0.9), 15, np.random.default_rng(1))
    many = explore_many([problem], default_agent(rule, 0.9), 15, np.random.default_rng(1))
    assert one.shortfall == pytest.approx(many.shortfall[0])


@pytest.mark.parametrize("weights", [(0, 0), (2, -1), (np.nan, 1)])
def test_a_policy_that_is_no_distribution_is_refused(weights, rng):
    with pytest.raises(InputError, match="probabilities"):
        explore(Problem(river_swim(3), 5, Prior.noisy(3)), Stubborn(*weights), 1, rng)


def test_problems_of_different_sizes_are_refused(rng):
    problems = [Problem(river_swim(states), 5, Prior.noisy(3)) for states in (3, 4)]
    with pytest.raises(InputError, match="share their size"):
        explore_many(problems, Stubborn(1, 1), 1, rng)
