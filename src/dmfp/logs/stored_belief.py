"""Read any saved belief."""

import xarray as xr

from dmfp.io.belief_file import array_belief
from dmfp.models.belief import Belief


def stored_belief(dataset: xr.Dataset, source: object = "the dataset") -> Belief:
    """The belief that a dataset holds. `source` names it in messages."""
    return array_belief(dataset, source)
