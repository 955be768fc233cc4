"""The exploring agents."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from statistics_checks import assert_within_errors

import dmfp
from dmfp.errors import ConvergenceError, InputError
from dmfp.learning.agents import AGENTS, default_agent
from dmfp.learning.baseline_agents import UCBVI, EpsilonGreedy, PosteriorSampling, RMax
from dmfp.learning.batch import RunBeliefs
from dmfp.learning.episodes import Problem, explore, explore_many
from dmfp.learning.experience import Prior
from dmfp.learning.field_agents import ClosureBonus, MeanFieldBonus, narrowed
from dmfp.learning.rules import RULES, TUNED
from dmfp.learning.uncertainty_agents import DrawnModels, UncertaintyBonus
from dmfp.models.deep_sea import deep_sea
from dmfp.models.environments import garnet, grid
from dmfp.models.learned import learned_belief


def sea(size):
    return Problem(deep_sea(size), size, Prior.deterministic(size))


def scores(agent, belief, rng):
    """The scores [state, action], once the agent's plan has stopped moving."""
    beliefs = RunBeliefs.of(belief)
    for _ in range(30):
        agent.policies(beliefs, rng)
    return agent.scores(beliefs, rng)[:, 0].T


def test_every_rule_has_an_agent_and_tuned_settings():
    assert AGENTS.keys() == RULES.keys() == TUNED.keys()
    with pytest.raises(InputError, match="no rule 'r-max'"):
        default_agent("r-max", 0.9)
    with pytest.raises(InputError, match="discount"):
        default_agent("dmfp", 1.0)


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"psrl", "exact_ube"}))
def test_ties_are_shared(rule, rng):
    belief = dmfp.Belief.from_arrays(0.25, np.zeros((4, 3)), 1.0)
    # Clark's fold of three actions is not quite symmetric.
    assert default_agent(rule, 0.9).policy(belief, rng) == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("rule", RULES)
def test_no_agent_takes_an_unavailable_action(rule, rng):
    """`explore` refuses a policy that would."""
    available = np.arange(3) >= np.arange(5)[:, None] % 3
    transitions = rng.dirichlet(np.ones(5), (5, 3))
    mdp = dmfp.MDP.from_arrays(transitions, -rng.random((5, 3)), available=available)
    history = explore(Problem(mdp, 5, Prior.noisy(5)), default_agent(rule, 0.9), 6, rng)
    assert (history.returns < 0).all()


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"epsilon_greedy"}))
def test_with_much_data_agents_act_optimally(rule, rng):
    mdp = garnet(8, 3, 3, rng)
    policy = default_agent(rule, 0.9).policy(learned_belief(mdp, 10**9, rng), rng)
    assert policy == pytest.approx(dmfp.solve(mdp, discount=0.9).policy.values)


def test_the_papers_agent_scores_the_dmfp_posterior(rng):
    belief = dmfp.Belief.from_arrays(1.0, rng.random((6, 2)), rng.uniform(0.2, 2, (6, 2)))
    theory = dmfp.posterior(belief, discount=0.9, method="dmfp")
    expected = theory.q_mean.values + 1.5 * theory.q_var.values**0.5
    assert scores(AGENTS["paper"](0.9, bonus=1.5), belief, rng) == pytest.approx(expected, rel=1e-5)


def test_rmax_tries_a_pair_until_it_is_known(rng):
    belief = dmfp.Belief.from_arrays(
        [[[2, 0], [3, 0]], [[0, 9], [0, 9]]], [[0.1, 0.5], [0, 0]], 0.0
    )
    assert scores(RMax(0.5, 3, 1.0), belief, rng)[0] == pytest.approx([2, 1.5])
    assert scores(RMax(0.5, 2, 1.0), belief, rng)[0] == pytest.approx([0.6, 1])


def test_ucbvi_adds_bernsteins_bonus_up_to_its_cap(rng):
    """From state 0, four visits split evenly between a state worth 0 and one worth 1 + 1."""
    alpha = np.zeros((3, 1, 3))
    alpha[0, 0, 1:], alpha[1, 0, 1], alpha[2, 0, 2] = 2, 1e12, 1e12
    belief = dmfp.Belief.from_arrays(alpha, [[0.0], [0.0], [1.0]], 0.0)
    expected = 0.5 * 1 + 3 * (0.25 * 1 / 4) ** 0.5 + 2 / 4
    assert scores(UCBVI(0.5, 3, 2, 10), belief, rng)[0, 0] == pytest.approx(expected)
    assert scores(UCBVI(0.5, 30, 2, 1.5), belief, rng)[0, 0] == pytest.approx(3)


def test_dithering_has_the_stated_chance(rng):
    belief = learned_belief(garnet(4, 2, 2, rng), 5, rng)
    policy = EpsilonGreedy(0.9, 0.3).policy(belief, rng)
    assert np.sort(policy) == pytest.approx(np.tile([0.15, 0.85], (4, 1)))


def test_sampling_and_softness_take_an_action_as_often_as_it_is_best(rng):
    belief = dmfp.Belief.from_arrays(1.0, [[0.0, 1.0]], [[0.6, 0.8]])
    agent, runs, chance = PosteriorSampling(0.5), 400, norm.cdf(1)
    taken = np.mean([agent.policy(belief, rng)[0, 1] for _ in range(runs)])
    assert_within_errors(taken, chance, np.sqrt(chance * (1 - chance) / runs))
    assert EpsilonGreedy(0.5, softness=1).policy(belief, rng)[0, 1] == pytest.approx(chance)


@pytest.mark.parametrize("closed_form", [False, True])
@pytest.mark.parametrize(("exact", "expected"), [(False, 21.3125), (True, 15.6875)])
def test_uncertainty_of_many_models_is_that_of_the_toy_example(
    exact, expected, closed_form, rng, monkeypatch
):
    for floor in ("LOCAL_FLOOR", "CLOSED_FORM_FLOOR"):
        monkeypatch.setattr(f"dmfp.learning.uncertainty_agents.{floor}", -np.inf)
    alpha = np.zeros((5, 1, 5))
    alpha[0, 0, [2, 1]], alpha[2, 0, [3, 4]], alpha[[1, 3, 4], 0, 4] = (58.5, 31.5), (44.1, 53.9), 1
    belief = dmfp.Belief.from_arrays(alpha, np.array([[0, 0, 0, 100.0, 0]]).T, 0.0)
    beliefs, agent = RunBeliefs.of(belief), UncertaintyBonus(1 - 1e-12, 1.0, exact, closed_form)
    agent.policies(beliefs, rng)
    estimates = []
    for _ in range(12):
        drawn = DrawnModels.draw(beliefs, 1000, rng)
        q, u = agent.moments(beliefs, drawn, beliefs.live * 1.0, np.arange(1))
        estimates.append(u[0, 0, 0])
    assert q[0, 0, 0] == pytest.approx(29.25)
    assert_within_errors(np.mean(estimates), expected, np.std(estimates, ddof=1) / 12**0.5 + 1e-6)


@settings(max_examples=20)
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


@pytest.mark.parametrize("rule", ["dmfp", "pombu", "closure"])
def test_an_agent_can_be_used_again(rule):
    problem, agent = Problem(grid(3), 10, Prior.noisy(9)), default_agent(rule, 0.9)
    first, second = (explore(problem, agent, 12, np.random.default_rng(1)) for _ in range(2))
    assert first.shortfall.tolist() == second.shortfall.tolist()


def test_each_run_can_have_its_own_setting(rng):
    agent = MeanFieldBonus(0.99, spread=np.array([[1], [1e-6]]), bonus=np.array([[1], [0]]))
    found = explore_many([sea(10)] * 2, agent, 40, rng).returns[:, -1] > 0.5
    assert found.tolist() == [True, False]


def test_a_closure_without_solution_leaves_the_episode_to_dmfp(rng, monkeypatch):
    def unsettled(*arguments):
        raise ConvergenceError("no solution")

    monkeypatch.setattr("dmfp.learning.field_agents.settle", unsettled)
    belief = learned_belief(grid(3), 2, rng, prior=0.1)
    agent = ClosureBonus(0.9, 1, 1)
    assert agent.policy(belief, rng) == pytest.approx(MeanFieldBonus(0.9, 1, 1).policy(belief, rng))
    assert agent.unsettled == {0: 1}
