"""MDPs drawn from the belief: those that `dmfp.posterior` solves with the same seed."""

import numpy as np
import xarray as xr

from dmfp.sampling.draws import Sampler
from dmfp.sampling.variates import generator
from dmfp.studies.paper.belief import stored_belief
from dmfp.studies.paper.settings import SampleSettings as Settings
from dmfp.studies.shared.common import named

LONG_NAMES = {
    "transitions": "transition probability of each drawn MDP",
    "rewards": "mean reward of each drawn MDP",
    "next_state": "next state",
}


def run(settings: Settings, stored: xr.Dataset) -> xr.Dataset:
    belief = stored_belief(stored)
    sampler, states = Sampler(belief), belief.space.states
    rewards = np.empty((settings.draws, *belief.space.shape))
    transitions = np.empty((*rewards.shape, len(states)))
    for block, first in enumerate(range(0, settings.draws, sampler.block_size)):
        span = slice(first, first + sampler.block_size)
        models = sampler.draw(generator(settings.seed, block), len(rewards[span]))
        transitions[span] = models.transitions.probabilities()
        rewards[span] = models.rewards(belief.reward_sd)
    dims = ("draw", "state", "action", "next_state")
    drawn = xr.Dataset(
        {"transitions": (dims, transitions), "rewards": (dims[:3], rewards)},
        {**stored.coords, "next_state": states},
    )
    return named(drawn, LONG_NAMES)
