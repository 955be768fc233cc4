"""Where a policy takes a known MDP."""

from itertools import islice

import numpy as np
import xarray as xr

from dmfp.api.aliases import PolicyLike, StartLike
from dmfp.api.arguments import checked_objective, described, require_kind, start_weights
from dmfp.api.results import labelled
from dmfp.arrays import as_count
from dmfp.errors import InputError
from dmfp.models.mdp import MDP
from dmfp.solvers import occupancy as flow


def occupancy(
    mdp: MDP,
    policy: PolicyLike,
    *,
    discount: float,
    start: StartLike | None = None,
    horizon: int | None = None,
    steps: int = 0,
) -> xr.Dataset:
    """Find where a policy spends its time in a known MDP.

    Parameters
    ----------
    mdp : MDP
        The model.
    policy : array, DataArray, DataFrame or mapping
        The policy, in any form that `solve` takes. With a `horizon` it may change with the step.
    discount : float
        β, from 0 to 1. At 1 the policy must end, or there must be a horizon.
    start : label, list of labels, mapping or array, optional
        A state, a list of text or tuple labels, {state: weight}, or float weights [state]. By
        default it is the model's own start, or else every state that is not terminal.
    horizon : int, optional
        Count only this many steps in the occupancy.
    steps : int, default 0
        The last step whose distribution is returned.

    Returns
    -------
    xarray.Dataset
        `distribution(step, state)` is ρₜ, the chance of being in the state after t steps.
        `occupancy(state)` is Σ βᵗ ρₜ. Terminal states gather the distribution's mass, and have no
        occupancy.

    Examples
    --------
    >>> import dmfp
    >>> swap = dmfp.MDP.from_arrays([[0, 1], [1, 0]], rewards=[1, 0])
    >>> found = dmfp.occupancy(swap, [0, 0], discount=0.5, start=0, steps=2)
    >>> found.occupancy.values.round(3)
    array([1.333, 0.667])
    >>> found.distribution.sel(step=1).values
    array([0., 1.])
    """
    require_kind(mdp, MDP, "occupancy")
    objective, steps = (
        checked_objective(mdp, discount, horizon, policy, 0.0),
        as_count("steps", steps),
    )
    chosen = objective.schedule or objective.policy
    if chosen is None:
        raise InputError("occupancy needs a policy, such as solve(mdp, discount=0.9).policy")
    if objective.schedule is not None and steps > objective.schedule.horizon:
        raise InputError(f"steps is {steps}, but the policy has rules for only {horizon} steps")
    initial = start_weights(mdp.start if start is None else start, mdp.space)
    initial /= initial.sum()
    path = list(islice(flow.distributions(mdp, chosen, initial), steps + 1))
    time_spent = flow.occupancy(mdp, chosen, initial, objective.discount, objective.horizon)
    result = labelled(mdp.space, {}, described(objective)).drop_vars("action")
    return result.assign(
        occupancy=("state", time_spent, {"long_name": "discounted time spent in the state"}),
        distribution=(("step", "state"), np.array(path), {"long_name": "probability of the state"}),
        step=("step", np.arange(len(path)), {"long_name": "steps taken"}),
    )
