"""How far the mean of Q lies above the plug-in: by sampling, and by DMFP."""

import xarray as xr

from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.studies.shared.pooled import Pool
from dmfp.theory.mean_field import mean_field
from dmfp.theory.plugin import plugin

GAP_NAMES = with_errors({"gap": "sampled mean of Q less the plug-in, averaged over pairs"}) | {
    "gap_dmfp": "DMFP's mean of Q less the plug-in, averaged over pairs"
}


def gaps(pool: Pool) -> xr.Dataset:
    certain = plugin(pool.belief, pool.objective).q_mean
    predicted = (mean_field(pool.belief, pool.objective).q_mean - certain).mean()
    return jackknife(dict, {"gap": predicted + pool.sample()["first"]}).assign(gap_dmfp=predicted)
