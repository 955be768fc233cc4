import numpy as np
from claim_checks import run_study
from random_models import plain_draws, plain_iterate
from statistics_checks import assert_within_errors

from dmfp.studies.shared.estimates import jackknife


def test_the_kurtosis_under_sparse_rows_against_a_plain_sampler(rng):
    small = {"states": [4], "discounts": [0.5], "horizons": [2], "draws": 10, "fewest_draws": 10}
    tails = {"tail_states": [5, 12], "tail_concentrations": [1], "tail_draws": 20000}
    data = run_study("horizon", **small, **tails, belief={"reward_mean_range": [0, 0]})
    arrays = plain_draws(rng, np.full((12, 2, 12), 1 / 12), np.zeros((12, 2)), 1.0, 20000)
    for steps in (5, 12):
        q = plain_iterate(*arrays, 1.0, steps, lambda q: q.max(-1))
        powers = {str(k): ((q - q.mean()) ** k).mean((1, 2)) for k in (2, 4)}
        plain = jackknife(lambda mean: {"excess": mean["4"] / mean["2"] ** 2 - 3}, powers)
        cell = data.sel(rows="α = 1/N", tail_states=12, steps=steps)
        se = np.hypot(cell.kurtosis_by_rows_se, plain.excess_se)
        assert_within_errors(cell.kurtosis_by_rows, plain.excess, se)
        assert plain.excess > 3 * plain.excess_se
    own = data.kurtosis_by_rows.sel(rows="α = 1", tail_states=12, steps=12)
    assert data.tail_kurtosis.sel(tail_states=12) == own
