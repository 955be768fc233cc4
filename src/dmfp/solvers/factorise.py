"""Solve (I - βP) x = b by dense, banded or sparse factors."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import solve_banded
from scipy.sparse import csgraph
from scipy.sparse.linalg import SuperLU, splu

from dmfp.arrays import Floats, Integers
from dmfp.errors import NeverEndsError
from dmfp.models.transitions import Chain, SparseChain
from dmfp.solvers import costs

PIVOT_THRESHOLD = 0.01


def banded_factor_cost(chain: Chain) -> float:
    """Nanoseconds a draw to solve by banded factors; infinite unless all moves are short."""
    if not isinstance(chain, SparseChain):
        return np.inf
    origin, target, _ = _entries(chain, _states(chain))
    return costs.banded_lu_cost(_states(chain), sum(_band(target - origin)))


def sparse_factor_cost(chain: Chain) -> float:
    """Nanoseconds a draw to solve by sparse factors, from the first draw's reordered envelope."""
    if not isinstance(chain, SparseChain):
        return np.inf
    states = _states(chain)
    edges = np.array(_entries(chain, states)[:2])
    # A few states that all others reach fill in nothing when eliminated last.
    degree = np.bincount(edges.ravel(), minlength=states)
    base, multiple = costs.HUB_DEGREE
    hub = degree > base + multiple * degree.mean()
    edges = edges[:, ~hub[edges].any(axis=0)]
    matrix = sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=(states, states))
    origin, target = np.argsort(csgraph.reverse_cuthill_mckee(matrix))[edges]
    width = np.zeros(states)
    np.maximum.at(width, np.maximum(origin, target), np.abs(origin - target).astype(float))
    return costs.sparse_lu_cost(width + hub.sum())


def factorised(chain: Chain, discount: float, rhs: Floats, densely: bool) -> Floats:
    """The solution x [draw, state] of (I - βP) x = `rhs`, by dense factors or else sparse ones."""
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
    if below + above <= costs.MAX_BAND:
        places = (above + origin - target) * rhs.size + target
        sums = np.bincount(places, -discount * chance, (below + above + 1) * rhs.size)
        diagonals = sums.reshape(-1, rhs.size).astype(float, copy=False)
        diagonals[above] += 1
        solved = solve_banded((below, above), diagonals, columns, check_finite=False)
    else:
        solved = sparse_factors(chain, discount).solve(columns, trans="T")
    x, *prior = solved.T.reshape(-1, *rhs.shape)
    return with_uniform_part(chain, x, prior[0]) if prior else np.asarray(x)


def sparse_factors(chain: SparseChain, discount: float) -> SuperLU:
    """The LU factors of the transpose of I - βP, where P leaves out the chain's uniform part."""
    moves = sum(chain.parts[1:], chain.parts[0])
    matrix: Any = sparse.eye_array(moves.shape[0], format="csr") - discount * moves
    # Minimum degree fills in less, but takes quadratic time on a state that many others reach.
    arrivals = np.bincount(moves.indices[moves.data != 0], minlength=1).max()
    order = "COLAMD" if arrivals > costs.MAX_ARRIVALS else "MMD_AT_PLUS_A"
    # The transpose needs no conversion. Probabilities make its columns dominant: no pivoting.
    pivoting = 0.0 if moves.data.min(initial=0) >= 0 else PIVOT_THRESHOLD
    return splu(matrix.T, order, diag_pivot_thresh=pivoting, relax=1, panel_size=1)


def with_uniform_part(chain: SparseChain, x: Floats, response: Floats) -> Floats:
    """Correct x [draw, state], solved without the chain's uniform part (Sherman and Morrison).

    `response` is the same solution for the right side β * `chain.uniform`.
    """
    gain = (chain.landing * x).sum(axis=-1) / (1 - (chain.landing * response).sum(axis=-1))
    return np.asarray(x + response * gain[:, None])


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
