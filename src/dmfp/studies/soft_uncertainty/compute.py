"""The gap between DMFP and the plug-in against temperature, checked by sampling."""

import numpy as np
import xarray as xr

from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.beliefs import build_belief
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.gaps import GAP_NAMES, gaps
from dmfp.studies.shared.pooled import Pool
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.studies.soft_uncertainty.settings import Settings
from dmfp.theory.mean_field import mean_field
from dmfp.theory.plugin import plugin

LONG_NAMES = GAP_NAMES | {
    "belief": "belief",
    "gap_cold": "DMFP's gap at temperature 0",
    "gap_hot": "DMFP's gap to first order in 1 / temperature",
}


def beliefs(settings: Settings) -> dict[str, Belief]:
    rng = rng_for(settings.seed, "soft uncertainty")
    return {
        each.label: build_belief(each, rng, widen_at=settings.discount) for each in settings.beliefs
    }


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, temperature=settings.temperatures)


def measure(settings: Settings, temperature: float) -> xr.Dataset:
    objective, cells = Objective(settings.discount, temperature=temperature), {}
    for name, belief in beliefs(settings).items():
        seed = seed_for(settings.seed, "soft uncertainty draws", name, temperature)
        pool = Pool(belief, objective, settings.draws, seed)
        cells[name] = gaps(pool).assign(gap_hot=_hot_gap(belief, objective))
    return along("belief", list(cells), list(cells.values()))


def _hot_gap(belief: Belief, objective: Objective) -> float:
    """Each step gains Σ π (1 - π) σ² / 2ε, with π uniform. NaN if some pairs end or are missing."""
    if belief.counts.ends.any() or not belief.space.live.all():
        return np.nan
    actions, discount = belief.space.shape[1], objective.discount
    gain = (1 - 1 / actions) * np.mean(belief.reward_sd**2) / (2 * objective.temperature)
    return float(gain * discount / (1 - discount))


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    hard = Objective(settings.discount)
    cold = [
        np.mean((mean_field(belief, hard).q_mean - plugin(belief, hard).q_mean)[belief.space.live])
        for belief in beliefs(settings).values()
    ]
    swept = assemble(results, "temperature")
    return named(swept.assign(gap_cold=("belief", cold)), LONG_NAMES)
