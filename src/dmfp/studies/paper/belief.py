"""The belief of Figures 1 and 2, as `Belief.save` writes it."""

import xarray as xr

from dmfp.logs.stored_belief import belief_dataset
from dmfp.studies.paper.settings import BeliefSettings as Settings
from dmfp.studies.shared.beliefs import described_belief


def run(settings: Settings) -> xr.Dataset:
    return belief_dataset(described_belief(settings.belief, settings.seed, "paper belief"))
