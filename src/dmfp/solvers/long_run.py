"""Long-run averages in a batch of Markov chains, which may be periodic, multichain or ending.

I - P is singular, with one null vector for each recurrent class. Adding B, which sends each
recurrent state to one reference state of its class, makes it invertible. If (I - P + B) x = f,
then B x is the long-run average of f in each class, however rarely the reference is visited.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.models.transitions import Chain, DenseChain, Transitions
from dmfp.solvers.bellman import EPSILON
from dmfp.solvers.linear import ChainSolver

REFINEMENTS = 4
RESIDUAL = 16 * EPSILON  # as a share of the solution or the right side


class LongRun:
    """The chains that a `policy` [draw, state, action] makes; a state with no action ends them."""

    def __init__(self, transitions: Transitions, policy: Floats) -> None:
        chain = transitions.chain(policy)
        ends: Booleans = ~policy.any(axis=-1)
        if transitions.ending is not None:
            ends |= (policy * transitions.ending).any(axis=-1)
        self._recurrent, self._reference = _recurrent_states(chain, ends)
        self._bordered = _bordered(chain, self._recurrent, self._reference)
        self._linear = ChainSolver(1.0)
        classes = np.unique(self._reference)
        states = ends.shape[1]
        self._unichain = not ends.any() and np.array_equal(classes // states, np.arange(len(ends)))

    def limit(self, values: Floats) -> Floats:
        """P* f [draw, state]: the long-run average of `values` f, from each state."""
        averages = np.zeros(values.shape)
        if not len(self._recurrent):
            return averages
        solved = self._solve(values)
        if self._unichain:
            return averages + solved.take(np.unique(self._reference))[:, None]
        averages.flat[self._recurrent] = solved.take(self._reference)
        # Other states mix the averages of the classes that they reach.
        return averages if len(self._recurrent) == averages.size else self._solve(averages)

    def deviation(self, values: Floats) -> Floats:
        """The h [draw, state] with (I - P) h = f and P* h = 0, for `values` f with P* f = 0."""
        solved = self._solve(values)
        return solved - self.limit(solved)

    def _solve(self, rhs: Floats) -> Floats:
        x, rest = np.zeros(rhs.shape), rhs
        for _ in range(REFINEMENTS):
            target = RESIDUAL * np.maximum(np.abs(rhs), np.abs(x)).max(axis=-1)
            if (np.abs(rest).max(axis=-1) <= target).all():
                break
            try:
                x += self._linear.solve(self._bordered, rest, target)
            except NeverEndsError:
                raise ConvergenceError(
                    "the chance of leaving some set of states is lost in rounding, so the average "
                    "reward cannot be found; use a discount below 1"
                ) from None
            rest = rhs - x + self._bordered.expect(x)
        return x


def _recurrent_states(chain: Chain, ends: Booleans) -> tuple[Integers, Integers]:
    """The recurrent states, numbered draw * states + state, and the first of each one's class."""
    draws, states = ends.shape
    if isinstance(chain, DenseChain):
        origin, target = np.nonzero(chain.probabilities().reshape(-1, states))
        target += origin - origin % states
    else:
        origin, target = np.concatenate([part.nonzero() for part in chain.parts], axis=1)
        if chain.uniform is not None:  # by way of a hub in each draw, which leads to every state
            every, spread = np.arange(ends.size), np.flatnonzero(chain.uniform)
            origin = np.concatenate([origin, spread, ends.size + every // states])
            target = np.concatenate([target, ends.size + spread // states, every])
    graph = sparse.csr_array((np.ones(len(origin)), (origin, target)), (ends.size + draws,) * 2)
    count, component = csgraph.connected_components(graph, connection="strong")
    is_open = np.zeros(count, bool)
    is_open[component[origin[component[origin] != component[target]]]] = True
    is_open[component[np.flatnonzero(ends)]] = True
    recurrent = np.flatnonzero(~is_open[component[: ends.size]])
    first = np.unique(component, return_index=True)[1]
    return recurrent, first[component[recurrent]]


def _bordered(chain: Chain, recurrent: Integers, reference: Integers) -> Chain:
    """P - B, in the form of a chain, so that the solvers of (I - P) x = b apply."""
    if isinstance(chain, DenseChain):
        matrix = np.ascontiguousarray(chain.probabilities())
        states = matrix.shape[-1]
        matrix.reshape(-1, states)[recurrent, reference % states] -= 1
        return DenseChain(matrix, np.ones(chain.scale.shape))
    entries = (-np.ones(len(recurrent)), (recurrent, reference))
    return replace(chain, parts=(*chain.parts, sparse.csr_array(entries, chain.parts[0].shape)))
