"""The forms that the arguments of the public functions may take."""

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal

import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

Labelled = xr.DataArray | pd.DataFrame | pd.Series

# Probabilities [state, action], one action for each state, or {state: action}. With a horizon,
# also one of those for each step.
PolicyLike = (
    ArrayLike | Labelled | Mapping[Hashable, Hashable] | Sequence[Mapping[Hashable, Hashable]]
)
# Under a log's belief, also the log's own action frequencies.
BeliefPolicy = PolicyLike | Literal["logged"]
# In a comparison, also the path of a policy table.
PolicySource = BeliefPolicy | str | os.PathLike[str]

# A state, a list of states, {state: weight}, or weights [state].
StartLike = Hashable | Sequence[Hashable] | Mapping[Hashable, float] | ArrayLike | Labelled

# One number for all states, numbers [state], or {state: number}.
ByState = float | Mapping[Hashable, float] | ArrayLike | Labelled

Discount = float | Literal["average"]
