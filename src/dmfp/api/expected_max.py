"""The expected maximum of independent normal variables."""

import numpy as np
from numpy.typing import ArrayLike

from dmfp.arrays import Floats, as_floats, require, require_nonnegative
from dmfp.errors import InputError
from dmfp.models.alignment import paired
from dmfp.theory.maxima import maximum


def expected_max(mean: ArrayLike, sd: ArrayLike, method: str = "exact") -> Floats | float:
    """Find the expected maximum of independent normal variables, over the last axis.

    Parameters
    ----------
    mean : array [..., variable]
        Their means. A mean of -inf takes no part.
    sd : float or array
        Their standard deviations, which broadcast against `mean`; 0 makes a constant. If both
        carry labels, they are matched by them.
    method : str, default "exact"
        - "exact": quadrature, right to 1e-7 of the largest sd.
        - "clark": exact for two variables, and folded pairwise for more.
        - "gumbel", "penultimate": extreme-value laws for many variables that differ little.
        - "aven", "bertsimas": upper bounds, for any law and any dependence.
        - "jensen": the lower bound, the largest mean.

    Returns
    -------
    float or array [...]
        A plain array with the other axes of `mean`, or of `sd` if that has more.

    Examples
    --------
    >>> import dmfp
    >>> round(dmfp.expected_max([0, 0], sd=1), 4)  # 1 / √π
    0.5642
    """
    mean, sd = paired(mean=mean, sd=sd)
    mean, sd = as_floats("mean", mean), as_floats("sd", sd)
    require("mean", mean, mean < np.inf, "finite, or -inf to take no part")
    require_nonnegative("sd", sd)
    try:
        shape = np.broadcast_shapes(mean.shape, sd.shape)
    except ValueError:
        raise InputError(f"mean has shape {mean.shape} but sd has shape {sd.shape}") from None
    if not shape or not shape[-1]:
        raise InputError(f"mean and sd have shape {shape}; the last axis must list the variables")
    # In units of the largest sd, no variance overflows or underflows.
    unit = 2.0 ** np.frexp(sd.max(initial=0))[1] / 2
    with np.errstate(over="ignore"):
        level = np.max(np.broadcast_to(mean, shape), axis=-1, keepdims=True)
        gap = (mean - np.where(level > -np.inf, level, 0)) / unit
    expected = level[..., 0] + unit * maximum(gap, sd / unit, method).mean
    return expected if expected.ndim else float(expected)
