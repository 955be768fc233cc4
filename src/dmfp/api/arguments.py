"""Checks of the arguments that the public functions share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dmfp.arrays import Floats, as_count, as_number, require_nonnegative
from dmfp.errors import InputError
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.models.alignment import LABELLED, aligned, positions
from dmfp.models.belief import Belief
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


def checked_sampling(
    draws: object, seed: object, threads: object = None
) -> tuple[int, int, int | None]:
    """The number of draws (2 or more), the seed, and the number of threads (None for all cores)."""
    return (
        as_count("draws", draws, least=2),
        as_count("seed", seed),
        None if threads is None else as_count("threads", threads, least=1),
    )


def checked_objective(
    model: MDP | Belief, discount: object, horizon: object, policy: Any, temperature: object
) -> Objective:
    counts = None
    if isinstance(policy, str):
        if policy != "logged":
            raise InputError(f'policy is {policy!r}; the only named policy is "logged"')
        if not isinstance(model, LogBelief):
            raise InputError('policy="logged" needs a belief from Belief.from_log')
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
    if isinstance(policy, Mapping):
        policy = _choices(name, policy, space)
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


def _choices(name: str, policy: Mapping[Any, Any], space: Space) -> pd.DataFrame:
    """The probabilities of a mapping {state: action}."""
    # As text, so that a list or a dict in an action's place is merely unknown.
    chosen = positions([a if np.isscalar(a) else str(a) for a in policy.values()], space.actions)
    if (chosen < 0).any():
        state, action = list(policy.items())[chosen.argmin()]
        raise InputError(
            f"{name} maps state {state!r} to {action!r}, which is no action; "
            f"the actions are such as {space.actions[:3].tolist()}"
        )
    states = pd.Index(list(policy), tupleize_cols=False)
    return pd.DataFrame(chosen[:, None] == np.arange(space.shape[1]), states, space.actions)


def start_weights(start: Any, space: Space) -> Floats:
    """Weights [state] from a state, a list of text labels, a mapping to weights, or floats.

    None stands for every state that is not terminal.
    """
    if start is None:
        return 1.0 * (~space.terminal | space.terminal.all())
    if isinstance(start, str | int | np.integer):
        start = {start: 1.0}
    elif np.iterable(start) and not isinstance(start, (Mapping, *LABELLED)):
        start = list(start)
        whole = all(isinstance(n, int | np.integer) and not isinstance(n, bool) for n in start)
        if all(isinstance(each, str) for each in start):
            start = dict.fromkeys(start, 1.0)
        elif whole and (positions(start, space.states) >= 0).all():
            raise InputError(
                "start holds whole numbers, which could be states or weights; write states as "
                f"a mapping to weights, such as {{{start[0]}: 1}}, and weights as floats"
            )
    if isinstance(start, Mapping):
        start = pd.Series(list(start.values()), pd.Index(list(start), tupleize_cols=False))
    weights = aligned("start", start, space, ("state",))
    require_nonnegative("start", weights)
    if not weights.any():
        raise InputError("start gives no weight to any state")
    return weights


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
