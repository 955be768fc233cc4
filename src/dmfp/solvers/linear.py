"""Solve (I - βP) x = b for a batch of Markov chains, by iteration or by factorisation."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.transitions import Chain
from dmfp.solvers import costs
from dmfp.solvers.factorise import banded_factor_cost, factorised, sparse_factor_cost


class ChainSolver:
    """Solves (I - βP) x = b by the series Σ (βP)ᵏ b, then by BiCGSTAB, then by factorisation.

    It moves on once a method has spent what the next would cost, and remembers that for the next
    system. With `up_to_constant`, which needs rows that sum to 1, x may be off by a constant. That
    removes the slow eigenvalue 1 - β.
    """

    def __init__(self, discount: float, up_to_constant: bool = False) -> None:
        self.discount = discount
        self.up_to_constant = up_to_constant
        self._series_is_slow = self._factorise = False
        self._sparse_cost: float | None = None

    def solve(self, chain: Chain, rhs: Floats, residual: Floats | float) -> Floats:
        """x [draw, state], aiming at a largest `residual` [draw]; the caller verifies it."""
        term = costs.term_cost(costs.product_cost(chain), *rhs.shape)
        self._factorise |= costs.dense_lu_cost(rhs.shape[1]) < costs.DIRECT_TERMS * term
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
            for _ in range(costs.SERIES_STRIDE):
                x += term
                term = chain.expect(term)
                term *= self.discount
            if self.up_to_constant:
                term -= term.sum(axis=-1, keepdims=True) / term.shape[-1]
            sizes, taken = np.abs(term).max(axis=-1), taken + costs.SERIES_STRIDE
            if (sizes <= residual).all():
                return x + term, None
            previous, size = size, sizes.max()
            if terms is None:
                rate = (size / previous) ** (1 / costs.SERIES_STRIDE)
                fast = rate < costs.SLOW_RATE or size * rate**costs.FEW_TERMS < np.min(residual)
                if not fast and (self.up_to_constant or taken >= costs.SHORT_EPISODE):
                    return x, term
            elif taken >= terms:
                return x, term

    def _iterated(self, chain: Chain, rhs: Floats, residual: Floats | float) -> Floats:
        step_cost = costs.bicgstab_cost(costs.product_cost(chain), *rhs.shape)
        dense_cost = costs.dense_lu_cost(rhs.shape[1])
        iteration = BiCGStab(chain, self.discount, rhs, self.up_to_constant)
        if self._sparse_cost is None:
            cost = banded_factor_cost(chain)
            if np.isinf(cost):
                if iteration.run(min(costs.FIRST_ITERATIONS, dense_cost / step_cost), residual):
                    return iteration.best
                cost = sparse_factor_cost(chain)
            self._sparse_cost = cost
        cost = min(dense_cost, self._sparse_cost)
        affordable = min(cost, costs.MAX_FACTOR_COST) / step_cost
        hopeful = affordable > costs.MIN_AFFORDABLE_ITERATIONS
        if (hopeful and iteration.run(affordable, residual)) or cost > costs.MAX_FACTOR_COST:
            return iteration.best
        self._factorise = True
        return self._factorised(chain, rhs)

    def _factorised(self, chain: Chain, rhs: Floats) -> Floats:
        densely = (
            self._sparse_cost is None or costs.dense_lu_cost(rhs.shape[1]) <= self._sparse_cost
        )
        return factorised(chain, self.discount, rhs, densely)


class BiCGStab:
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
