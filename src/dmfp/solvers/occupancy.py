"""Where a policy spends its time: the Chapman-Kolmogorov equation and its discounted sum."""

from collections.abc import Iterator
from itertools import islice, repeat

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.models.mdp import MDP
from dmfp.models.transitions import Chain
from dmfp.solvers.graph import Graph
from dmfp.solvers.linear import ChainSolver
from dmfp.solvers.schedule import Schedule

RESIDUAL = 1e-12  # of the flow balance, as a share of the whole occupancy


def distributions(mdp: MDP, policy: Floats | Schedule, start: Floats) -> Iterator[Floats]:
    """ρ₀, ρ₁, … where ρₜ₊₁(s') = Σ P(s'|s, a) πₜ(a|s) ρₜ(s). Terminal states keep their mass.

    They go on for ever, or for a schedule up to its horizon.
    """
    yield start
    rules: Iterator[Floats] = (
        map(policy.rule, range(policy.horizon)) if isinstance(policy, Schedule) else repeat(policy)
    )
    last = np.empty(0)
    for rule in rules:
        if rule is not last and not np.array_equal(rule, last):
            forward, last = _forward(mdp, rule), rule
        start = forward.expect(start[None])[0] + start * mdp.space.terminal
        yield start


def occupancy(
    mdp: MDP, policy: Floats | Schedule, start: Floats, discount: float, horizon: int | None = None
) -> Floats:
    """η = Σ βᵗ ρₜ [state], the discounted time spent before the end; 0 in terminal states."""
    running = ~mdp.space.terminal
    if horizon is not None or isinstance(policy, Schedule):
        path = enumerate(islice(distributions(mdp, policy, start), horizon))
        return running * sum((discount**time * mass for time, mass in path), np.zeros(len(start)))
    if discount == 1:
        Graph(mdp).require_ending(policy, "the policy")
    forward, linear = _forward(mdp, policy), ChainSolver(discount)
    time_spent, imbalance = np.zeros((1, len(start))), start[None]
    for _ in range(5):  # each pass refines the last
        time_spent += linear.solve(forward, imbalance, RESIDUAL / len(start))
        imbalance = start + discount * forward.expect(time_spent) - time_spent
        if np.abs(imbalance).sum() <= RESIDUAL * time_spent.sum():
            return np.maximum(time_spent[0], 0) * running
    raise ConvergenceError(
        f"the occupancy balances only to {np.abs(imbalance).sum() / time_spent.sum():.3g}, "
        f"where {RESIDUAL:g} was wanted"
    )


def _forward(mdp: MDP, policy: Floats) -> Chain:
    return mdp.transitions.chain((policy * mdp.space.live)[None]).transposed()
