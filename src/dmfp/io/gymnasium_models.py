"""Read a known MDP from the transition table `P` of a Gymnasium toy-text environment."""

from dataclasses import replace
from typing import Any

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.models.outcomes import Outcomes, absorbing_states
from dmfp.models.space import Space

PACKAGES = ("gymnasium", "gym")
# Gymnasium's wrappers that change no state, action or reward. A time limit is a horizon.
TRANSPARENT_WRAPPERS = frozenset(
    {
        "Autoreset",
        "HumanRendering",
        "OrderEnforcing",
        "PassiveEnvChecker",
        "RecordEpisodeStatistics",
        "RecordVideo",
        "RenderCollection",
        "TimeLimit",
    }
)


def gymnasium_model(environment: Any) -> tuple[Space, Outcomes, Floats | None]:
    """The environment's states and actions, its outcomes, and its start distribution if any."""
    bare = getattr(environment, "unwrapped", environment)
    if not hasattr(bare, "P"):
        raise InputError(
            f"{type(bare).__name__} has no table P of its transitions; pass a toy-text "
            'environment, such as gymnasium.make("FrozenLake-v1")'
        )
    _require_transparent_wrappers(environment, bare)
    _require_steps_by_table(bare)
    shape = (int(bare.observation_space.n), int(bare.action_space.n))
    rows = [
        (state, action, following, chance, reward, terminated)
        for state, action in np.ndindex(shape)
        for chance, following, reward, terminated in bare.P[state][action]
        if chance > 0
    ]
    start = getattr(bare, "initial_state_distrib", None)
    state, action, following, chance, reward, done = map(np.array, zip(*rows, strict=True))
    pair, target = state * shape[1] + action, np.where(done, shape[0], following)
    terminal = absorbing_states(shape[0], state, following, reward != 0)
    return (
        replace(Space.create(shape), terminal=terminal),
        Outcomes.create(shape, pair, target, chance, reward),
        None if start is None else np.array(start, float),
    )


def _require_transparent_wrappers(environment: Any, bare: Any) -> None:
    names = []
    while environment is not bare:
        wrapper = type(environment)
        if not (_is_gymnasiums(wrapper) and wrapper.__name__ in TRANSPARENT_WRAPPERS):
            names.append(wrapper.__name__)
        environment = getattr(environment, "env", bare)
    if names:
        raise InputError(
            f"the environment is wrapped in {', '.join(names)}, which may change its states, "
            "actions or rewards, and its table P does not show that; pass env.unwrapped for the "
            "model without wrappers, or log some episodes and use Belief.from_log"
        )


def _require_steps_by_table(bare: Any) -> None:
    """Refuse an environment whose `step` is known to do more than look up its table."""
    remedy = "which its table P does not show; log some episodes and use Belief.from_log"
    kind: Any = type(bare)
    if getattr(bare, "fickle_passenger", False):
        raise InputError(f"with fickle_passenger, {kind.__name__} changes destination, {remedy}")
    for base in kind.__mro__[1:]:
        if ".envs.toy_text." in base.__module__ and kind.step is not base.step:
            raise InputError(f"{kind.__name__} overrides the step of {base.__name__}, {remedy}")


def _is_gymnasiums(kind: type) -> bool:
    return kind.__module__.partition(".")[0] in PACKAGES
