"""The moments of the Bellman iterates of the drawn MDPs."""

import xarray as xr

from dmfp.api.results import labelled, sampled_arrays
from dmfp.arrays import as_action_major
from dmfp.models.belief import Belief
from dmfp.models.transitions import DenseTransitions
from dmfp.sampling.iterates import iterate_block_size, iterate_observer
from dmfp.sampling.tally import Tally
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.objective import Objective
from dmfp.studies.paper.belief import stored_belief
from dmfp.studies.paper.settings import IterateSettings as Settings
from dmfp.studies.shared.common import along


def run(settings: Settings, stored: xr.Dataset, mdps: xr.Dataset) -> xr.Dataset:
    belief = stored_belief(stored)
    objectives = [Objective(discount, settings.iterations) for discount in settings.discounts]
    moments = [_moments(belief, objective, mdps) for objective in objectives]
    return along("discount", settings.discounts, moments)


def _moments(belief: Belief, objective: Objective, mdps: xr.Dataset) -> xr.Dataset:
    valuation = Valuation(belief, objective)
    path, statistics = iterate_observer(valuation)
    size = iterate_block_size(statistics)

    def tally(first: int) -> Tally:
        block = mdps.isel(draw=slice(first, first + size))
        transitions = DenseTransitions.normalising(block.transitions.values)
        rewards = as_action_major(block.rewards.values)
        bellman = Bellman(transitions, rewards, objective.discount, valuation.plugin.reducer)
        return Tally.of_block(first // size, first, path(bellman), statistics)

    moments = Tally.merged(map(tally, range(0, mdps.sizes["draw"], size))).summary(statistics)
    arrays = sampled_arrays(moments)
    return labelled(belief.space, arrays, {}, objective.steps)
