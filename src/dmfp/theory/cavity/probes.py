"""A test of the cavity method's one assumption: that a state's successors are independent.

Random noise is put into every state and spread exactly, through all cycles. The variance that it
then has is compared with the private variance that the method predicts.
"""

from typing import Self

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.transitions import SparseChain
from dmfp.solvers.linear import BiCGStab
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.cavity.network import Network

ENTRIES = 1 << 16  # of all probes together, so that the test is as precise at any size
MAX_PROBES = 1024
MAX_ITERATIONS = 200
RESIDUAL = 0.02  # as a share of the noise put in
MAX_EXCESS = 20.0  # times a state's variance, so that a few states cannot decide for a million


class Probes:
    """Two independent sets of random signs for each of that many `states`, and their response."""

    def __init__(self, states: int) -> None:
        count = min(max(ENTRIES // states, 2), MAX_PROBES) // 2 * 2
        self._signs = np.random.default_rng(0).choice([-1.0, 1.0], (count, states))
        self._response: Floats = np.zeros((count, states))

    def step(self, chain: SparseChain, discount: float, messages: Messages) -> None:
        """Spread the noise by one more step of a finite horizon."""
        self._response = self._noise(messages) + discount * chain.expect(self._response)

    def settled(self, network: Network, chain: SparseChain, messages: Messages) -> Self:
        """Spread the noise for ever."""

        def spread(noise: Floats) -> Floats:
            iteration = BiCGStab(chain, network.objective.discount, noise, deflate=False)
            iteration.run(MAX_ITERATIONS, RESIDUAL * np.abs(noise).max(axis=-1))
            return iteration.best

        self._response = np.concatenate(network.each(spread, np.split(self._noise(messages), 2)))
        return self

    def misfit(self, messages: Messages) -> float:
        """The RMS over states of the relative error in the sd of V, as the probes see it."""
        variance, uncertain = messages.variance, messages.uncertain
        if not uncertain.any():
            return 0.0
        seen = (self._response**2).reshape(2, -1, len(variance)).mean(axis=1)
        excess = (seen - messages.private_variance)[:, uncertain] / variance[uncertain]
        # The two sets err independently, so their product holds none of the probes' own noise.
        square = np.minimum(excess, MAX_EXCESS).prod(axis=0).mean()
        return float(1 - 1 / np.sqrt(1 + np.sqrt(max(square, 0))))

    def _noise(self, messages: Messages) -> Floats:
        """A draw of ζ [probe, state] for each probe, less its part along Φ."""
        sd = np.sqrt(messages.noise)
        direction = messages.influence * sd
        return np.asarray(sd * (self._signs - np.outer(self._signs @ direction, direction)))
