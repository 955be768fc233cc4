"""Measure the constants of the solvers' cost model, and print each beside its value there.

A unit cost is the least CPU time of one operation, on one core, over the operation's size.
"""

import time
from dataclasses import replace
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_limits

from dmfp import MDP
from dmfp.models.environments import garnet, grid, replacement_chain
from dmfp.solvers import costs, discounted
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.factorise import banded_factor_cost, factorised, sparse_factor_cost
from dmfp.solvers.linear import BiCGStab, ChainSolver
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Greedy, Soft
from dmfp.solvers.solver import Solver
from dmfp.theory.mean_field import ExpectedMax

DISCOUNT = 0.999


def nanoseconds(work, rounds=5, least=0.01):
    readings = []
    for _ in range(rounds):
        start, runs = time.process_time(), 0
        while (spent := time.process_time() - start) < least:
            work()
            runs += 1
        readings.append(1e9 * spent / runs)
    return min(readings)


def first_action(mdp):
    """The chain of always taking action 0, and a right side for it."""
    policy = mdp.space.live & (np.arange(mdp.space.shape[1]) == 0)
    return mdp.transitions.chain(policy[None]), mdp.rewards[None, :, 0] + 1


def operations(rng):
    """The name, predicted nanoseconds and code of each operation that the model prices."""
    dense = MDP.from_arrays(rng.dirichlet(np.ones(300), (300, 4)), rng.random((300, 4)))
    small, large = garnet(20, 2, 2, rng), garnet(10_000, 4, 5, rng)
    for name, mdp in {"dense": dense, "small": small, "sparse": large}.items():
        bellman, (chain, rhs) = Bellman.of(mdp, DISCOUNT, Greedy(mdp.space)), first_action(mdp)
        moves, q, product = mdp.transitions, bellman.backup(rhs), costs.product_cost(chain)
        yield f"sweep, {name}", costs.sweep_cost(moves, 1), lambda b=bellman, v=rhs: b.swept(v, 1)

        def newton_step(b=bellman, q=q, v=rhs):
            b.transitions.chain(b.reducer.slope(q, q.max(axis=-1)))
            b.swept(v, 1)

        yield f"Newton step, {name}", costs.newton_step_cost(moves, 1), newton_step
        yield (
            f"30 terms, {name}",
            30 * costs.term_cost(product, *rhs.shape),
            lambda c=chain, b=rhs: ChainSolver(DISCOUNT).series(c, b, -1.0, terms=30),
        )
        yield (
            f"5 BiCGSTAB iterations, {name}",
            5 * costs.bicgstab_cost(product, *rhs.shape),
            lambda c=chain, b=rhs: BiCGStab(c, DISCOUNT, b, False).run(5, 0.0),
        )
    expected = ExpectedMax(large.space, np.ones(large.space.shape))
    for reducer in (Greedy(large.space), Soft(large.space, 0.1), expected):
        name = type(reducer).__name__
        yield f"reducing by {name}", reducer.cost * q.size, lambda r=reducer: replace(r).values(q)
    for name, mdp, cost in [
        ("dense", dense, lambda chain: costs.dense_lu_cost(300)),
        ("banded", replacement_chain(10_000), banded_factor_cost),
        ("sparse", grid(60), sparse_factor_cost),
    ]:
        chain, rhs = first_action(mdp)
        yield f"{name} LU", cost(chain), lambda c=chain, b=rhs: factorised(c, DISCOUNT, b, False)


def newton_steps(mdp, discount):
    step = discounted._Newton.step
    with (
        mock.patch.object(discounted._Newton, "step", autospec=True, side_effect=step) as counted,
        mock.patch.object(costs, "newton_is_faster", return_value=True),
    ):
        _ = Solver.of(mdp, Objective(discount)).solution
    return counted.call_count


def main():
    rng = np.random.default_rng(0)
    print("| Operation | Predicted µs | Measured µs | Ratio |\n|---|---|---|---|")
    for name, predicted, work in operations(rng):
        measured = nanoseconds(work)
        shown = f"{predicted / 1e3:.0f} | {measured / 1e3:.0f} | {measured / predicted:.2f}"
        print(f"| {name} | {shown} |")
    print("\n| Model | β | Predicted Newton steps | Counted |\n|---|---|---|---|")
    models = {"Garnet": garnet(500, 4, 2, rng), "grid": grid(15), "chain": replacement_chain(300)}
    for name, mdp in models.items():
        for discount in (0.9, 0.999):
            predicted = costs.newton_steps(np.log(1e-11) / np.log(discount))
            print(f"| {name} | {discount} | {predicted:.0f} | {newton_steps(mdp, discount)} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
