"""Turn a policy, in any form that a user may give, into checked probabilities."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from dmfp.api.aliases import PolicyLike
from dmfp.api.step_policy import unread_schedule
from dmfp.arrays import Floats, Integers, as_number, require_nonnegative
from dmfp.errors import InputError
from dmfp.models.alignment import LABELLED, aligned, label_index, positions
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.space import ROW_SUM_SLACK, Space, label_list, label_text
from dmfp.models.transitions import reciprocal
from dmfp.solvers.schedule import GivenSchedule, Schedule


def checked_policy(
    policy: PolicyLike, model: MDP | Belief, name: str = "policy", fallback: Floats | None = None
) -> Floats:
    """Probabilities [state, action] that sum to 1, and are 0 in terminal states.

    States that the policy leaves out follow `fallback` [state, action]. Without one, only states
    with no future may be left out.
    """
    return _completed(name, stated_probabilities(policy, model.space, name), model, fallback)


def stated_probabilities(policy: PolicyLike, space: Space, name: str = "policy") -> Floats:
    """The probabilities [state, action] as given. NaN, and states that are left out, have 0."""
    given: Any = policy
    if isinstance(given, Mapping):
        given = _from_mapping(name, given, space)
    elif isinstance(given, LABELLED) and given.ndim == 1:
        series = given if isinstance(given, pd.Series) else given.to_series()
        if isinstance(given, pd.Series) or given.indexes:
            series = series.dropna()
            given = _from_choices(name, label_list(series.index), label_list(series), space)
        else:
            given = _from_vector(name, label_list(series), space)
    elif _is_vector(given, space):
        given = _from_vector(name, label_list(given), space)
    probabilities = aligned(name, given, space, ("state", "action"))
    probabilities[np.isnan(probabilities)] = 0
    return probabilities


def has_steps(policy: PolicyLike, space: Space, horizon: int | None) -> bool:
    """Whether the policy lists a rule for each step.

    A plain array of actions [step, state] counts only where its shape can mean nothing else.
    """
    if isinstance(policy, xr.DataArray):
        return "step" in policy.dims or policy.ndim == 3
    if not isinstance(policy, Sequence | np.ndarray) or _is_vector(policy, space):
        return False
    if isinstance(policy, Sequence) and isinstance(policy[0], (Mapping, *LABELLED)):
        return True
    shape = policy.shape if isinstance(policy, np.ndarray) else np.array(policy, object).shape
    return len(shape) == 3 or (shape == (horizon, space.shape[0]) and horizon != space.shape[0])


def checked_schedule(
    policy: PolicyLike,
    model: MDP | Belief,
    horizon: int | None,
    name: str = "policy",
    fallback: Floats | None = None,
) -> Schedule:
    """The schedule of a policy that `has_steps`: one rule for each step, step 0 first."""
    space, given = model.space, _steps_first(name, policy)
    if len(given) != horizon:
        first = f"{name}.sel(step=0)" if isinstance(given, xr.DataArray) else f"{name}[0]"
        raise InputError(
            f"{name} has a rule for each of {len(given):,} steps, but horizon is {horizon}; pass "
            f"horizon={len(given)}, or {first} to follow the first rule at every step"
        )
    if not len(given):
        return GivenSchedule(_completed(name, _even(space), model, None)[None], 0)
    if (array := unread_schedule(given)) is not None:
        if _same_space(array.space, space):
            return array.schedule
        given = given[-array.schedule.varying_steps :]
    if getattr(given, "ndim", None) == 3:
        rules = _all_steps(name, given, space)
    else:
        rules = np.array([stated_probabilities(rule, space, name) for rule in given])
    return GivenSchedule(_completed(name, rules, model, fallback), horizon)


def _steps_first(name: str, policy: Any) -> Any:
    if not (isinstance(policy, xr.DataArray) and "step" in policy.dims):
        return policy
    steps = policy.get_index("step")
    if not steps.is_monotonic_increasing:
        policy, steps = policy.sortby("step"), steps.sort_values()
    whole = pd.api.types.is_integer_dtype(steps) and steps.is_unique
    if len(steps) and not (whole and steps[-1] - steps[0] == len(steps) - 1):
        raise InputError(f"the steps of {name} must be consecutive whole numbers, such as 0, 1, 2")
    return policy if policy.dims[0] == "step" else policy.transpose("step", ...)


def _all_steps(name: str, policy: Any, space: Space) -> Floats:
    """Probabilities [step, state, action] in the model's order."""
    rules = aligned(name, policy, space, ("step", "state", "action"))
    rules[np.isnan(rules)] = 0
    return rules


def _completed(
    name: str, probabilities: Floats, model: MDP | Belief, fallback: Floats | None
) -> Floats:
    """Check and normalise [..., state, action], and fill in the states that were left out."""
    space = model.space
    probabilities[..., space.terminal, :] = 0
    require_nonnegative(name, probabilities)
    barred = ((probabilities > 0) & ~space.available).reshape(-1, *space.shape).any(axis=0)
    if barred.any():
        raise InputError(f"{name} takes an unavailable action: {space.name_pair(barred)}")
    unstated = ~space.terminal & ~probabilities.any(axis=-1)
    if unstated.any():
        default = _without_future(model) if fallback is None else fallback
        probabilities = np.where(unstated[..., None], default, probabilities)
    totals = probabilities.sum(axis=-1)
    wrong = ~space.terminal & (np.abs(totals - 1) > ROW_SUM_SLACK)
    if wrong.any():
        states = wrong.reshape(-1, space.shape[0])
        step = int(states.any(axis=-1).argmax())
        when = f" at step {step}" if wrong.ndim > 1 else ""
        raise InputError(
            f"the probabilities of {name} must sum to 1 in {space.name_states(states[step])}"
            f"{when}, but the first sums to {totals[wrong][0]:.6g}"
        )
    return probabilities * reciprocal(totals)[..., None]


def _without_future(model: MDP | Belief) -> Floats:
    """The first action in each state where all actions end and pay nothing; 0 in other states."""
    space, mdp = model.space, model if isinstance(model, MDP) else model.mean_mdp
    onward = mdp.transitions.expect(1.0 * ~space.terminal[None])[0]
    spent = ~(onward.any(axis=-1) | mdp.rewards.any(axis=-1))
    first = np.arange(space.shape[1]) == space.available.argmax(axis=-1)[:, None]
    return np.asarray(first & spent[:, None], float)


def _even(space: Space) -> Floats:
    return np.asarray(space.live * reciprocal(space.live.sum(axis=-1, keepdims=True)))


def _same_space(one: Space, other: Space) -> bool:
    fields = ("states", "actions", "available", "terminal")
    return all(np.array_equal(getattr(one, field), getattr(other, field)) for field in fields)


def _is_vector(policy: Any, space: Space) -> bool:
    """Whether it is a flat list of actions."""
    if isinstance(policy, np.ndarray):
        return policy.ndim == 1
    if not isinstance(policy, Sequence):
        return False
    if all(isinstance(action, tuple) for action in policy):  # labels, or rows of probabilities
        return bool((positions(policy, space.actions) >= 0).all())
    return all(map(np.isscalar, policy))


def _from_vector(name: str, actions: list[Any], space: Space) -> Floats:
    """Probabilities from one action for each state in order: its label, or else its position."""
    states, count = space.shape
    if len(actions) != states:
        raise InputError(
            f"{name} has shape ({len(actions)},); expected ({states},), an action for each state, "
            f"or {space.shape}, probabilities by state and action"
        )
    chosen = positions(actions, space.actions)
    if all(isinstance(a, int | np.integer) and 0 <= a < count for a in actions):
        by_position = np.array(actions, int)
        if (chosen >= 0).all() and not np.array_equal(chosen, by_position):
            raise InputError(
                f"{name} holds numbers that could be the labels or the positions of actions; "
                "give a mapping {state: action}, which goes by label"
            )
        chosen = by_position
    _require_known(name, chosen, space.states.tolist(), actions, space)
    return np.asarray(chosen[:, None] == np.arange(count), float)


def _from_mapping(name: str, policy: Mapping[Any, Any], space: Space) -> pd.DataFrame:
    """Each state maps to its action, or to {action: probability}."""
    mixes = [each if isinstance(each, Mapping) else None for each in policy.values()]
    if not any(mixes):
        return _from_choices(name, list(policy), list(policy.values()), space)
    rows = np.zeros((len(policy), space.shape[1]))
    for row, (state, choice), mix in zip(rows, policy.items(), mixes, strict=True):
        actions = list(mix or [choice])
        chances = [as_number(name, each) for each in mix.values()] if mix else [1.0]
        row += chances @ _from_choices(name, [state] * len(actions), actions, space).to_numpy()
    return pd.DataFrame(rows, label_index(list(policy)), space.actions)


def _from_choices(name: str, states: list[Any], actions: list[Any], space: Space) -> pd.DataFrame:
    """Probabilities from the labels of some states, and of the action that each takes."""
    # As text, so that a list or a dict in an action's place is merely unknown.
    chosen = positions([a if np.isscalar(a) else label_text(a) for a in actions], space.actions)
    _require_known(name, chosen, states, actions, space)
    return pd.DataFrame(
        chosen[:, None] == np.arange(space.shape[1]), label_index(states), space.actions
    )


def _require_known(
    name: str, chosen: Integers, states: list[Any], actions: list[Any], space: Space
) -> None:
    if (chosen < 0).any():
        state, action = (
            label.item() if isinstance(label, np.generic) else label
            for label in (states[chosen.argmin()], actions[chosen.argmin()])
        )
        raise InputError(
            f"{name} maps state {state!r} to {action!r}, which is no action; "
            f"the actions are such as {space.actions[:3].tolist()}"
        )
