"""Solve (I - βP) x = b for a batch of Markov chains, by iteration or by factorisation."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from dmfp.arrays import Floats
from dmfp.errors import NeverEndsError
from dmfp.models.transitions import Chain, SparseChain

CALL_COST = 2_000.0  # nanoseconds for a NumPy call on a small array
LARGEST_FACTOR_COST = 1e11  # beyond it, a factorisation would also exhaust the memory
FIRST_ITERATIONS = 10  # of BiCGSTAB, before it is worth asking what a factorisation costs
SERIES_STRIDE = 3  # terms between checks
SLOW_RATE = 0.8


def dense_factor_cost(states: int) -> float:
    """Rough nanoseconds for one dense LU solve."""
    return states**3 / 40 + 12.0 * states**2


def iteration_cost(product_cost: float, draws: int, states: int) -> float:
    """Rough nanoseconds per draw for one BiCGSTAB iteration."""
    return 2 * product_cost + 20 * states + 40 * CALL_COST / draws


def sweep_cost(product_cost: float, draws: int, states: int) -> float:
    """Rough nanoseconds per draw for one term of the series Σ (βP)ᵏ b."""
    return product_cost + 1.5 * states + 5 * CALL_COST / draws


class ChainSolver:
    """Sums the series while it falls fast, then runs BiCGSTAB, and then factorises.

    It moves on once a method has spent what the next would cost, and remembers that for the next
    system. With `up_to_constant`, which needs rows that sum to 1, x may be off by a constant. That
    removes the slow eigenvalue 1 - β.
    """

    def __init__(self, discount: float, up_to_constant: bool = False) -> None:
        self.discount = discount
        self.up_to_constant = up_to_constant
        self._series_is_slow = self._factorise = self._surveyed = False
        self._sparse_cost = np.inf

    def solve(self, chain: Chain, rhs: Floats, residual: Floats | float) -> Floats:
        """x [draw, state], aiming at a largest `residual` [draw]; the caller verifies it."""
        draws, states = rhs.shape
        self._factorise |= dense_factor_cost(states) < 12 * sweep_cost(chain.cost, draws, states)
        if self._factorise:
            return self._factorised(chain, rhs)
        if self._series_is_slow:
            return self._iterated(chain, rhs, residual)
        x, rest = self.series(chain, rhs, residual)
        if rest is None:
            return x
        self._series_is_slow = True
        return x + self._iterated(chain, rest, residual)

    def series(
        self, chain: Chain, rhs: Floats, residual: Floats | float, terms: float | None = None
    ) -> tuple[Floats, Floats | None]:
        """A partial sum of Σ (βP)ᵏ b, and its residual unless that is small enough.

        It takes about `terms` terms at most, or by default goes on while they fall fast.
        """
        x, term, size, taken = np.zeros(rhs.shape), rhs, np.abs(rhs).max(), 0
        while True:
            for _ in range(SERIES_STRIDE):
                x += term
                term = chain.expect(term)
                term *= self.discount
            if self.up_to_constant:
                term -= term.mean(axis=-1, keepdims=True)
            sizes, taken = np.abs(term).max(axis=-1), taken + SERIES_STRIDE
            if (sizes <= residual).all():
                return x + term, None
            previous, size = size, sizes.max()
            if (
                (not size < SLOW_RATE**SERIES_STRIDE * previous)
                if terms is None
                else taken >= terms
            ):
                return x, term

    def _iterated(self, chain: Chain, rhs: Floats, residual: Floats | float) -> Floats:
        step_cost, dense_cost = (
            iteration_cost(chain.cost, *rhs.shape),
            dense_factor_cost(rhs.shape[1]),
        )
        iteration = _BiCGStab(chain, self.discount, rhs, self.up_to_constant)
        if iteration.run(min(FIRST_ITERATIONS, dense_cost / step_cost), residual):
            return iteration.best
        cost = min(dense_cost, self._survey(chain))
        done = iteration.run(min(cost, LARGEST_FACTOR_COST) / step_cost, residual)
        if done or cost > LARGEST_FACTOR_COST:
            return iteration.best
        self._factorise = True
        return self._factorised(chain, rhs)

    def _factorised(self, chain: Chain, rhs: Floats) -> Floats:
        states = rhs.shape[1]
        try:
            if isinstance(chain, SparseChain) and self._sparse_cost < dense_factor_cost(states):
                return _sparse_solve(chain, self.discount, rhs)
            matrix = chain.probabilities()
            matrix *= -self.discount
            matrix[:, np.arange(states), np.arange(states)] += 1
            return np.linalg.solve(matrix, rhs[..., None])[..., 0]
        except (np.linalg.LinAlgError, RuntimeError):  # each library's word for "singular"
            raise NeverEndsError(
                "the chance of ending is lost in rounding, so with a discount of 1 there is no "
                "value; use a discount below 1, or a horizon"
            ) from None

    def _survey(self, chain: Chain) -> float:
        if not self._surveyed and isinstance(chain, SparseChain):
            self._sparse_cost, self._surveyed = _sparse_factor_cost(chain), True
        return self._sparse_cost


class _BiCGStab:
    """Van der Vorst's iteration on each draw at once. It keeps the best iterate that it meets."""

    def __init__(self, chain: Chain, discount: float, rhs: Floats, deflate: bool) -> None:
        self.chain, self.discount, self.deflate = chain, discount, deflate
        self.count = 0
        self.best, self.best_size = np.zeros(rhs.shape), np.abs(rhs).max(axis=-1)
        self.x, self.residual, self.direction = np.zeros(rhs.shape), rhs, rhs
        # The usual choice, the residual itself, breaks down when rewards are sparse.
        self.shadow = 1 + np.sin(np.arange(rhs.shape[1]) ** 2 + 1.0)
        self.overlap = rhs @ self.shadow

    def _apply(self, x: Floats) -> Floats:
        image = self.chain.expect(x)
        if self.deflate:
            image -= x.mean(axis=-1, keepdims=True)
        image *= -self.discount
        image += x
        return image

    @np.errstate(all="ignore")  # a breakdown gives NaN, which is never the best iterate
    def run(self, iterations: float, target: Floats | float) -> bool:
        """Go on until `iterations` in all, and say whether each draw has reached the target."""
        while (unfinished := self.best_size > target).any() and self.count < iterations:
            self.count += 1
            turned = self._apply(self.direction)
            step = (self.overlap / (turned @ self.shadow))[:, None]
            half = self.residual - step * turned
            image = self._apply(half)
            damping = (np.vecdot(image, half) / (np.vecdot(image, image) + 1e-300))[:, None]
            self.x += step * self.direction + damping * half
            self.residual = half - damping * image
            size = np.abs(self.residual).max(axis=-1)
            np.copyto(self.best, self.x, where=(size < self.best_size)[:, None])
            self.best_size = np.fmin(size, self.best_size)
            if not (size[unfinished] < 1e12 * self.best_size[unfinished] + 1e-300).all():
                return False
            previous, self.overlap = self.overlap, self.residual @ self.shadow
            carry = (self.overlap / previous)[:, None] * step / damping
            self.direction = self.residual + carry * (self.direction - damping * turned)
        return not unfinished.any()


def _sparse_factor_cost(chain: SparseChain) -> float:
    """Rough nanoseconds for one sparse LU solve, from the envelope of the first draw's matrix."""
    states = chain.parts[0].shape[0] // chain.draws
    edges = np.concatenate([part[:states].nonzero() for part in chain.parts], axis=1)
    # A few states that all others reach fill in nothing when eliminated last.
    degree = np.bincount(edges.ravel(), minlength=states)
    hub = degree > 20 + 4 * degree.mean()
    edges = edges[:, ~hub[edges].any(axis=0)]
    matrix = sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)), shape=(states, states))
    rank = np.argsort(csgraph.reverse_cuthill_mckee(matrix))[edges]
    width = np.zeros(states)
    np.maximum.at(width, rank.max(axis=0), np.ptp(rank, axis=0).astype(float))
    return float(np.sum(500 + (width + hub.sum()) ** 2 / 4))


def _sparse_solve(chain: SparseChain, discount: float, rhs: Floats) -> Floats:
    # Factorising the transpose needs no conversion, and its dominant columns need no pivoting.
    matrix = (sparse.eye_array(rhs.size) - discount * sum(chain.parts)).tocsr()
    factors = splu(matrix.T, diag_pivot_thresh=0.0, relax=1, panel_size=1)
    x: Floats = factors.solve(rhs.ravel(), trans="T").reshape(rhs.shape)
    if chain.uniform is None:
        return x
    # The prior's part has rank one: Sherman and Morrison.
    reach = factors.solve(discount * chain.uniform.ravel(), trans="T").reshape(rhs.shape)
    gain = (chain.landing * x).sum(axis=-1) / (1 - (chain.landing * reach).sum(axis=-1))
    return np.asarray(x + reach * gain[:, None])
