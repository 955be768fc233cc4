"""The episodic loop, the belief update and the exploring agents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from statistics_checks import assert_within_errors

import dmfp
from dmfp.learning.agents import EpsilonGreedy, PosteriorSampling
from dmfp.learning.episodes import Problem, explore
from dmfp.learning.experience import Experience, Prior
from dmfp.learning.field_agents import ClosureBonus, MeanFieldBonus, narrowed, seen_states
from dmfp.learning.planning import dense
from dmfp.learning.uncertainty_agents import UncertaintyBonus
from dmfp.models.deep_sea import deep_sea
from dmfp.models.environments import garnet, grid, river_swim
from dmfp.models.learned import learned_belief
from dmfp.sampling.draws import Sampler
from dmfp.studies.deep_sea import compute as study
from dmfp.studies.deep_sea.settings import Settings
from dmfp.studies.shared.exploration import new_agent
from dmfp.studies.shared.exploration_settings import RULES, AgentSettings

OPTIONS = {"epsilon": 0.1, "spread": 1.0, "bonus": 1.0}


def settings_of(rule):
    return AgentSettings(rule=rule, **{key: OPTIONS[key] for key in RULES[rule]})


def sea(size):
    return Problem(deep_sea(size), size, Prior.deterministic(size))


class Stubborn:
    """Weighs the actions alike in every state, and keeps the last belief."""

    def __init__(self, *weights):
        self.weights = weights

    def policy(self, belief, rng):
        self.belief = belief
        return np.broadcast_to(self.weights, belief.space.shape) * belief.space.available


@pytest.mark.parametrize("size", [2, 5, 12])
def test_deep_sea_pays_only_for_going_right_throughout(size):
    mdp = deep_sea(size)
    assert np.flatnonzero(mdp.space.terminal).tolist() == [size**2]
    q = dmfp.solve(mdp, discount=1.0).q.values
    diagonal = np.arange(size) * (size + 1)
    assert q[0, 1] == pytest.approx(0.99)
    assert q[diagonal, 0] == pytest.approx(0)


def test_update_is_conjugate():
    experience = Experience(deep_sea(2).space, Prior(alpha=0.5, reward_precision=4, repeats=2))
    for reward, next_state in [(1.0, 2), (2.0, 2), (6.0, 3)]:
        experience.record(0, 1, reward, next_state)
    belief = experience.belief()
    rows = belief.mean_mdp.transitions.probabilities()[0]
    assert rows[0, 1] == pytest.approx(np.array([0.5, 0.5, 4.5, 2.5, 0.5]) / 8.5)
    assert rows[0, 0] == pytest.approx(0.2)
    assert rows[4, :, 4] == pytest.approx(1)
    assert belief.reward_mean[0] == pytest.approx([0, 8 * 9 / 25])
    assert belief.reward_sd[[0, 4]] == pytest.approx(np.array([[1, 0.2], [0, 0]]))
    assert np.flatnonzero(seen_states(belief)).tolist() == [0, 2, 3, 4]


def test_the_order_of_actions_tells_nothing(rng):
    """Always taking the second action finds the treasure as often as guessing does."""
    runs = 400
    found = [explore(sea(3), Stubborn(0, 1), 1, rng).returns[0] > 0.5 for _ in range(runs)]
    assert_within_errors(np.mean(found), 1 / 8, np.sqrt(7 / 64 / runs))


def test_returns_and_shortfall_average_to_the_exact_values(rng):
    mdp, episodes = river_swim(3), 1500
    history = explore(Problem(mdp, 8, Prior.noisy(3)), Stubborn(0.5, 0.5), episodes, rng)
    best, random = (
        float(dmfp.solve(mdp, discount=1.0, horizon=8, policy=policy).v[0])
        for policy in (None, np.full((3, 2), 0.5))
    )
    for measured, expected in zip(history, (random, best - random), strict=True):
        assert_within_errors(measured.mean(), expected, measured.std() / np.sqrt(episodes))


@pytest.mark.parametrize("rule", ["greedy", "epsilon_greedy", "dmfp", "dmfp_everywhere", "closure"])
def test_ties_are_shared(rule, rng):
    belief = Experience(deep_sea(3).space, Prior.deterministic(3)).belief()
    assert new_agent(settings_of(rule), 0.9).policy(belief, rng) == pytest.approx(0.5)


@pytest.mark.parametrize("rule", RULES)
def test_no_agent_takes_an_unavailable_action(rule, rng):
    available = np.arange(3) <= np.arange(5)[:, None] % 3
    transitions = rng.dirichlet(np.ones(5), (5, 3))
    mdp = dmfp.MDP.from_arrays(transitions, -rng.random((5, 3)), available=available)
    watcher = Stubborn(1, 1, 1)
    explore(Problem(mdp, 5, Prior.noisy(5)), watcher, 4, rng)
    policy = new_agent(settings_of(rule), 0.9).policy(watcher.belief, rng)
    assert not policy[~watcher.belief.space.available].any()
    assert policy.sum(axis=-1) == pytest.approx(1)


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"epsilon_greedy"}))
def test_with_much_data_agents_act_optimally(rule, rng):
    mdp = garnet(8, 3, 3, rng)
    policy = new_agent(settings_of(rule), 0.9).policy(learned_belief(mdp, 10**9, rng), rng)
    assert policy == pytest.approx(dmfp.solve(mdp, discount=0.9).policy.values)


def test_dithering_has_the_stated_chance(rng):
    belief = learned_belief(garnet(4, 2, 2, rng), 5, rng)
    policy = EpsilonGreedy(0.9, 0.3).policy(belief, rng)
    assert np.sort(policy) == pytest.approx(np.tile([0.15, 0.85], (4, 1)))


def test_posterior_sampling_takes_an_action_as_often_as_it_is_best(rng):
    belief = dmfp.Belief.from_arrays(1.0, [[0.0, 1.0]], [[0.6, 0.8]])
    agent, runs, chance = PosteriorSampling(0.5), 500, 0.841345  # Φ(1)
    taken = np.mean([agent.policy(belief, rng)[0, 1] for _ in range(runs)])
    assert_within_errors(taken, chance, np.sqrt(chance * (1 - chance) / runs))


@pytest.mark.parametrize(("exact", "expected"), [(False, 21.3125), (True, 15.6875)])
def test_uncertainty_of_many_models_is_that_of_the_toy_example(exact, expected, rng):
    alpha = np.zeros((5, 1, 5))
    alpha[0, 0, [2, 1]], alpha[2, 0, [3, 4]], alpha[[1, 3, 4], 0, 4] = (58.5, 31.5), (44.1, 53.9), 1
    belief = dmfp.Belief.from_arrays(alpha, np.array([[0, 0, 0, 100.0, 0]]).T, 0.0)
    agent, policy, repeats = UncertaintyBonus(1.0, 1.0, exact), belief.space.live * 1.0, 12
    estimates = []
    for _ in range(repeats):
        drawn = Sampler(belief).draw(rng, 1000)
        models, rewards = dense(drawn.transitions, np.float32), drawn.rewards(belief.reward_sd)
        q, u = agent.moments(belief.mean_mdp, models, rewards, policy)
        estimates.append(u[0, 0])
    assert q[0, 0] == pytest.approx(29.25)
    assert_within_errors(np.mean(estimates), expected, np.std(estimates, ddof=1) / repeats**0.5)


@given(seed=st.integers(0, 2**32), spread=st.floats(0.01, 1))
def test_narrowing_keeps_the_mean_model(seed, spread):
    rng = np.random.default_rng(seed)
    belief = learned_belief(garnet(5, 2, 3, rng), 4, rng, prior=0.3)
    spreads = spread * rng.uniform(0.5, 1, 5)
    narrow = narrowed(belief, spreads)
    before, after = (each.mean_mdp.transitions.probabilities() for each in (belief, narrow))
    assert after == pytest.approx(before)
    assert narrow.reward_sd == pytest.approx(spreads[:, None] * belief.reward_sd)
    assert narrow.concentration * spreads[:, None] ** 2 == pytest.approx(belief.concentration)


def test_warm_starts_change_no_episode():
    class Cold:
        def policy(self, belief, rng):
            return MeanFieldBonus(0.99, 1, 1).policy(belief, rng)

    warm, cold = (
        explore(sea(5), agent, 40, np.random.default_rng(1)).returns
        for agent in (MeanFieldBonus(0.99, 1, 1), Cold())
    )
    assert warm.tolist() == cold.tolist()


def test_a_closure_without_solution_leaves_the_episode_to_dmfp(rng, monkeypatch):
    monkeypatch.setattr("dmfp.theory.closure.MAX_STEPS", 1)
    belief = learned_belief(grid(3), 2, rng, prior=0.1)
    agent = ClosureBonus(0.9, 1, 1)
    assert agent.policy(belief, rng) == pytest.approx(MeanFieldBonus(0.9, 1, 1).policy(belief, rng))
    assert agent.unsettled == 1


def test_study_tells_directed_exploration_from_dithering():
    agents = {rule: settings_of(rule) for rule in ("epsilon_greedy", "dmfp")} | {"psrl": None}
    settings = Settings(seed=0, sizes=[7, 8], episodes=60, seeds=2, discount=0.99, agents=agents)
    data = study.combine(settings, [task() for task in study.tasks(settings)])
    assert data.regret.dims == ("agent", "size", "seed")
    assert data.agent.values.tolist() == ["epsilon_greedy", "dmfp"]
    assert all("long_name" in variable.attrs for variable in data.variables.values())
    assert (data.search <= data.regret).all()
    assert (data.regret.sel(agent="dmfp") < 2 * data.cover).all()
    assert (data.regret.sel(agent="epsilon_greedy") > 2 * data.cover).all()


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"rule": "psrl", "bonus": 1}, "psrl takes no setting"),
        ({"rule": "dmfp", "bonus": 1}, "dmfp takes spread and bonus"),
        ({"rule": "epsilon_greedy", "epsilon": 2}, "less than or equal to 1"),
    ],
)
def test_settings_must_fit_the_rule(block, message):
    with pytest.raises(ValidationError, match=message):
        AgentSettings(**block)
