"""Checks of the arguments that the public functions share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.aliases import BeliefPolicy, ByState, StartLike
from dmfp.api.policies import checked_policy, checked_schedule, has_steps
from dmfp.arrays import (
    MAX_REWARD,
    Floats,
    as_count,
    as_floats,
    as_number,
    require_nonnegative,
    require_reward_sized,
)
from dmfp.errors import InputError
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.models.alignment import LABELLED, aligned, positions
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.space import BETWEEN_PARTS, Space
from dmfp.solvers.objective import Objective

MAX_HORIZON = 10**12  # so that the entries of a policy by step can be counted in 64 bits


def require_kind(model: object, kind: type, function: str) -> None:
    """Refuse a `model` that is not of the `kind` that the named `function` takes."""
    if not isinstance(model, kind):
        raise InputError(
            f"{function} takes a dmfp.{kind.__name__}, not {type(model).__name__}; "
            "solve is for a known MDP, and posterior for a Belief"
        )


def require_log(model: object, subject: str) -> LogBelief:
    """Refuse a `model` that has no log, which the named `subject` needs."""
    if not isinstance(model, LogBelief):
        raise InputError(f"{subject} needs a belief from Belief.from_log")
    return model


def checked_sampling(
    draws: object, seed: object, threads: object = None
) -> tuple[int, int, int | None]:
    """The number of draws (2 or more), the seed, and the number of threads (None for all cores)."""
    return as_count("draws", draws, least=2), as_count("seed", seed), checked_threads(threads)


def checked_threads(threads: object) -> int | None:
    """The number of threads, or None for all cores."""
    return None if threads is None else as_count("threads", threads, least=1)


def checked_objective(
    model: MDP | Belief,
    discount: object,
    horizon: object,
    policy: BeliefPolicy | None,
    temperature: object,
) -> Objective:
    """What a caller asks for, checked against the model."""
    if is_average(discount):
        raise InputError('discount="average" is for solve and posterior; here, give a number')
    steps = None if horizon is None else as_count("horizon", horizon)
    if steps is not None and steps > MAX_HORIZON:
        raise InputError(f"horizon is {steps:,}, and the limit is {MAX_HORIZON:.0e}; leave it out")
    objective = Objective(
        as_number("discount", discount, most=1),
        steps,
        temperature=as_number("temperature", temperature, most=MAX_REWARD),
    )
    if policy is None:
        return objective
    if isinstance(policy, str):
        if policy != "logged":
            raise InputError(
                f'policy is {policy!r}; the named policies are "logged" and, in compare and '
                'posterior, "recommended"'
            )
        policy, counts = logged_policy(require_log(model, 'policy="logged"'))
        objective = replace(objective, policy_counts=counts)
    usual = logged_policy(model)[0] if isinstance(model, LogBelief) else None
    if not has_steps(policy, model.space, steps):
        return replace(objective, policy=checked_policy(policy, model, fallback=usual))
    schedule = checked_schedule(policy, model, steps, fallback=usual)
    varying = schedule if schedule.varying_steps > 1 else None
    return replace(objective, policy=schedule.rule(0), schedule=varying)


def is_average(discount: object) -> bool:
    """Whether the long-run average reward is asked for, in place of a discounted sum."""
    return isinstance(discount, str) and discount == "average"


def checked_terminal_value(values: ByState, mdp: MDP, horizon: int | None) -> Floats:
    """The payment [state] at the horizon. States that labelled `values` leave out get 0."""
    if horizon is None:
        raise InputError("terminal_value is paid at the horizon, so it needs a horizon")
    space, ended = mdp.space, mdp.space.terminal & ~mdp.resting
    if np.isscalar(values) or getattr(values, "ndim", None) == 0:
        values = np.where(ended, 0, as_floats("terminal_value", values))
    array = aligned("terminal_value", values, space, ("state",))
    require_reward_sized("terminal_value", array)
    if array[ended].any():
        raise InputError(
            f"terminal_value would never be paid in {space.name_states(ended & (array != 0))}, "
            "where the episode is done before the horizon; make it 0 there"
        )
    return array


def start_weights(start: StartLike | None, space: Space) -> Floats:
    """Weights [state] from a state, a list of states, a mapping to weights, or floats [state].

    None stands for every state that is not terminal. A tuple is one state if the model has it.
    """
    if start is None:
        return 1.0 * (~space.terminal | space.terminal.all())
    given: Any = start
    if isinstance(given, xr.DataArray | np.ndarray) and not given.ndim:
        given = given.item()
    if np.isscalar(given) or (isinstance(given, tuple) and _is_one_state(given, space)):
        given = {given: 1.0}
    elif np.iterable(given) and not isinstance(given, (Mapping, *LABELLED)):
        given = list(given)
        whole = all(isinstance(n, int | np.integer) and not isinstance(n, bool) for n in given)
        if all(isinstance(each, str | tuple) for each in given):
            given = dict.fromkeys(given, 1.0)
        elif whole and (positions(given, space.states) >= 0).all():
            raise InputError(
                "start holds whole numbers, which could be states or weights; write states as "
                f"a mapping to weights, such as {{{given[0]}: 1}}, and weights as floats"
            )
    weights = aligned("start", given, space, ("state",))
    require_nonnegative("start", weights)
    if not weights.any():
        raise InputError("start gives no weight to any state")
    return weights


def _is_one_state(label: tuple[Any, ...], space: Space) -> bool:
    """Whether a tuple names a state, or is meant to: the model's states are tuples, of numbers."""
    if positions([label], space.states)[0] >= 0:
        return True
    numbers = not any(isinstance(part, str | tuple) for part in label)
    first = str(space.states[0])
    return numbers and (first.startswith("(") or BETWEEN_PARTS in first)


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
