"""Choose the cheapest way to draw a belief's Dirichlet rows.

Dirichlet(counts + α on all N states) is gamma weights on the counts, plus a Gamma(αN) weight that
a Dirichlet process spreads over the states. A weak prior needs only a few sticks for that.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from dmfp.models.belief import Belief
from dmfp.sampling.variates import sticks_needed

# Above this α₀, the chance that a whole row of gamma variates underflows is below 1e-30.
SAFE_CONCENTRATION = 0.1
# What a variate for every next state costs, in sticks.
EXPONENTIAL_COST, GAMMA_COST = 0.25, 2
DENSE_SHARE = 0.4  # of all transitions; with more listed, dense rows are faster
SPARSE_BYTES = 12  # a weight and its column


class PriorRoute(Enum):
    """How the prior's weight on every next state is drawn."""

    NONE = auto()  # there is no prior
    STICKS = auto()  # one gamma variate a row, broken over a few random states
    EXPONENTIALS = auto()  # α = 1: an exponential variate for each state, in single precision
    GAMMAS = auto()  # any other α: a gamma variate for each state


class RowRoute(Enum):
    """How the drawn rows are stored."""

    FLAT = auto()  # no counts and α = 1: the exponentials are the rows
    DENSE = auto()  # an array [draw, state, action, next_state]
    SPARSE = auto()  # sparse matrices, which alone can hold outcomes that end the episode


@dataclass(frozen=True)
class Route:
    """The way that one belief's rows are drawn."""

    prior: PriorRoute
    rows: RowRoute
    prior_entries: int  # weights that the prior adds to each row
    in_logs: bool  # some row's variates could all underflow, so their logarithms are drawn

    @classmethod
    def of(cls, belief: Belief) -> "Route":
        space, counts = belief.space, belief.counts
        states, actions = space.shape
        prior, entries = _prior_route(belief)
        in_full = prior in (PriorRoute.EXPONENTIALS, PriorRoute.GAMMAS)
        crowded = len(counts) > DENSE_SHARE * states * actions * states
        if counts.ends.any() or not (in_full or crowded):
            rows = RowRoute.SPARSE
        elif prior is PriorRoute.EXPONENTIALS and not len(counts):
            rows = RowRoute.FLAT
        else:
            rows = RowRoute.DENSE
        in_logs = bool(belief.concentration[space.available].min() < SAFE_CONCENTRATION)
        return cls(prior, rows, entries, in_logs)

    @property
    def weight_bytes(self) -> int:
        """The memory that one drawn weight takes."""
        if self.rows is RowRoute.SPARSE:
            return SPARSE_BYTES
        return 4 if self.prior is PriorRoute.EXPONENTIALS else 8


def _prior_route(belief: Belief) -> tuple[PriorRoute, int]:
    states = belief.space.shape[0]
    if not belief.prior.any():
        return PriorRoute.NONE, 0
    sticks = sticks_needed(float(belief.prior.max() * states))
    flat = np.all(belief.prior[belief.space.live] == 1)
    if sticks < states * (EXPONENTIAL_COST if flat else GAMMA_COST):
        return PriorRoute.STICKS, sticks
    return PriorRoute.EXPONENTIALS if flat else PriorRoute.GAMMAS, states
