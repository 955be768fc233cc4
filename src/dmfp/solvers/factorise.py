"""Solve (I - βP) x = b by dense, banded or sparse factors. Costs are rough nanoseconds a draw."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import solve_banded
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from dmfp.arrays import Floats, Integers
from dmfp.errors import NeverEndsError
from dmfp.models.transitions import Chain, SparseChain

WIDEST_BAND = 20  # diagonals; SuperLU is faster on more
WIDEST_SIMPLE_BAND = 128  # up to which its cost needs no closer look
MAX_ARRIVALS = 64


def dense_factor_cost(states: int) -> float:
    return states**3 / 40 + 12.0 * states**2


def banded_factor_cost(chain: Chain) -> float:
    """Infinite unless each state leads only to states with nearby numbers."""
    if not isinstance(chain, SparseChain):
        return np.inf
    origin, target, _ = _entries(chain, _states(chain))
    width = sum(_band(target - origin))
    return (100 + 12.0 * width) * _states(chain) if width <= WIDEST_SIMPLE_BAND else np.inf


def sparse_factor_cost(chain: Chain) -> float:
    """From the envelope of the first draw's matrix, once its states are in a good order."""
    if not isinstance(chain, SparseChain):
        return np.inf
    states = _states(chain)
    edges = np.array(_entries(chain, states)[:2])
    # A few states that all others reach fill in nothing when eliminated last.
    degree = np.bincount(edges.ravel(), minlength=states)
    hub = degree > 20 + 4 * degree.mean()
    edges = edges[:, ~hub[edges].any(axis=0)]
    matrix = sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=(states, states))
    origin, target = np.argsort(csgraph.reverse_cuthill_mckee(matrix))[edges]
    width = np.zeros(states)
    np.maximum.at(width, np.maximum(origin, target), np.abs(origin - target).astype(float))
    return float(np.sum(500 + (width + hub.sum()) ** 2 / 4))


def factorised(chain: Chain, discount: float, rhs: Floats, densely: bool) -> Floats:
    """x [draw, state]."""
    try:
        if isinstance(chain, SparseChain) and not densely:
            return _sparse_solve(chain, discount, rhs)
        matrix, diagonal = chain.probabilities(), np.arange(rhs.shape[1])
        matrix *= -discount
        matrix[:, diagonal, diagonal] += 1
        return np.linalg.solve(matrix, rhs[..., None])[..., 0]
    except (np.linalg.LinAlgError, RuntimeError):  # each library's word for "singular"
        raise NeverEndsError(
            "the chance of ending is lost in rounding, so with a discount of 1 there is no "
            "value; use a discount below 1, or a horizon"
        ) from None


def _sparse_solve(chain: SparseChain, discount: float, rhs: Floats) -> Floats:
    sides = [rhs] if chain.uniform is None else [rhs, discount * chain.uniform]
    columns = np.reshape(sides, (len(sides), -1)).T
    origin, target, chance = _entries(chain, rhs.size)
    below, above = _band(target - origin)
    if below + above <= WIDEST_BAND:
        places = (above + origin - target) * rhs.size + target
        sums = np.bincount(places, -discount * chance, (below + above + 1) * rhs.size)
        diagonals = sums.reshape(-1, rhs.size).astype(float, copy=False)
        diagonals[above] += 1
        solved = solve_banded((below, above), diagonals, columns, check_finite=False)
    else:
        # Factorising the transpose needs no conversion, and its dominant columns need no pivoting.
        moves = sum(chain.parts[1:], chain.parts[0])
        matrix: Any = sparse.eye_array(rhs.size, format="csr") - discount * moves
        # Minimum degree fills in less, but takes quadratic time on a state that many others reach.
        order = "COLAMD" if np.bincount(target).max() > MAX_ARRIVALS else "MMD_AT_PLUS_A"
        factors = splu(matrix.T, order, diag_pivot_thresh=0.0, relax=1, panel_size=1)
        solved = factors.solve(columns, trans="T")
    x, *prior = solved.T.reshape(-1, *rhs.shape)
    if not prior:
        return np.asarray(x)
    # The prior's part has rank one: Sherman and Morrison.
    gain = (chain.landing * x).sum(axis=-1) / (1 - (chain.landing * prior[0]).sum(axis=-1))
    return np.asarray(x + prior[0] * gain[:, None])


def _states(chain: SparseChain) -> int:
    return int(chain.parts[0].shape[0] // chain.draws)


def _entries(chain: SparseChain, rows: int) -> tuple[Integers, Integers, Floats]:
    """The origin, target and chance of each transition in the first `rows`."""
    origins, targets, chances = [], [], []
    for part in chain.parts:
        possible = np.flatnonzero(part.data[: part.indptr[rows]])
        origins.append(np.repeat(np.arange(rows), np.diff(part.indptr[: rows + 1]))[possible])
        targets.append(part.indices[possible])
        chances.append(part.data[possible])
    return np.concatenate(origins), np.concatenate(targets), np.concatenate(chances)


def _band(moves: Integers) -> tuple[int, int]:
    return -int(moves.min(initial=0)), int(moves.max(initial=0))
