"""The shape of the posterior of a mean reward: ρ = mean + sd * Z."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError


@dataclass(frozen=True, eq=False)
class RewardLaw:
    """Z is a frozen continuous SciPy distribution, shifted and scaled to mean 0 and variance 1.

    Its parameters may be arrays [state, action]. No distribution means the Gaussian.
    """

    distribution: Any = None

    @classmethod
    def create(cls, distribution: Any, shape: tuple[int, int]) -> "RewardLaw":
        if distribution is None:
            return cls()
        if not all(hasattr(distribution, name) for name in ("dist", "pdf", "ppf", "rvs")):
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
        return np.asarray(self.distribution.mean())

    @cached_property
    def spread(self) -> Floats:
        return np.asarray(self.distribution.std())

    @cached_property
    def pairs(self) -> Integers:
        """Numbers each pair's own law for `cdf` and `quantile`; a scalar if they share one."""
        shape = () if self.gaussian else self.spread.shape
        return np.arange(np.prod(shape, dtype=int)).reshape(shape)

    def cdf(self, z: Floats, pairs: Integers) -> Floats:
        """Pr(Z ≤ z) under the laws numbered `pairs`."""
        if self.gaussian:
            return np.asarray(ndtr(z))
        raw = self._of(self.centre, pairs) + self._of(self.spread, pairs) * z
        return self._call("cdf", raw, pairs)

    def quantile(self, probability: Floats, pairs: Integers) -> Floats:
        """The inverse of `cdf`. At 0 and 1 it gives the ends of the support."""
        if self.gaussian:
            return np.asarray(ndtri(probability))
        raw = self._call("ppf", probability, pairs)
        return np.asarray((raw - self._of(self.centre, pairs)) / self._of(self.spread, pairs))

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        """Z, with shape [..., state, action]."""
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
