"""MDPs drawn from the belief: those that `dmfp.posterior` solves with the same seed."""

import numpy as np
import xarray as xr

from dmfp.logs.stored_belief import stored_belief
from dmfp.models.belief import Belief
from dmfp.sampling.draws import Sampler
from dmfp.sampling.variates import generator
from dmfp.studies.paper.settings import MAX_STORED
from dmfp.studies.paper.settings import SampleSettings as Settings
from dmfp.studies.shared.common import named

MAX_SPARSE = MAX_STORED // 10  # where most of the stored probabilities would be zeros
NOT_STORED = (
    "These MDPs are too large to store, or come from a log, whose draws depend on the discount. "
    "They are drawn from the seed where they are used."
)
LONG_NAMES = {
    "transitions": "transition probability of each drawn MDP",
    "rewards": "mean reward of each drawn MDP",
    "next_state": "next state",
}


def run(settings: Settings, stored: xr.Dataset) -> xr.Dataset:
    belief = stored_belief(stored)
    states, coords = belief.space.states, {"state": stored.state, "action": stored.action}
    size = settings.draws * belief.prior.size * len(states)
    if type(belief) is not Belief or size > (MAX_STORED if belief.prior.any() else MAX_SPARSE):
        return xr.Dataset(coords=coords, attrs={"comment": NOT_STORED})
    sampler = Sampler(belief)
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
        {**coords, "next_state": states},
    )
    return named(drawn, LONG_NAMES)
