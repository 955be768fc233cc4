"""Logs simulated from a known MDP."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.log import Log
from dmfp.models.mdp import MDP
from dmfp.sampling.walks import simulated_walks


def simulated_logs(
    mdp: MDP,
    policy: Floats,
    rng: np.random.Generator,
    *,
    rows: int,
    logs: int = 1,
    episode_rows: int | None = None,
    reward_noise: float = 0.0,
) -> list[Log]:
    """Independent logs of `rows` steps of `policy` [state, action]; see `simulated_walks`."""
    walks = simulated_walks(mdp, policy, rng, rows, logs, episode_rows, reward_noise)
    return [Log(mdp.space.states, mdp.space.actions, **walk._asdict()) for walk in walks]
