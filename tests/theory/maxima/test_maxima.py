"""The maximum of independent variables: against tables, adaptive quadrature and sampling."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from random_models import seeds
from scipy import integrate, special, stats
from statistics_checks import assert_within_errors

import dmfp
from dmfp.models.laws import RewardLaw
from dmfp.theory.maxima import BOUNDS, MAXIMA, maximum

COUNTS = (2, 3, 5, 10, 100, 1000)
LAWS = {
    "uniform": stats.uniform(),
    "exponential": stats.expon(scale=3),
    "laplace": stats.laplace(),
    "beta": stats.beta(2, 5),
    "infinite density": stats.beta(0.5, 0.5),
    "kink off the median": stats.triang(0.2),
    "a law for each": stats.gamma(np.array([[0.5, 1, 2, 30]]), loc=7),
}


def mixed_scales(seed, rows=1, least=-9):
    """Variables with close means, far-apart scales, constants and absentees."""
    rng = np.random.default_rng(seed)
    shape = (rows, rng.integers(2, 7))
    sd = 10 ** rng.uniform(rng.choice([least, -1]), 0, shape) * (rng.random(shape) < 0.85)
    mean = rng.normal(size=shape) * 10 ** rng.uniform(least, 0.5, shape)
    mean[:, 1:][rng.random(shape)[:, 1:] < 0.1] = -np.inf
    return mean, sd


def by_adaptive_quadrature(mean, sd):
    mean, sd = mean[np.isfinite(mean)], sd[np.isfinite(mean)]
    floor, random = (mean - 9 * sd).max(), sd > 0
    edges = np.unique(np.maximum(mean + np.c_[[-9, -3, 0, 3, 9]] * sd, floor))

    def tails(x):
        above = 1 - special.ndtr((x - mean[random]) / sd[random]).prod()
        return above * np.array([1, 2 * (x - floor)])

    parts = [
        integrate.quad_vec(tails, low, high, epsabs=1e-12 * sd.max() ** 2)[0]
        for low, high in pairwise(edges)
    ]
    first, second = sum(parts, np.zeros(2))
    return floor + first, second - first**2


def assert_matches_draws(result, values, chances):
    root = np.sqrt(len(values))
    square = (values - values.mean(0)) ** 2
    for expected, draws in zip(result, (values, square, chances), strict=True):
        assert_within_errors(draws.mean(0), expected, draws.std(0) / root)


@pytest.mark.parametrize(
    ("method", "expected", "tolerance"),
    [
        ("exact", [0.56418958, 0.84628438, 1.16296447, 1.53875273, 2.50759364, 3.24143577], 2e-8),
        ("gumbel", [0.7485, 0.9862, 1.2779, 1.6309, 2.5565, 3.2718], 5e-5),
        ("penultimate", [0.5463, 0.8306, 1.1498, 1.5285, 2.5032, 3.2394], 5e-5),
        ("aven", np.sqrt(np.array(COUNTS) - 1), 1e-12),
        ("bertsimas", np.sqrt(np.array(COUNTS) - 1), 1e-12),
    ],
)
def test_standard_normals(method, expected, tolerance):
    means = [dmfp.expected_max(np.zeros(count), 1, method) for count in COUNTS]
    assert means == pytest.approx(expected, abs=tolerance)


def test_variance_of_standard_normals():
    variances = [float(maximum(np.zeros(count), 1.0).variance) for count in COUNTS]
    expected = [0.68169011, 0.55946720, 0.44753407, 0.34434382, 0.18440481, 0.12345542]
    assert variances == pytest.approx(expected, abs=2e-8)
    for method, error in (("gumbel", 0.04), ("penultimate", 0.1)):
        assert maximum(np.zeros(1000), 1.0, method).variance == pytest.approx(0.12346, rel=error)


def test_bertsimas_example():
    bound = dmfp.expected_max([0, 0.5, 1], [1, 2, 0.5], "bertsimas")
    assert bound == pytest.approx(2.2376572, abs=1e-7)


@given(seeds)
def test_exact_at_mixed_scales(seed):
    (mean,), (sd,) = mixed_scales(seed)
    top, variance = by_adaptive_quadrature(mean, sd)
    result = maximum(mean, sd)
    assert result.mean == pytest.approx(top, abs=1e-7 * sd.max() + 1e-15)
    assert result.variance == pytest.approx(variance, abs=1e-7 * sd.max() ** 2 + 1e-15)


def test_narrow_rivals_share_what_a_wide_one_leaves():
    chances = maximum(np.array([5, 5 + 1e-9, 5]), np.array([1e-9, 1e-9, 1])).chances
    expected = np.array([special.ndtr(-(0.5**0.5)), special.ndtr(0.5**0.5), 1]) / 2
    assert chances == pytest.approx(expected, abs=1e-7)


@given(seeds)
def test_the_two_quadratures_agree_row_by_row(seed):
    mean, sd = mixed_scales(seed, rows=20)
    fast, general = maximum(mean, sd), maximum(mean, sd, law=RewardLaw(stats.norm()))
    for one, other, tolerance in zip(fast, general, (1e-7, 1e-7, 1e-5), strict=True):
        assert one == pytest.approx(other, abs=tolerance)


def test_rows_are_independent_across_chunks(rng):
    mean, sd = rng.normal(size=(2, 9000, 4)), rng.exponential(size=(9000, 4))
    whole, few = maximum(mean, sd), maximum(mean[:, ::500], sd[::500])
    for everything, some in zip(whole, few, strict=True):
        assert everything[:, ::500] == pytest.approx(some, abs=1e-6)


@given(seeds)
def test_bounds_hold_for_every_law(seed):
    mean, sd = mixed_scales(seed, rows=5)
    law = RewardLaw([None, stats.expon(), stats.uniform()][seed % 3])
    exact = maximum(mean, sd, law=law).mean
    bound = {name: maximum(mean, sd, name, law=law).mean for name in BOUNDS}
    assert (bound["jensen"] <= exact + 1e-7).all()
    assert (exact <= np.minimum(bound["aven"], bound["bertsimas"]) + 1e-7).all()
    assert (bound["bertsimas"] <= bound["aven"] + 1e-12).all()


@pytest.mark.parametrize(
    ("method", "options"),
    [(method, {}) for method in MAXIMA if method != "clark"]
    + [("exact", {"law": RewardLaw(stats.expon())})]
    + [("exact", {"temperature": temperature}) for temperature in (0.3, 2000.0)],
)
def test_chances_are_the_gradient(method, options):
    mean, sd, step = np.array([0.3, 0, -0.5, 0.6]), np.array([1, 0.1, 2, 0]), 1e-3 * np.eye(4)
    up, down = (maximum(mean + sign * step, sd, method, **options).mean for sign in (1, -1))
    chances = maximum(mean, sd, method, **options).chances
    assert chances == pytest.approx((up - down) / 2e-3, abs=1e-5)
    assert chances.sum() == pytest.approx(1)


@pytest.mark.parametrize("method", MAXIMA)
def test_constants_ties_and_absentees(method):
    mean = np.array([[2, -np.inf, 2, 1], [-np.inf, 3, -np.inf, -np.inf], [-np.inf] * 4])
    result = maximum(mean, np.array([[0.0], [2], [1]]), method)
    assert result.mean.tolist() == [2, 3, -np.inf]
    assert result.variance == pytest.approx([0, 4, 0])
    assert result.chances.tolist() == [[0.5, 0, 0.5, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert dmfp.expected_max([7], 3, method) == 7


def test_closed_forms_of_other_laws():
    for count in (2, 7, 1000):
        uniform = maximum(np.full(count, 0.5), 12**-0.5, law=RewardLaw(stats.uniform()))
        assert uniform.mean == pytest.approx(count / (count + 1), abs=1e-9)
        assert uniform.variance == pytest.approx(count / (count + 1) ** 2 / (count + 2), abs=1e-9)
        exponential = maximum(np.ones(count), 1.0, law=RewardLaw(stats.expon()))
        ranks = np.arange(1.0, count + 1)
        assert exponential.mean == pytest.approx(np.sum(1 / ranks), abs=1e-8)
        assert exponential.variance == pytest.approx(np.sum(ranks**-2), abs=1e-7)


@pytest.mark.parametrize("temperature", [0.0, 0.4])
@pytest.mark.parametrize("name", LAWS)
def test_other_laws_against_sampling(name, temperature, rng):
    law = RewardLaw.create(LAWS[name], (1, 4))
    mean, sd = np.array([[0.3, 0, -0.5, 0.4]]), np.array([[1, 0.5, 2, 0]])
    x = mean + sd * law.draw(rng, (100_000, 1, 4))
    values, chances = x.max(-1), x == x.max(-1, keepdims=True)
    if temperature:
        values = temperature * special.logsumexp(x / temperature, axis=-1)
        chances = special.softmax(x / temperature, axis=-1)
    assert_matches_draws(maximum(mean, sd, law=law, temperature=temperature), values, chances)


@pytest.mark.parametrize("temperature", [0.25, 0.5, 1, 3, 100, 990, 1010, 1e7])
def test_soft_maximum_against_a_product_rule(temperature):
    z = np.linspace(-8, 8, 161)
    weights = special.softmax(-(z**2) / 2)
    x, y = z[:, None] / temperature, (0.3 + 0.5 * z) / temperature
    gain = temperature * (y + np.log1p(np.expm1(x - y) / 2))  # less ε log 2
    mean = weights @ gain @ weights
    result = maximum(np.array([0, 0.3]), np.array([1, 0.5]), temperature=temperature)
    assert result.mean - temperature * np.log(2) == pytest.approx(mean, abs=1e-8)
    assert result.variance == pytest.approx(weights @ (gain - mean) ** 2 @ weights, rel=1e-5)


@pytest.mark.parametrize("law", [None, stats.uniform()])
@pytest.mark.parametrize("temperature", [1e-9, 1e-300])
def test_soft_maximum_tends_to_the_hard_one(law, temperature):
    mean, sd = mixed_scales(1, rows=6, least=-4)
    hard = maximum(mean, sd, law=RewardLaw(law))
    soft = maximum(mean, sd, law=RewardLaw(law), temperature=temperature)
    assert soft.mean == pytest.approx(hard.mean, abs=1e-7)
    assert soft.variance == pytest.approx(hard.variance, abs=1e-7)


@pytest.mark.parametrize("method", MAXIMA)
@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_expected_max_in_any_unit(method, unit):
    mean, sd = np.array([[0, 0.5, 1], [1, 1, -2]]), np.array([1, 2, 0.5])
    scaled = dmfp.expected_max(mean * unit, sd * unit, method)
    assert scaled / unit == pytest.approx(dmfp.expected_max(mean, sd, method))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, np.nan], 1), r"mean\[1\] is nan"),
        (([0, np.inf], 1), r"mean\[1\] is inf"),
        (([0, 1], [1, -1]), r"sd\[1\] is -1"),
        (([0, 1], [1, 1, 1]), "shape"),
        ((0, 1), "last axis"),
        (([], 1), "last axis"),
        ((["a"], 1), "real numbers"),
        (([0, 1], 1, "weibull"), "choose from exact, clark"),
    ],
)
def test_expected_max_refuses(arguments, message):
    with pytest.raises(dmfp.InputError, match=message):
        dmfp.expected_max(*arguments)
