"""Checks of the arguments that the public functions share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from dmfp.arrays import Floats, as_count, as_floats, as_number, require_nonnegative
from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.models.logged import logged_policy
from dmfp.models.mdp import MDP
from dmfp.models.space import ROW_SUM_SLACK, Space
from dmfp.models.transitions import reciprocal
from dmfp.solvers.objective import Objective


def require_kind(model: object, kind: type, function: str) -> None:
    if not isinstance(model, kind):
        raise InputError(
            f"{function} takes a dmfp.{kind.__name__}, not {type(model).__name__}; "
            "solve is for a known MDP, and posterior for a Belief"
        )


def checked_objective(
    model: MDP | Belief, discount: object, horizon: object, policy: Any, temperature: object
) -> Objective:
    counts = None
    if isinstance(policy, str):
        if policy != "logged":
            raise InputError(f'policy is {policy!r}; the only named policy is "logged"')
        if not isinstance(model, Belief):
            raise InputError('policy="logged" needs a belief from Belief.from_log, not an MDP')
        policy, counts = logged_policy(model)
    return Objective(
        as_number("discount", discount, most=1),
        None if horizon is None else as_count("horizon", horizon),
        None if policy is None else checked_policy(policy, model),
        as_number("temperature", temperature),
        counts,
    )


def checked_policy(policy: Any, model: MDP | Belief, name: str = "policy") -> Floats:
    """Probabilities [state, action]. NaN counts as 0. States with no future may be left out."""
    space = model.space
    probabilities = aligned(name, policy, space, ("state", "action"))
    probabilities[np.isnan(probabilities) | space.terminal[:, None]] = 0
    require_nonnegative(name, probabilities)
    barred = (probabilities > 0) & ~space.available
    if barred.any():
        raise InputError(f"{name} takes an unavailable action: {space.name_pair(barred)}")
    unstated = ~space.terminal & ~probabilities.any(axis=-1)
    if unstated.any():  # where every action ends and pays nothing, the first is as good as any
        mdp = model if isinstance(model, MDP) else model.mean_mdp
        onward = mdp.transitions.expect(1.0 * ~space.terminal[None])[0]
        spent = np.flatnonzero(unstated & ~(onward.any(axis=-1) | mdp.rewards.any(axis=-1)))
        probabilities[spent, space.available[spent].argmax(axis=-1)] = 1
    totals = probabilities.sum(axis=-1)
    wrong = ~space.terminal & (np.abs(totals - 1) > ROW_SUM_SLACK)
    if wrong.any():
        raise InputError(
            f"the probabilities of {name} must sum to 1 in {space.name_states(wrong)}, "
            f"but the first sums to {totals[wrong][0]:.6g}"
        )
    return probabilities * reciprocal(totals)[:, None]


def start_weights(start: Any, space: Space) -> Floats:
    """Weights [state] from a state, a list of text labels, a mapping to weights, or an array.

    None stands for every state that is not terminal.
    """
    if start is None:
        return 1.0 * (~space.terminal | space.terminal.all())
    if isinstance(start, str | int | np.integer):
        start = {start: 1.0}
    elif isinstance(start, Sequence) and start and all(isinstance(each, str) for each in start):
        start = dict.fromkeys(start, 1.0)
    if isinstance(start, Mapping):
        # The labels of a file are text, even where they look like numbers.
        labels = [str(label) if space.states.dtype == object else label for label in start]
        start = xr.DataArray(list(start.values()), {"state": labels}, "state")
    weights = aligned("start", start, space, ("state",))
    require_nonnegative("start", weights)
    if not weights.any():
        raise InputError("start gives no weight to any state")
    return weights


def aligned(name: str, values: Any, space: Space, dims: tuple[str, ...]) -> Floats:
    """An array over `dims` in the model's order. Labels that a DataArray lacks get 0."""
    labels = {"state": space.states, "action": space.actions}
    if isinstance(values, xr.DataArray):
        if set(values.dims) != set(dims):
            raise InputError(f"{name} has dimensions {values.dims}; expected {dims}")
        labelled = {dim: labels[dim] for dim in dims if dim in values.indexes}
        for dim, known in labelled.items():
            given = values.indexes[dim]
            strange = given[~given.isin(known) | given.duplicated()].tolist()
            if strange:
                raise InputError(
                    f"{name} has an unknown or repeated {dim}, {strange[0]!r}; "
                    f"the model's labels are such as {known[:3].tolist()}"
                )
        values = values.transpose(*dims).reindex(labelled, fill_value=0)
    elif hasattr(values, "iloc"):  # a DataFrame or Series carries labels too
        return aligned(name, xr.DataArray(values, dims=dims[: values.ndim]), space, dims)
    array, shape = as_floats(name, values), tuple(len(labels[dim]) for dim in dims)
    if array.shape != shape:
        raise InputError(
            f"{name} has shape {array.shape}; expected {shape}, by {' and '.join(dims)}"
        )
    return array


def described(objective: Objective, **others: Any) -> dict[str, Any]:
    """The settings of a result, as plain values."""
    given = "given" if objective.policy_counts is None else "logged"
    return {
        "discount": objective.discount,
        "horizon": objective.horizon,
        "policy": None if objective.policy is None else given,
        "temperature": objective.temperature,
        **others,
    }
