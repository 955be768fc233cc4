"""The moments of the Bellman iterates of the drawn MDPs."""

import numpy as np
import xarray as xr
from scipy import sparse

from dmfp.api.of_logs import calibrated
from dmfp.api.results import labelled, sampled_arrays
from dmfp.arrays import Floats, as_action_major
from dmfp.io.netcdf import settings_of
from dmfp.logs.stored_belief import stored_belief
from dmfp.models.belief import Belief
from dmfp.models.transitions import DenseTransitions, SparseTransitions, Transitions, ending_pairs
from dmfp.sampling.iterates import iterate_block_size, iterate_experiment, iterate_observer
from dmfp.sampling.tally import Tally
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.objective import Objective
from dmfp.studies.paper.settings import IterateSettings as Settings
from dmfp.studies.shared.common import along


def run(settings: Settings, stored: xr.Dataset, mdps: xr.Dataset) -> xr.Dataset:
    belief = stored_belief(stored)
    objectives = [Objective(discount, settings.iterations) for discount in settings.discounts]
    moments = [_moments(belief, objective, mdps) for objective in objectives]
    return along("discount", settings.discounts, moments)


def _moments(belief: Belief, objective: Objective, mdps: xr.Dataset) -> xr.Dataset:
    if "transitions" not in mdps:
        drawing = {key: settings_of(mdps)[key] for key in ("draws", "seed")}
        # Not through dmfp.iterates, or a change to any theory would sample again.
        drawn = iterate_experiment(calibrated(belief, objective), objective, 0.0, **drawing).run()
        return labelled(belief.space, sampled_arrays(drawn), {}, objective.steps)
    valuation = Valuation(belief, objective)
    path, statistics = iterate_observer(valuation)
    size = iterate_block_size(statistics)

    def tally(first: int) -> Tally:
        block = mdps.isel(draw=slice(first, first + size))
        transitions = _transitions(belief, block.transitions.values)
        rewards = as_action_major(block.rewards.values)
        bellman = Bellman(transitions, rewards, objective.discount, valuation.plugin.reducer)
        return Tally.of_block(first // size, first, path(bellman), statistics)

    moments = Tally.merged(map(tally, range(0, mdps.sizes["draw"], size))).summary(statistics)
    arrays = sampled_arrays(moments)
    return labelled(belief.space, arrays, {}, objective.steps)


def _transitions(belief: Belief, probabilities: Floats) -> Transitions:
    """Where an episode can end, a stored row sums to less than 1."""
    ending = ending_pairs(belief.counts)
    if ending is None:
        return DenseTransitions.normalising(probabilities)
    blocks = [sparse.coo_array(model.reshape(belief.prior.size, -1)) for model in probabilities]
    scale = as_action_major(np.ones(probabilities.shape[:-1]))
    return SparseTransitions((sparse.block_diag(blocks, "csr"),), scale, ending=ending)
