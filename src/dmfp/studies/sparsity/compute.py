"""Sparse transitions break mean-field theory (the paper's section 6.1), and the closure less so."""

from functools import partial

import xarray as xr

from dmfp.models.learned import isotropic_belief
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.belief_settings import Kinds
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import named, rng_for, seed_for
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.studies.sparsity.settings import Settings


def tasks(settings: Settings) -> list[Task]:
    learned = [
        Task({"environment": each.name}, partial(_learned, settings, each))
        for each in settings.environments
    ]
    return crossed(_isotropic, settings, alpha=settings.alphas) + learned


def _isotropic(settings: Settings, alpha: float) -> xr.Dataset:
    rng = rng_for(settings.seed, "rewards")  # the same for every α
    belief = isotropic_belief(settings.states, settings.actions, rng, alpha=alpha)
    seed = seed_for(settings.seed, alpha)
    return Reference(belief, settings.discount, settings.draws, seed).compared()


def _learned(settings: Settings, environment: Kinds) -> xr.Dataset:
    belief = described_belief(environment, settings.seed, environment.label)
    seed = seed_for(settings.seed, environment.name, "draws")
    return Reference(belief, environment.discount, settings.draws, seed).compared()


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    """Variables are on `alpha`, and again on `environment` with names that start "learned_"."""
    learned = assemble(results, "environment")
    learned = learned.rename({name: f"learned_{name}" for name in learned.data_vars})
    return named(
        assemble(results, "alpha").assign(learned),
        {"alpha": "Dirichlet parameter of every next state", "environment": "true MDP"},
    )
