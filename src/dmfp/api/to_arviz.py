"""Draws in the layout that ArviZ reads."""

import xarray as xr

from dmfp.errors import InputError


def to_arviz(result: xr.Dataset) -> xr.Dataset:
    """Return the draws of a result in the layout that ArviZ reads. ArviZ need not be installed.

    Parameters
    ----------
    result
        From `posterior` or `iterates`, with ``keep_draws=True``.

    Returns
    -------
    xarray.Dataset
        `q` and `v` on (chain, draw, ...), for `arviz.summary`, `arviz.hdi` and the plots. The draws
        are independent, and form one chain.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(1.0, [[0.0, 1.0], [2.0, 3.0]], 1.0)
    >>> result = dmfp.posterior(belief, discount=0.9, draws=100, keep_draws=True)
    >>> dict(dmfp.to_arviz(result).v.sizes)
    {'chain': 1, 'draw': 100, 'state': 2}
    """
    if not (isinstance(result, xr.Dataset) and "q_draws" in result):
        raise InputError("the result holds no draws; compute it by sampling, with keep_draws=True")
    draws = result[["q_draws", "v_draws"]].rename(q_draws="q", v_draws="v")
    return draws.expand_dims(chain=[0]).assign_coords(draw=range(result.sizes["draw"]))
