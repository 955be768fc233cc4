"""Weighted least squares of Q on what all states share, after a level for each state.

The features are an action's log frequency in its state, and an indicator for each common action.
They are never stored as [state, action, feature], so the cost is that of a few passes over pairs.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.models.transitions import reciprocal


@dataclass(frozen=True, eq=False)
class Regression:
    """Each feature is centred on its weighted mean in the state, which takes out the level."""

    log_frequency: Floats  # [state, action]
    common: Integers  # the actions that have an indicator
    weight: Floats  # [state, action]: the precision of each Q, 0 where there is none

    @cached_property
    def level_variance(self) -> Floats:
        """[state, 1]."""
        return reciprocal(self.weight.sum(axis=-1, keepdims=True))

    @cached_property
    def _shares(self) -> Floats:
        return self.weight * self.level_variance

    @cached_property
    def _habit(self) -> Floats:
        return self.centred(self.log_frequency)

    def centred(self, per_pair: Floats) -> Floats:
        return np.asarray(per_pair - np.einsum("sa,sa->s", self._shares, per_pair)[:, None])

    def predicted(self, coefficients: Floats) -> Floats:
        """X c [state, action]."""
        effects = np.zeros(self.weight.shape[1])
        effects[self.common] = coefficients[1:]
        return coefficients[0] * self._habit + effects - (self._shares @ effects)[:, None]

    def projected(self, per_pair: Floats) -> Floats:
        """Xᵀ u, for each state apart: [state, feature]."""
        rest = per_pair - per_pair.sum(axis=-1, keepdims=True) * self._shares
        return np.column_stack([np.einsum("sa,sa->s", per_pair, self._habit), rest[:, self.common]])

    def gram(self) -> Floats:
        """Xᵀ W X [feature, feature]."""
        weight, gram = self.weight[:, self.common], np.empty((len(self.common) + 1,) * 2)
        gram[0] = gram[:, 0] = self.projected(self.weight * self._habit).sum(axis=0)
        gram[1:, 1:] = np.diag(weight.sum(axis=0)) - weight.T @ self._shares[:, self.common]
        return gram

    def fit(self, observed: Floats) -> tuple[Floats, float, float]:
        """Xᵀ W y; yᵀ W y; and log det of the covariance of the differences within states."""
        centred, weight, variance = self.centred(observed), self.weight, self.level_variance
        log_precision = np.log(weight[weight > 0]).sum() + np.log(variance[variance > 0]).sum()
        score = self.projected(weight * centred).sum(axis=0)
        return score, float(np.vdot(weight * centred, centred)), -float(log_precision)
