"""The shape of the posterior of a mean reward: ρ = mean + sd * Z."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError

LEVELS = np.array([1e-14, 1e-7, 1e-3, 0.05, 0.5, 0.95, 1 - 1e-3, 1 - 1e-7, 1 - 1e-14])
NEAR = 30.0  # standard deviations


@dataclass(frozen=True, eq=False)
class RewardLaw:
    """The standardised law Z of a mean reward ρ = mean + sd * Z.

    Z is a frozen continuous SciPy distribution, shifted and scaled to mean 0 and variance 1.

    Its parameters may be arrays [state, action]. No distribution means the Gaussian.
    """

    distribution: Any = None

    @classmethod
    def create(cls, distribution: Any, shape: tuple[int, int]) -> "RewardLaw":
        """Check a user's `reward_law` for a model of that `shape`; None gives the Gaussian."""
        if distribution is None:
            return cls()
        if not all(hasattr(distribution, name) for name in ("dist", "pdf", "cdf", "ppf", "rvs")):
            raise InputError(
                "reward_law must be a frozen continuous SciPy distribution, "
                "such as scipy.stats.expon() or scipy.stats.beta(2, 5)"
            )
        law = cls(distribution)
        if not np.all(np.isfinite(law.spread) & (law.spread > 0)):
            raise InputError("reward_law must have a finite, positive variance")
        if law.spread.shape not in ((), shape):
            raise InputError(
                f"reward_law has parameters of shape {law.spread.shape}; "
                f"expected scalars or {shape}"
            )
        return cls() if distribution.dist.name == "norm" else law

    @property
    def gaussian(self) -> bool:
        return self.distribution is None

    @cached_property
    def centre(self) -> Floats:
        """The mean of the distribution before it is standardised."""
        return np.asarray(self.distribution.mean())

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of the distribution before it is standardised."""
        return np.asarray(self.distribution.std())

    @cached_property
    def pairs(self) -> Integers:
        """Numbers each pair's own law for `cdf` and `knots`; a scalar if they share one."""
        shape = () if self.gaussian else self.spread.shape
        return np.arange(np.prod(shape, dtype=int)).reshape(shape)

    def cdf(self, z: Floats, pairs: Integers) -> Floats:
        """Pr(Z ≤ z) under the laws numbered `pairs`."""
        if self.gaussian:
            return np.asarray(ndtr(z))
        raw = self._of(self.centre, pairs) + self._of(self.spread, pairs) * z
        return self._call("cdf", raw, pairs)

    @cached_property
    def knots(self) -> Floats:
        """The quantiles of Z [law, level]. The outer ones are its ends, where those are near."""
        if self.gaussian:
            return np.asarray(ndtri(LEVELS)[None])
        pairs = self.pairs.reshape(-1, 1)

        def quantiles(levels: Floats) -> Floats:
            raw = self._call("ppf", np.broadcast_to(levels, (len(pairs), len(LEVELS))), pairs)
            return np.asarray((raw - self._of(self.centre, pairs)) / self._of(self.spread, pairs))

        outer = np.minimum(LEVELS, 1 - LEVELS) < 1e-10
        ends = np.where(outer, LEVELS.round(), 0.5)
        return quantiles(np.where(outer & (np.abs(quantiles(ends)) < NEAR), ends, LEVELS))

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        """Draws of Z, of a `shape` that ends in [state, action]."""
        if self.gaussian:
            return rng.standard_normal(shape)
        raw = self.distribution.rvs(size=shape, random_state=rng)
        return np.asarray((raw - self.centre) / self.spread)

    def _of(self, parameter: Any, pairs: Integers) -> Any:
        if not self.pairs.ndim:
            return parameter
        return np.broadcast_to(parameter, self.pairs.shape).ravel()[pairs]

    def _call(self, function: str, argument: Floats, pairs: Integers) -> Floats:
        frozen = self.distribution
        shapes = [self._of(value, pairs) for value in frozen.args]
        named = {name: self._of(value, pairs) for name, value in frozen.kwds.items()}
        with np.errstate(over="ignore"):  # far in a tail, where the limit is right
            return np.asarray(getattr(frozen.dist, function)(argument, *shapes, **named))
