"""How far the mean of Q lies above the plug-in: by sampling, and by DMFP."""

import xarray as xr

from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.studies.shared.pooled import Pool
from dmfp.theory.plugin import plugin

GAP_NAMES = with_errors({"gap": "sampled mean of Q less the plug-in, averaged over pairs"}) | {
    "gap_dmfp": "DMFP's mean of Q less the plug-in, averaged over pairs"
}


def gaps(pool: Pool) -> xr.Dataset:
    """The variables of GAP_NAMES, for the pool's belief and objective."""
    certain = plugin(pool.belief, pool.objective).q_mean
    sampled = pool.each_draw(
        lambda models, rng: {"gap": pool.pairs(pool.solve(models, rng) - certain).mean(axis=-1)}
    )
    return jackknife(dict, sampled).assign(gap_dmfp=pool.pairs(pool.dmfp.q_mean - certain).mean())
