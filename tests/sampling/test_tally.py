"""The draws that are kept for quantiles, at any scale."""

import numpy as np
import pytest

import dmfp
from dmfp.sampling.tally import Statistic, Tally


@pytest.mark.parametrize("scale", [1e-50, 1e-42, 1e38, 1e40])
def test_quantiles_follow_the_unit_of_the_rewards(rng, scale):
    mean = rng.random((3, 2))
    beliefs = (dmfp.Belief.from_arrays(1, unit * mean, unit) for unit in (1, scale))
    plain, scaled = (dmfp.posterior(each, discount=0.9, draws=100).q_quantile for each in beliefs)
    np.testing.assert_allclose(scaled / scale, plain, atol=1e-3)


def test_blocks_kept_in_either_precision_are_merged_to_the_last_bit(rng):
    statistics = {"q": Statistic(kept=40)}
    blocks = [
        Tally.of_block(block, 10 * block, {"q": scale * rng.normal(size=(10, 3))}, statistics)
        for block, scale in enumerate([1, 1, 1e-50, 1])
    ]
    shards = [Tally.merged(part) for part in (blocks[:1], blocks[1:])]
    whole, sharded = (Tally.merged(each).summary(statistics)["q"] for each in (blocks, shards))
    assert whole.sample.all()
    assert whole.quantiles([0.1, 0.5]).tobytes() == sharded.quantiles([0.1, 0.5]).tobytes()
