"""Parameterised Q(s, a; w), for many seeds at once: w is [seed, weight].

`values` gives Q at every state, [seed, state, action]. `gradient` takes coefficients c of that
shape, and returns the gradient of Σ c Q in w.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dmfp.arrays import Floats


class QFunction(Protocol):
    def initial(self, rng: np.random.Generator, seeds: int) -> Floats: ...

    def values(self, weights: Floats) -> Floats: ...

    def gradient(self, weights: Floats, coefficients: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Tabular:
    """One weight for each pair."""

    states: int
    actions: int

    def initial(self, rng: np.random.Generator, seeds: int) -> Floats:
        return np.zeros((seeds, self.states * self.actions))

    def values(self, weights: Floats) -> Floats:
        return weights.reshape(len(weights), self.states, self.actions)

    def gradient(self, weights: Floats, coefficients: Floats) -> Floats:
        return coefficients.reshape(weights.shape)


@dataclass(frozen=True, eq=False)
class Linear:
    """Q(s, a) = φ(s) · w_a."""

    features: Floats  # [state, feature]
    actions: int

    def initial(self, rng: np.random.Generator, seeds: int) -> Floats:
        return np.zeros((seeds, self.features.shape[1] * self.actions))

    def values(self, weights: Floats) -> Floats:
        return self.features @ weights.reshape(len(weights), -1, self.actions)

    def gradient(self, weights: Floats, coefficients: Floats) -> Floats:
        return np.reshape(self.features.T @ coefficients, weights.shape)


@dataclass(frozen=True, eq=False)
class Network:
    """Q(s, ·) = tanh(φ(s) U + b) W + c, with one hidden layer."""

    features: Floats  # [state, feature]
    actions: int
    hidden: int

    def initial(self, rng: np.random.Generator, seeds: int) -> Floats:
        inner = rng.standard_normal((seeds, (self.features.shape[1] + 1) * self.hidden))
        return np.hstack([inner, np.zeros((seeds, (self.hidden + 1) * self.actions))])

    def values(self, weights: Floats) -> Floats:
        activity, outer = self._layers(weights)
        return _with_bias(activity) @ outer

    def gradient(self, weights: Floats, coefficients: Floats) -> Floats:
        activity, outer = self._layers(weights)
        backward = (coefficients @ outer[:, :-1].mT) * (1 - activity**2)
        parts = _with_bias(self.features).T @ backward, _with_bias(activity).mT @ coefficients
        return np.hstack([part.reshape(len(weights), -1) for part in parts])

    def _layers(self, weights: Floats) -> tuple[Floats, Floats]:
        inner, outer = np.split(weights, [(self.features.shape[1] + 1) * self.hidden], axis=1)
        drive = _with_bias(self.features) @ inner.reshape(len(weights), -1, self.hidden)
        return np.tanh(drive), outer.reshape(len(weights), -1, self.actions)


def _with_bias(inputs: Floats) -> Floats:
    return np.concatenate([inputs, np.ones((*inputs.shape[:-1], 1))], axis=-1)
