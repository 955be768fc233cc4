"""What the analysis of a log finds: all that its summary, tables, figures and page are made of."""

from dataclasses import dataclass
from typing import Any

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
class ApproximationError:
    """How far a method is from a sample, over the Q-values that are uncertain."""

    method: str
    draws: int
    mean_error_in_sd: float  # root mean square
    sd_ratio: float  # median


@dataclass(frozen=True)
class Facts:
    """What the summary tells beside the numbers. `policies.nc` holds it as JSON."""

    reading: Reading
    coverage: Coverage
    start: StartStates
    approximation: ApproximationError | None
    notes: list[str]  # on the policies that were supplied
    split: str | None
    fallback_share: float
    actions_barred: int


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    settings: dict[str, Any]  # plain values, with the keys of a `datasets:` entry
    facts: Facts
    policies: xr.Dataset  # values from the start states, gains, and the recommended policy
    posterior: xr.Dataset  # of the optimal values, which no one policy earns
