"""A user's own method: `f(belief, *, discount, **settings)`, giving `q_mean` and `q_var`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.step_policy import step_policy
from dmfp.arrays import Floats, require
from dmfp.errors import InputError
from dmfp.models.alignment import aligned
from dmfp.models.belief import Belief
from dmfp.models.space import Space
from dmfp.solvers.objective import Objective
from dmfp.theory.moments import ValueMoments

OwnMethod = Callable[..., xr.Dataset]

SAMPLING = ("draws", "seed", "threads", "progress")  # passed only where the function names them


def name_of(function: Callable[..., Any]) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def sampling_arguments(function: OwnMethod) -> set[str]:
    return signature(function).parameters.keys() & SAMPLING


def own_moments(
    function: OwnMethod, belief: Belief, objective: Objective, /, **options: Any
) -> ValueMoments:
    """Call the function with the settings that are not at their defaults, and check its result."""
    asked: dict[str, Any] = {
        "horizon": objective.horizon,
        "temperature": objective.temperature or None,
        "policy": objective.policy if objective.policy_counts is None else "logged",
    }
    if objective.schedule is not None:
        asked["policy"] = step_policy(objective.schedule, belief.space)
    unwanted = {*SAMPLING} - sampling_arguments(function)
    settings = {key: value for key, value in asked.items() if value is not None}
    settings |= {key: value for key, value in options.items() if key not in unwanted}
    name = name_of(function)
    try:
        signature(function).bind(belief, discount=objective.discount, **settings)
    except TypeError as error:
        raise InputError(
            f"method {name!r} is called as f(belief, *, discount, **settings), but it {error}"
        ) from None
    result = function(belief, discount=objective.discount, **settings)
    if not (isinstance(result, Mapping) and "q_mean" in result and "q_var" in result):
        raise InputError(f"method {name!r} must return a Dataset with q_mean and q_var")
    fields = ValueMoments._fields
    return ValueMoments(*(_checked(name, result, field, belief.space) for field in fields))


def own_iterates(
    function: OwnMethod,
    belief: Belief,
    objective: Objective,
    initial: Floats | float,
    /,
    **options: Any,
) -> ValueMoments:
    """Iteration k holds the values with k steps to go, so each is one call with that horizon."""
    if np.any(initial):
        raise InputError(f"method {name_of(function)!r} has iterates only from 0; drop initial")
    path = [
        own_moments(function, belief, replace(objective, horizon=step), **options)
        for step in objective.steps
    ]
    return ValueMoments(*map(np.stack, zip(*path, strict=True)))


def _checked(method: str, result: Mapping[Any, Any], field: str, space: Space) -> Floats:
    """The field in the belief's order. The moments of V may be left out, and are then NaN."""
    if field not in result:
        return np.full(space.shape[0], np.nan)
    name, values = f"the {field} of method {method!r}", result[field]
    by_pair = field.startswith("q")
    array = aligned(name, values, space, ("state", "action") if by_pair else ("state",))
    if np.shape(values) not in (array.shape, array.shape[::-1]):
        raise InputError(f"{name} has shape {np.shape(values)}; expected {array.shape}")
    if by_pair:
        array[~space.available] = 0
        require(name, array, np.isfinite(array), "finite")
    if field.endswith("var"):
        require(name, array, ~(array < 0), "at least 0")
    return array
