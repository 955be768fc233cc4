"""A claim as a range for a measured number, and the verdict that follows from its error.

A range needs a margin: where the truth is "no effect", a range of "above 0" can never fail. The
measured number needs a scale of its own, such as a standard deviation, so that shifting or scaling
the rewards changes no verdict.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

ERRORS = 3  # standard errors on each side of a measurement
CLOSE_MEANS = 0.25  # posterior standard deviations within which two means agree
TEXTBOOK = ", textbook"  # ends the `where` of a known theorem, which the table lists apart

Range = tuple[float, float]


@dataclass(frozen=True)
class Measured:
    """A number and its standard error."""

    value: float
    se: float = 0.0

    @classmethod
    def of(cls, data: xr.Dataset, name: str) -> "Measured":
        """Read the scalar `name` and its `<name>_se`. A theory's number has no error."""
        se = float(data.get(f"{name}_se", 0.0))
        return cls(float(data[name]), 0.0 if np.isnan(se) and np.isfinite(data[name]) else se)

    def __sub__(self, other: "Measured") -> "Measured":
        """The errors add, which is safe however the two are correlated."""
        return Measured(self.value - other.value, self.se + other.se)

    def over(self, unit: float | xr.DataArray) -> "Measured":
        """The same in multiples of `unit`, which counts as exact."""
        with np.errstate(all="ignore"):
            value, se = np.divide([self.value, self.se], float(unit))
        return Measured(value, abs(se))


@dataclass(frozen=True)
class Claim:
    """The paper says `statement` at `where`, so the `quantity` must lie in the `allowed` range."""

    where: str
    statement: str
    quantity: str
    measured: Measured
    allowed: Range

    @property
    def verdict(self) -> str:
        """Holds if the measurement ± 3 errors is inside the range, and fails if it is outside."""
        low, high = self.allowed
        least, most = (self.measured.value + sign * ERRORS * self.measured.se for sign in (-1, 1))
        if low < least and most < high:
            return "holds"
        return "fails" if most <= low or high <= least else "inconclusive"


def growth(data: xr.Dataset, name: str, dim: str) -> Measured:
    """`name` at the end of `dim` over its value at the start, less 1."""
    first, last = (Measured.of(data.isel({dim: index}), name) for index in (0, -1))
    return (last - first).over(first.value)


def within(margin: float) -> Range:
    return -margin, margin


def above(low: float) -> Range:
    return low, np.inf


def below(high: float) -> Range:
    return -np.inf, high
