"""The prior of the exploring agents, and the one belief update that they all share."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.learning.batch import RunBeliefs


@dataclass(frozen=True)
class Prior:
    """What an agent believes before its first step, and how much each step teaches it.

    Each row of transitions is Dirichlet, and each mean reward is Normal(0, 1).

    Parameters
    ----------
    alpha
        The Dirichlet parameter of every next state.
    reward_precision
        1 / the variance assumed of an observed reward.
    repeats
        How many times each observed step counts.

    Examples
    --------
    >>> Prior.noisy(states=4)
    Prior(alpha=0.25, reward_precision=1.0, repeats=1.0)
    """

    alpha: float
    reward_precision: float
    repeats: float

    @classmethod
    def deterministic(cls, root_states: float) -> Self:
        """Luis et al.'s (2023), given √N: rewards are all but exact, and a step counts √N times."""
        return cls(1 / root_states, 1e6, root_states)

    @classmethod
    def noisy(cls, states: int) -> Self:
        """The prior weighs as one visit, and observed rewards are taken to have variance 1."""
        return cls(1 / states, 1.0, 1.0)

    def updated(
        self, live: Booleans, next_state: Integers, counts: Floats, reward_sums: Floats
    ) -> RunBeliefs:
        """The conjugate posterior: α + counts, and a reward precision of 1 + τ · visits.

        The arrays are laid out as in `RunBeliefs`. A next state with no count is not passed on.
        """
        step_precision = self.repeats * self.reward_precision
        precision = 1 + step_precision * counts.sum(axis=0)
        return RunBeliefs(
            next_state * (counts > 0),
            self.repeats * counts,
            self.alpha * live,
            step_precision * reward_sums / precision,
            live / np.sqrt(precision),
            live,
        )
