import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dmfp
from dmfp.logs.uncertainty.optimum import DrawnOptimum, with_split_endings
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.sampling.variates import generator
from dmfp.solvers.objective import Objective


def log_of(final_rewards, stays=0):
    """One state, with rows that stay for nothing and rows that end."""
    rows = {"state": 0, "action": 0, "next_state": 0, "reward": [0.0] * stays + final_rewards}
    return dmfp.Belief.from_log(pd.DataFrame(rows).assign(done=lambda rows: rows.index >= stays))


def test_a_long_stay_before_a_win_or_a_loss_is_worth_the_chance_of_the_win():
    best = PluginPolicy(log_of([1.0, 1.0, 1.0, 0.0, 0.0], stays=200), Objective(1.0))
    values = DrawnOptimum(best).draw(generator(0), 2000)[1].v[:, 0]
    assert stats.kstest(values, stats.beta(3, 2).cdf).pvalue > 1e-4


@pytest.mark.parametrize("seed", range(20))
def test_a_split_ending_keeps_the_mean_variance_and_range_of_its_rewards(seed):
    rng = np.random.default_rng(seed)
    rewards = rng.choice([-1, 1]) * rng.lognormal(sigma=2, size=rng.integers(2, 12))
    log = log_of(rewards.tolist())
    counts, scatter = with_split_endings(log)
    paid = log.reward_mean.item() + counts.reward
    assert scatter.item() == 0
    assert counts.weight.sum() == pytest.approx(len(rewards))
    assert np.average(paid, weights=counts.weight) == pytest.approx(rewards.mean())
    assert np.average(counts.reward**2, weights=counts.weight) == pytest.approx(rewards.var())
    slack = 1e-5 * np.ptp(rewards)
    assert rewards.min() - slack <= paid.min() < paid.max() <= rewards.max() + slack
