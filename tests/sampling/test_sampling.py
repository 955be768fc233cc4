"""Every fast sampler against NumPy's own, and the statistics against plain formulas."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from random_models import plain_draws, plain_iterate, random_arrays, random_policy, seeds
from scipy import sparse, stats
from statistics_checks import FALSE_ALARM, assert_within_errors

import dmfp
from dmfp import Belief, iterates, posterior
from dmfp.models.environments import grid
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Tally
from dmfp.sampling.values import Valuation, value_experiment
from dmfp.sampling.variates import (
    Gammas,
    _exponential_cells,
    exponentials,
    generator,
    sticks_needed,
)
from dmfp.solvers.objective import Objective


def counts(states, density):
    rng = np.random.default_rng(1)
    return np.ceil(20 * random_arrays(rng, states, 2, density)[0])


# One belief for each route through the sampler.
ALPHAS = {
    "flat": np.ones((12, 2, 12)),
    "flat, long rows": np.ones((20, 2, 20)),
    "scalar": np.full((12, 2, 12), 2.5),
    "sticks alone": np.full((30, 2, 30), 1 / 30),
    "dense counts": counts(12, 1.0),
    "sparse counts": counts(30, 0.05),
    "sparse counts and sticks": counts(30, 0.05) + 3 / 30,
    "dense counts and sticks": counts(30, 0.7) + 1 / 30,
    "counts and flat": counts(20, 0.2) + 1,
    "uneven prior": counts(30, 0.05) + np.linspace(0, 0.1, 60).reshape(30, 2, 1),
    "tiny": counts(6, 0.5) * 1e-4,
    "tiny scalar": np.full((3, 2, 3), 1e-3),
    "tiny sticks": np.full((30, 2, 30), 1e-4),
}


@pytest.mark.parametrize("by_outcome", [False, True])
@pytest.mark.parametrize("route", ALPHAS)
def test_draws_have_the_distribution_of_plain_ones(route, by_outcome, rng):
    alpha, draws = ALPHAS[route], 1500
    reward_mean = rng.normal(size=alpha.shape if by_outcome else alpha.shape[:2])
    belief = Belief.from_arrays(alpha, reward_mean, 0.05)
    fast = posterior(belief, discount=0.6, draws=draws, keep_draws=True)
    plain = plain_iterate(*plain_draws(rng, alpha, reward_mean, 0.05, draws), 0.6, 25)
    assert_within_errors(fast.q_mean, plain.mean(0), np.hypot(fast.q_mean_se, stats.sem(plain)))
    tests = stats.ks_2samp(fast.q_draws[:, :3].values, plain[:, :3], method="asymp")
    assert tests.pvalue.min() > FALSE_ALARM / tests.pvalue.size


@pytest.mark.parametrize("route", [route for route in ALPHAS if "tiny" not in route])
def test_a_dirichlet_mean_has_its_exact_moments(route, rng):
    alpha = ALPHAS[route]
    belief, y = Belief.from_arrays(alpha, np.ones(alpha.shape[:2]), 0), rng.normal(size=len(alpha))
    means = Sampler(belief).draw(generator(0), 4000).transitions.expect(np.tile(y, (4000, 1)))
    shares = alpha / alpha.sum(-1, keepdims=True)
    squares = (means - shares @ y) ** 2
    variance = (shares @ y**2 - (shares @ y) ** 2) / (alpha.sum(-1) + 1)
    assert_within_errors(means.mean(0), shares @ y, stats.sem(means))
    assert_within_errors(squares.mean(0), variance, stats.sem(squares))


@pytest.mark.parametrize("row", [3, 101])
def test_fast_exponentials_are_exponential(row):
    variates = exponentials(generator(0), (3_000_000 // row, row)).astype(float).ravel()
    assert variates.min() > 0
    assert stats.kstest(variates, "expon").pvalue > FALSE_ALARM
    assert stats.pearsonr(variates[:-1], variates[1:]).pvalue > FALSE_ALARM
    tail = stats.binomtest(np.count_nonzero(variates > 12.2), len(variates), np.exp(-12.2))
    assert tail.pvalue > FALSE_ALARM


def test_the_cells_keep_an_exponentials_moments():
    means = _exponential_cells().astype(float)
    assert_allclose(means.mean(), 1, rtol=1e-7)
    assert_allclose(means.var() + 1 / len(means), 1, rtol=2e-6)  # the last cell has variance 1


@pytest.mark.parametrize("draws", [1, 100_000])
def test_fast_gammas_are_gamma(draws):
    alphas = np.array([0.3, 1, 1, 2, 7.5, 300, 9e5])
    variates = Gammas(np.tile(alphas, 100_000 // draws)).draw(generator(0), draws).reshape(-1, 7)
    levels = stats.gamma(alphas).cdf(variates)
    assert stats.kstest(levels, "uniform").pvalue.min() > FALSE_ALARM / 7
    assert_within_errors(variates.mean(0), alphas, stats.sem(variates))
    assert_within_errors(np.corrcoef(levels.T)[np.triu_indices(7, 1)], 0, len(levels) ** -0.5)


@pytest.mark.parametrize("concentration", [1e-3, 1.0, 30.0])
def test_enough_sticks_keep_the_variance(concentration):
    sticks, c = sticks_needed(concentration), concentration
    left = (c / (c + 2)) ** np.arange(sticks)  # E of the squared remainder, before each break
    squares = left[:-1].sum() * 2 / ((c + 1) * (c + 2)) + left[-1]
    assert_allclose(squares, 1 / (c + 1), rtol=1e-6)


@pytest.mark.parametrize(
    ("alpha", "mean", "variance"),
    [
        ((2e-4, 6e-4), (0.25, 0.75), (0.187350,) * 2),
        ((3, 0, 1), (0.75, 0, 0.25), (0.0375, 0, 0.0375)),
    ],
)
def test_tiny_and_zero_parameters(alpha, mean, variance):
    # Action a pays 1 on reaching state a, so its Q at discount 0 is that probability.
    shape = (len(alpha),) * 3
    belief = Belief.from_arrays(
        np.broadcast_to(alpha, shape), np.broadcast_to(np.eye(len(alpha)), shape), 0
    )
    result = posterior(belief, discount=0, draws=20000).isel(state=0)
    assert np.isfinite(result.q_mean).all()
    assert_within_errors(result.q_mean, mean, result.q_mean_se)
    assert_within_errors(result.q_var, variance, result.q_var_se)


@pytest.mark.parametrize("discount", [0.5, 0.9, 0.9999])
@pytest.mark.parametrize("route", ["flat", "sparse counts", "sparse counts and sticks", "tiny"])
def test_each_draw_is_solved_to_its_tolerance(route, discount, rng):
    alpha = ALPHAS[route]
    belief = Belief.from_arrays(alpha, 100 + rng.random(alpha.shape[:2]), 1.0)
    valuation, models = Valuation(belief, Objective(discount)), Sampler(belief).draw(rng, 20)
    solution = valuation.solve(models, rng)
    assert solution.error <= valuation.tolerance < 1e-3
    drawn = zip(models.transitions.probabilities(), models.rewards(1.0), strict=True)
    exact = [dmfp.solve(dmfp.MDP.from_arrays(*arrays), discount=discount) for arrays in drawn]
    slack = solution.error + max(result.error_bound for result in exact)
    assert_allclose(solution.q, [result.q for result in exact], rtol=0, atol=slack)


@pytest.mark.parametrize("route", ["flat", "sparse counts"])
def test_a_rough_level_is_far_below_the_spread_and_leaves_the_gaps_in_q(route, rng):
    alpha, objective = ALPHAS[route], Objective(0.9999)
    belief = Belief.from_arrays(alpha, rng.random(alpha.shape[:2]), 1.0)
    rough, fine = Valuation(belief, objective, alone=True), Valuation(belief, objective)
    models = Sampler(belief).draw(rng, 200)
    q, exact = rough.solve(models, rng).q, fine.solve(models, rng).q
    assert 100 * fine.tolerance < rough.tolerance < 1e-4 * exact.std(axis=0).min()
    assert np.abs(q - exact).max() <= rough.tolerance + fine.tolerance
    assert np.abs(np.diff(q - exact)).max() <= 2 * fine.tolerance


def test_a_drawn_episode_without_a_mean_length_is_explained():
    belief = Belief.from_arrays([[[0.05, 0.05]], [[0, 1]]], [[1], [0]], 0)
    with pytest.raises(dmfp.NeverEndsError, match=r"in one drawn MDP.*below 1, here down to 0.05"):
        posterior(belief, discount=1)


@given(seeds, st.sampled_from([None, 7]), st.booleans(), st.sampled_from([0.0, 0.3]))
def test_a_belief_without_doubt_gives_the_known_values(seed, horizon, fixed, temperature):
    rng = np.random.default_rng(seed)
    _, rewards, available = random_arrays(rng, 6, 3)
    moves = np.eye(6)[rng.integers(6, size=(6, 3))]
    asked = {
        "discount": 0.9,
        "horizon": horizon,
        "temperature": temperature,
        "policy": random_policy(rng, available) if fixed else None,
    }
    known = dmfp.solve(dmfp.MDP.from_arrays(moves, rewards, available=available), **asked)
    for method in ("sampling", "plugin", "dmfp"):
        belief = Belief.from_arrays(moves, rewards, 0, available=available)
        result = posterior(belief, method=method, draws=3, **asked)
        assert_allclose(result.q_mean, known.q, atol=1e-6)
        assert_allclose(result.v_var, 0, atol=1e-12)


def test_streamed_statistics_are_those_of_the_draws(rng):
    result = posterior(isotropic_belief(100, 3, rng), discount=0.9, draws=700, keep_draws=True)
    q = result.q_draws.values
    assert_allclose(result.q_mean, q.mean(0))
    assert_allclose(result.q_var, q.var(0, ddof=1))
    assert_allclose(result.q_mean_se, stats.sem(q))
    assert_allclose(result.q_var_se, stats.sem((q - q.mean(0)) ** 2), rtol=0.01)
    assert_allclose(result.q_quantile, np.quantile(q, result["quantile"], axis=0))
    assert_allclose(result.v_draws, q.max(-1))
    assert_allclose(result.prob_optimal.sum("action"), 1)
    assert_allclose(result.prob_optimal, (q == q.max(-1, keepdims=True)).mean(0), atol=1.1 / 700)


def test_threads_and_shards_change_no_byte(rng):
    belief = isotropic_belief(300, 3, rng)
    one, three = (posterior(belief, discount=0.9, draws=200, threads=n) for n in (1, 3))
    xr.testing.assert_identical(one, three)
    experiment = value_experiment(belief, Objective(0.9), 200, seed=0)
    assert experiment.block_size < 20
    for shards in (3, 40):
        tally = Tally.merged(experiment.tally(shard, shards) for shard in range(shards))
        assert_array_equal(tally.summary(experiment.statistics)["q"].variance, one.q_var)
    assert not posterior(belief, discount=0.9, draws=200, seed=1).q_mean.equals(one.q_mean)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_memory_does_not_grow_with_the_draws(rng):
    belief = isotropic_belief(30, 2, rng)
    few, many = (
        peak_bytes(lambda n=n: posterior(belief, discount=0.9, draws=n, threads=1))
        for n in (4000, 40000)
    )
    assert many < 1.1 * few


def test_a_sparse_belief_is_never_expanded(rng):
    states = 20_000
    ring = sparse.vstack([sparse.eye_array(states, k=1), sparse.eye_array(states, k=-1)])
    belief = Belief.from_arrays(ring, rng.random((states, 2)), 0.1, prior=1 / states)
    assert peak_bytes(lambda: posterior(belief, discount=0.5, draws=2, threads=1)) < states**2 / 4


def test_a_draw_past_the_limit_is_refused():
    with pytest.raises(dmfp.InputError, match="the limit is"):
        posterior(Belief.from_arrays(1.0, np.ones((100_000, 2)), 1.0), discount=0.9)


def test_sampled_iterates_are_those_of_the_drawn_models(rng):
    belief, initial = isotropic_belief(20, 2, rng), rng.normal(size=(20, 2))
    path = iterates(belief, discount=0.9, iterations=60, draws=50, initial=initial, keep_draws=True)
    models = Sampler(belief).draw(generator(0, 0), 50)
    arrays = models.transitions.probabilities(), models.rewards(1.0)
    for step in (1, 2, 9, 60):
        plain = plain_iterate(*arrays, 0.9, step, q=initial)
        assert_allclose(path.q_draws.sel(iteration=step), plain, rtol=0, atol=1e-4)


@pytest.mark.parametrize("method", ["plugin", "dmfp"])
def test_an_iterate_is_the_value_with_that_horizon(method, rng):
    belief = Belief.from_arrays(ALPHAS["sparse counts"], rng.random((30, 2)), 1.0)
    path = iterates(belief, discount=0.8, iterations=120, method=method)
    for step, horizon in ((4, 4), (120, None)):
        result = posterior(belief, discount=0.8, horizon=horizon, method=method)
        assert_allclose(path.q_mean.sel(iteration=step), result.q_mean, rtol=1e-8)
        assert_allclose(path.v_var.sel(iteration=step), result.v_var, rtol=1e-7)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"alpha": -1}, "alpha is -1"),
        ({"alpha": 0}, "alpha is zero for every next state of state 0, action 0"),
        ({"alpha": np.ones((3, 2, 3))}, r"reward_mean has shape \(2, 2\)"),
        ({"reward_sd": [[1, 1], [1, -1]]}, r"reward_sd\[1, 1\] is -1"),
        ({"reward_mean": 0.0}, "sets the size"),
        ({"reward_law": stats.cauchy()}, "finite, positive variance"),
    ],
)
def test_bad_beliefs_are_refused(arguments, message):
    with pytest.raises(dmfp.InputError, match=message):
        Belief.from_arrays(
            **{"alpha": 1, "reward_mean": np.ones((2, 2)), "reward_sd": 1, **arguments}
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "dmpf"}, "choose from sampling"),
        ({"draws": 1}, "draws is 1"),
        ({"drawz": 9}, "no option 'drawz'"),
    ],
)
def test_bad_requests_are_refused(arguments, message, rng):
    with pytest.raises(dmfp.InputError, match=message):
        posterior(isotropic_belief(3, 2, rng), discount=0.9, **arguments)


def test_rounding_does_not_lure_an_undiscounted_policy_into_dawdling():
    for seed in range(25):
        belief = learned_belief(grid(7), 20, np.random.default_rng(seed), reward_noise=0)
        assert posterior(belief, discount=1, draws=150).v_quantile.max() < 1 + 1e-9


@pytest.mark.parametrize(
    ("route", "asked", "law"),
    [
        ("flat, long rows", {}, None),
        ("flat", {"temperature": 0.5}, None),
        ("sparse counts and sticks", {}, stats.expon()),
        ("sparse counts", {"policy": np.full((30, 2), 0.5)}, None),
    ],
)
def test_the_control_variate_sharpens_the_mean_without_moving_it(route, asked, law, rng):
    alpha = ALPHAS[route]
    means = rng.random(alpha.shape if "policy" in asked else alpha.shape[:2])
    belief = Belief.from_arrays(alpha, means, 1.0, reward_law=law)
    plain = posterior(belief, discount=0.8, draws=30000, seed=1, **asked)
    sharp = posterior(belief, discount=0.8, draws=1000, control_variate=True, **asked)
    for name in ("q", "v"):
        errors = np.hypot(sharp[f"{name}_mean_se"], plain[f"{name}_mean_se"])
        assert_within_errors(sharp[f"{name}_mean"], plain[f"{name}_mean"], errors)
    assert (sharp.q_mean_se < sharp.q_sd / np.sqrt(1000) / 2).all()


def test_the_control_variate_states_its_own_error(rng):
    belief = isotropic_belief(20, 2, rng)
    runs = [
        posterior(belief, discount=0.9, draws=300, seed=seed, control_variate=True)
        for seed in range(100)
    ]
    means, errors = np.array([(run.q_mean[0, 0], run.q_mean_se[0, 0]) for run in runs]).T
    squares = (means - means.mean()) ** 2
    assert_within_errors(squares.mean(), np.mean(errors**2), stats.sem(squares))
