"""A claim as a range for a measured number, and the verdict that follows from its error."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

ERRORS = 3

ABOVE_ZERO, BELOW_ZERO = (0.0, np.inf), (-np.inf, 0.0)


@dataclass(frozen=True)
class Measured:
    value: float
    se: float = 0.0

    @classmethod
    def of(cls, data: xr.Dataset, name: str) -> "Measured":
        """A variable and its `_se`. Theory has none."""
        se = float(data.get(f"{name}_se", 0.0))
        return cls(float(data[name]), 0.0 if np.isnan(se) and np.isfinite(data[name]) else se)

    def __sub__(self, other: "Measured") -> "Measured":
        """The errors add, which holds however the two are correlated."""
        return Measured(self.value - other.value, self.se + other.se)

    def over(self, unit: float | xr.DataArray) -> "Measured":
        with np.errstate(all="ignore"):
            value, se = np.divide([self.value, self.se], float(unit))
        return Measured(value, abs(se))


@dataclass(frozen=True)
class Claim:
    where: str
    statement: str
    quantity: str
    measured: Measured
    allowed: tuple[float, float]

    @property
    def verdict(self) -> str:
        """Whether the measurement, give or take three errors, is inside the range or outside."""
        low, high = self.allowed
        least, most = (self.measured.value + sign * ERRORS * self.measured.se for sign in (-1, 1))
        if low < least and most < high:
            return "holds"
        return "fails" if most <= low or high <= least else "inconclusive"


def within(margin: float) -> tuple[float, float]:
    return -margin, margin
