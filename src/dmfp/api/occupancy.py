"""Where a policy takes a known MDP."""

from itertools import islice
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.arguments import (
    checked_objective,
    checked_policy,
    described,
    require_kind,
    start_weights,
)
from dmfp.api.results import labelled
from dmfp.arrays import as_count
from dmfp.models.mdp import MDP
from dmfp.solvers import occupancy as flow


def occupancy(
    mdp: MDP,
    policy: Any,
    *,
    discount: float,
    start: Any = None,
    horizon: int | None = None,
    steps: int = 0,
) -> xr.Dataset:
    """Return `occupancy`, η = Σ βᵗ ρₜ, and `distribution`, ρₜ for t = 0 to `steps`.

    `start` is ρ₀, given as in `compare`; by default it is the model's own. Terminal states gather
    the distribution's mass, and have no occupancy.
    """
    require_kind(mdp, MDP, "occupancy")
    objective = checked_objective(mdp, discount, horizon, policy, 0.0)
    chosen = checked_policy(policy, mdp)
    initial = start_weights(mdp.start if start is None else start, mdp.space)
    initial /= initial.sum()
    path = list(islice(flow.distributions(mdp, chosen, initial), as_count("steps", steps) + 1))
    time_spent = flow.occupancy(mdp, chosen, initial, objective.discount, objective.horizon)
    result = labelled(mdp.space, {}, described(objective)).drop_vars("action")
    return result.assign(
        occupancy=("state", time_spent, {"long_name": "discounted time spent in the state"}),
        distribution=(("step", "state"), np.array(path), {"long_name": "probability of the state"}),
        step=("step", np.arange(len(path)), {"long_name": "steps taken"}),
    )
