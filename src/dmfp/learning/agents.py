"""The built-in exploring agents, by the name of their rule."""

from collections.abc import Callable
from functools import partial

from dmfp.errors import InputError
from dmfp.learning.baseline_agents import (
    UCBVI,
    EpsilonGreedy,
    PosteriorSampling,
    RewardBonus,
    RMax,
)
from dmfp.learning.field_agents import ClosureBonus, MeanFieldBonus
from dmfp.learning.planning import BatchAgent, Setting
from dmfp.learning.rules import TUNED
from dmfp.learning.uncertainty_agents import UncertaintyBonus

AGENTS: dict[str, Callable[..., BatchAgent]] = {
    "greedy": EpsilonGreedy,
    "epsilon_greedy": EpsilonGreedy,
    "psrl": PosteriorSampling,
    "rmax": RMax,
    "ucbvi": UCBVI,
    "reward_bonus": RewardBonus,
    "pombu": partial(UncertaintyBonus, exact=False),
    "exact_ube": partial(UncertaintyBonus, exact=True),
    "paper": partial(MeanFieldBonus, spread=1.0, everywhere=True),
    "dmfp_everywhere": partial(MeanFieldBonus, everywhere=True),
    "dmfp": MeanFieldBonus,
    "closure": ClosureBonus,
}


def default_agent(rule: str, discount: float, **changes: Setting) -> BatchAgent:
    """A new agent of any rule, at the settings tuned for it.

    They suit `Prior.noisy`, rewards of about 0 to 1, and a few hundred episodes.

    Parameters
    ----------
    rule
        "dmfp", the agent that we built on the theory, or another key of `AGENTS`.
    discount
        The discount that it plans with, from 0 to below 1.
    **changes
        Settings to use in place of the tuned ones.

    Returns
    -------
    BatchAgent
        An agent for `explore` or `explore_many`.

    Examples
    --------
    >>> default_agent("rmax", 0.95, visits=5).visits
    5
    """
    if rule not in AGENTS:
        raise InputError(f"there is no rule {rule!r}; choose from {', '.join(AGENTS)}")
    return AGENTS[rule](discount, **{**TUNED[rule], **changes})
