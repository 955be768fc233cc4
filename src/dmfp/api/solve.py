"""The values of a known MDP."""

from typing import Any

import xarray as xr

from dmfp.api.arguments import checked_objective, described, require_kind
from dmfp.api.results import labelled
from dmfp.arrays import as_number
from dmfp.models.mdp import MDP
from dmfp.models.transitions import reciprocal
from dmfp.solvers.solver import Solver


def solve(
    mdp: MDP,
    *,
    discount: float,
    horizon: int | None = None,
    policy: Any = None,
    temperature: float = 0.0,
    tolerance: float | None = None,
) -> xr.Dataset:
    """Return `q`, `v` and `policy`: the optimal ones, or those of the given `policy`.

    `policy` holds probabilities [state, action], or maps states to actions. With a `horizon`, the
    values have that many steps to go. A `temperature` adds that multiple of the policy's entropy to
    each reward, which makes the optimal policy Boltzmann's. The attribute `error_bound` certifies
    every value; it is at most `tolerance`, by default about 1e-11 of the largest value, or else
    ConvergenceError is raised.
    """
    require_kind(mdp, MDP, "solve")
    objective = checked_objective(mdp, discount, horizon, policy, temperature)
    if tolerance is not None:
        tolerance = as_number("tolerance", tolerance)
    solver = Solver.of(mdp, objective, tolerance)
    solution, space = solver.solution, mdp.space
    chosen, idle = solver.policy, space.available[space.terminal]
    chosen[space.terminal] = idle * reciprocal(idle.sum(axis=-1, keepdims=True))
    arrays = {"q": solution.q[0], "v": solution.v[0], "policy": chosen}
    result = labelled(space, arrays, described(objective, tolerance=tolerance))
    result.attrs["error_bound"] = solution.error
    return result
