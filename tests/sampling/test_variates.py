import numpy as np
from scipy import stats

from dmfp.sampling.tally import Statistic, Tally
from dmfp.sampling.variates import Gammas, generator, pair_normals


def test_gammas_of_every_kind_of_shape_keep_their_place_law_and_independence():
    alpha, draws = np.array([3, 0, 7, 1, 2.5, 6, 1, 0.4, 2, 0, 5, 4, 40]), 50_000
    variates = Gammas(alpha).draw(generator(0), draws)
    assert not variates[:, alpha == 0].any()
    levels = stats.gamma(alpha[alpha > 0]).cdf(variates[:, alpha > 0])
    assert stats.kstest(levels, "uniform").pvalue.min() > 1e-4
    assert np.abs(np.triu(np.corrcoef(levels.T), 1)).max() < 4.5 / np.sqrt(draws)


def test_pair_normals_fill_every_entry_independently():
    variates = pair_normals(generator(0), (30_001, 3, 5)).reshape(-1, 15)
    assert stats.kstest(variates, "norm").pvalue.min() > 1e-4
    assert np.abs(np.triu(np.corrcoef(variates.T), 1)).max() < 4.5 / np.sqrt(len(variates))


def test_a_tally_of_some_entries_agrees_with_that_of_all():
    rng = np.random.default_rng(0)
    observed, where, centre = rng.random((50, 4, 3)), rng.random((4, 3)) < 0.5, rng.random((4, 3))
    statistics = {
        "some": Statistic(centre, kept=50, where=where),
        "all": Statistic(centre, kept=50),
    }
    tally = Tally.of_block(0, 0, dict.fromkeys(statistics, observed), statistics)
    found = [
        np.vstack([[each.mean, each.variance_se], each.sample, *each.tails([0.1, 0.7])])[:, where]
        for each in tally.summary(statistics).values()
    ]
    np.testing.assert_allclose(*found)
