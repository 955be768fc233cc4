"""What the analysis of a log finds: all that its summary, tables, figures and page are made of."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import xarray as xr

from dmfp.logs.evidence import Coverage
from dmfp.logs.log import Reading


@dataclass(frozen=True)
class StartStates:
    """Where the policies are valued from."""

    rule: str  # "given", or how the log showed them
    count: int
    examples: list[str | int]  # the likeliest


@dataclass(frozen=True)
class MethodAccuracy:
    """How far an approximation is from a sample, over the Q-values that are uncertain."""

    draws: int
    mean_error_in_sd: float  # root mean square
    sd_ratio: float  # median


@dataclass(frozen=True)
class Facts:
    """What a report tells beside the numbers. `policies.nc` holds it as JSON."""

    reading: Reading
    coverage: Coverage
    start: StartStates
    policy_notes: list[str]  # on the policies that were supplied
    accuracy: MethodAccuracy | None  # None where the optimal values were sampled
    no_optimum: str  # why there are no optimal values, or ""


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """As everywhere in the library, a cost is a negative reward here."""

    settings: dict[str, Any]  # plain values, under the keys of a `datasets:` entry
    facts: Facts
    advice: xr.Dataset  # of `dmfp.recommend`
    policies: xr.Dataset  # of `dmfp.compare`, with the logged policy as the one rival
    state_values: xr.Dataset  # V's part of `dmfp.posterior` for each policy, on (policy, state)
    checks: xr.Dataset  # of `dmfp.check`
    posterior: xr.Dataset  # of the optimal values; only `visits` if there is no optimum
    transitions: pd.DataFrame  # of `transition_probabilities`
