"""What each state tells the states that lead to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.theory.maxima.skewed import LARGEST_SKEW


@dataclass(frozen=True, eq=False)
class Messages:
    """The values as V = m + zΦ + private noise, with one common factor Φ for all states.

    Φ is the standardised noise of the average value. Arrays are [state], but for the policy.
    """

    mean: Floats  # m
    private_variance: Floats  # w
    third_cumulant: Floats  # of the private noise
    loading: Floats  # z
    influence: Floats  # b: Φ = Σ b ζ, over each state's own noise ζ
    noise: Floats  # d, the variance of ζ
    occupancy: Floats  # η, the discounted visits from one start in every state
    stays: Floats  # F, the discounted length of a stay in the state
    policy: Floats  # [state, action]: π, the slope of V in Q
    coupling: float = 1.0  # γ: Var Φ, once states that switch actions together are counted

    @classmethod
    def certain(cls, values: Floats, policy: Floats) -> Self:
        """Those of `values` that have no noise."""
        none = np.zeros(len(values))
        return cls(values, none, none, none, none, none, none, none + 1, policy)

    @property
    def variance(self) -> Floats:
        """Var V."""
        return np.asarray(self.private_variance + self.coupling * self.loading**2)

    @cached_property
    def uncertain(self) -> Booleans:
        """The states whose variance is more than rounding."""
        variance = self.variance
        return variance > max(1e-12 * variance.max(), (1e-11 * self.largest_value) ** 2, 1e-190)

    @cached_property
    def usual_third_cumulant(self) -> Floats:
        """The third cumulant, up to the largest skew that the maximum's laws can have.

        More comes of a rare jump, which other states would mistake for a lopsided bulk.
        """
        limit = LARGEST_SKEW * self.private_variance * np.sqrt(self.private_variance)
        return np.clip(self.third_cumulant, -limit, limit)

    @cached_property
    def table(self) -> Floats:
        """m, w, the third cumulant and z side by side, and a last row of zeros for an ending.

        A successor then costs one random access to memory, and not four.
        """
        table = np.zeros((len(self.mean) + 1, 4))
        columns = self.mean, self.private_variance, self.usual_third_cumulant, self.loading
        np.stack(columns, axis=-1, out=table[:-1])
        return table

    @cached_property
    def anywhere(self) -> tuple[float, float, float, float, float]:
        """Over all states: the mean, variance and third cumulant of m, the mean z, and E δV²."""
        centre = self.mean.mean()
        gap = self.mean - centre
        spread, skew = np.mean(gap * gap), np.mean(gap * gap * gap)
        return centre, spread, skew, self.loading.mean(), self.variance.mean()

    @cached_property
    def largest_value(self) -> float:
        """The greatest magnitude of a mean."""
        return float(np.abs(self.mean).max())
