import numpy as np
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp.studies.shared.estimates import fitted_power, jackknife


def test_standard_errors_match_the_scatter_of_repeats(rng):
    x = np.geomspace(1, 100, 6)
    slopes = np.array(
        [fitted_power(x, (1 + 0.02 * rng.normal(size=6)) / x, 0.02 / x) for _ in range(400)]
    )
    ratios = [
        jackknife(
            lambda mean: {"ratio": mean["a"] / mean["b"]},
            dict(zip("ab", rng.normal(9, 1, (2, 200)), strict=True)),
        )
        for _ in range(200)
    ]
    for z in (
        (slopes[:, 0] + 1) / slopes[:, 1],
        np.array([(r.ratio - 1) / r.ratio_se for r in ratios]),
    ):
        assert_within_errors(np.mean(z**2), 1, stats.sem(z**2))
