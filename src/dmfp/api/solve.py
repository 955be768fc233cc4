"""The values of a known MDP."""

from dataclasses import replace

import xarray as xr

from dmfp.api.aliases import ByState, Discount, PolicyLike
from dmfp.api.arguments import (
    checked_objective,
    checked_terminal_value,
    described,
    is_average,
    require_kind,
)
from dmfp.api.average import require_unused, solve_average
from dmfp.api.results import labelled
from dmfp.api.step_policy import schedule_data, with_terminal_rows
from dmfp.arrays import as_number
from dmfp.models.mdp import MDP
from dmfp.solvers.solver import Solver


def solve(
    mdp: MDP,
    *,
    discount: Discount,
    horizon: int | None = None,
    terminal_value: ByState | None = None,
    policy: PolicyLike | None = None,
    temperature: float = 0.0,
    tolerance: float | None = None,
) -> xr.Dataset:
    """Find the optimal values and policy of a known MDP, or the values of a given policy.

    Parameters
    ----------
    mdp : MDP
        The model.
    discount : float or "average"
        β, from 0 to 1. At 1 it needs a horizon, or episodes that end. "average" asks for the
        long-run reward per step, in any model: periodic and multichain ones too.
    horizon : int, optional
        The number of steps. By default there is no limit.
    terminal_value : float, array [state], Series, DataArray or mapping, optional
        Paid for the state reached at the horizon, and discounted like a reward of that step.
        States that are left out pay 0. An episode that has ended by `done` collects nothing.
    policy : array, DataArray, DataFrame, Series or mapping, optional
        The policy to evaluate: probabilities [state, action], an action for each state, or
        {state: action}. With a horizon it may list one such rule for each step.
    temperature : float, default 0
        Adds this multiple of the policy's entropy to each reward, which makes the optimal policy
        Boltzmann's.
    tolerance : float, optional
        The largest error allowed in a value. By default it is about 1e-11 of the largest value.

    Returns
    -------
    xarray.Dataset
        `q(state, action)`, `v(state)` and the probabilities `policy(state, action)`. The attribute
        `error_bound` bounds the error of every value.

        With a horizon, `q` and `v` are those of the first step, and `policy(step, state, action)`
        has the rule of every step, from 0. A large one is worked out as it is read.

        With discount="average", `gain(state)` is the reward per step, `v` and `q` are relative
        values, and `error_bound` is that of the gain. `q_gain(state, action)` is the gain after
        the action: actions rank by it first, and by `q` where it ties.

    Raises
    ------
    NeverEndsError
        If the discount is 1, and the policy never ends or the optimum is infinite.
    ConvergenceError
        If rounding keeps the error above the tolerance.

    Examples
    --------
    In state 0, stay for 1 or move for nothing. State 1 pays 3 and leads back.

    >>> import dmfp
    >>> transitions = [[[1, 0], [0, 1]], [[1, 0], [1, 0]]]
    >>> mdp = dmfp.MDP.from_arrays(transitions, [[1, 0], [3, 3]], actions=["stay", "move"])
    >>> dmfp.solve(mdp, discount=0.8).v.values.round(2)
    array([6.67, 8.33])
    >>> best = dmfp.solve(mdp, discount=1, horizon=2)
    >>> best.policy.sel(state=0).idxmax("action").values.tolist()
    ['move', 'stay']
    >>> dmfp.solve(mdp, discount=1, horizon=2, policy=best.policy).v.values
    array([3., 4.])
    """
    require_kind(mdp, MDP, "solve")
    if tolerance is not None:
        tolerance = as_number("tolerance", tolerance)
    if is_average(discount):
        require_unused(
            temperature=temperature or None, horizon=horizon, terminal_value=terminal_value
        )
        return solve_average(mdp, policy, tolerance)
    space = mdp.space
    objective = checked_objective(mdp, discount, horizon, policy, temperature)
    settings = described(objective, tolerance=tolerance)
    if terminal_value is not None:
        final = checked_terminal_value(terminal_value, mdp, objective.horizon)
        objective, settings["terminal_value"] = replace(objective, terminal_value=final), "given"
    solver = Solver.of(mdp, objective, tolerance)
    solution = solver.solution
    arrays = {"q": solution.q[0], "v": solution.v[0]}
    if horizon is None:
        arrays["policy"] = with_terminal_rows(solver.policy, space)
    else:
        arrays["policy"] = schedule_data(solver.schedule, space)
    result = labelled(space, arrays, settings)
    result.attrs["error_bound"] = solution.error
    return result
