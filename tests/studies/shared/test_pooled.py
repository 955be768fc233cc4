import numpy as np
import pytest
from scipy import stats
from statistics_checks import assert_within_errors

from dmfp.models.environments import grid
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.pooled import Pool


@pytest.mark.parametrize("law", [None, stats.expon()])
def test_paired_differences_estimate_the_plain_mean_error(law, rng):
    belief = isotropic_belief(4, 2, rng, reward_law=law)
    cell = Pool(belief, Objective(0.9), 60000, 0).moments(paired=True)
    assert cell.mean_error > 10 * cell.mean_error_se
    se = cell.mean_error_se + cell.paired_error_se
    assert_within_errors(cell.paired_error, cell.mean_error, se)


def test_a_learned_belief_is_pooled_about_each_pairs_own_mean(rng):
    belief = learned_belief(grid(3), 3, rng)
    pool = Pool(belief, Objective(0.9), 300, 0)
    q = pool.each_draw(lambda models, rng: {"q": pool.solve(models, rng)})["q"]
    q, cell = q[:, belief.space.live], pool.moments()
    covariance, pairs = np.cov(q.T), q.shape[1]
    between = (covariance.sum() - covariance.trace()) / (pairs - 1)
    assert float(cell.variance) == pytest.approx(covariance.trace() / pairs, rel=1e-4)
    assert float(cell.correlation) == pytest.approx(between / covariance.trace(), rel=1e-2)
    assert float(cell.skewness) == pytest.approx(stats.skew((q - q.mean(0)).ravel()), rel=1e-2)
    assert np.isnan(list(pool.predictions().values())).all()
