"""Assumption 2: DMFP against sampling when the mean rewards are not Gaussian."""

from typing import Any

import xarray as xr
from scipy import stats

from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.reward_laws.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.gaps import GAP_NAMES, gaps
from dmfp.studies.shared.tasks import Task, assemble, crossed

LONG_NAMES = (
    pooled.LONG_NAMES
    | GAP_NAMES
    | {
        "law": "law of the mean rewards, scaled to variance 1",
        "law_skewness": "skewness of the law, which DMFP gives to Q",
        "law_kurtosis": "excess kurtosis of the law, which DMFP gives to Q",
    }
)


def distribution(settings: Settings, law: str) -> Any:
    if law == "beta":
        return stats.beta(*settings.beta_shapes)
    families = {"gaussian": "norm", "exponential": "expon"}
    return getattr(stats, families.get(law, law))()


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, law=settings.laws)


def measure(settings: Settings, law: str) -> xr.Dataset:
    frozen = distribution(settings, law)

    def pool(states: int, actions: int, draws: int) -> pooled.Pool:
        rng = rng_for(settings.seed, "reward laws", states, actions)
        belief = isotropic_belief(states, actions, rng, reward_law=frozen)
        seed = seed_for(settings.seed, "reward laws draws", law, states, actions)
        return pooled.Pool(belief, Objective(settings.discount), draws, seed)

    sized = [pool(n, settings.actions, settings.draws_at(n)) for n in settings.states]
    by_states = along("states", settings.states, [each.moments(each.sample()) for each in sized])
    by_actions = [
        gaps(pool(settings.swept_at_states, actions, settings.fewest_draws))
        for actions in settings.swept_actions
    ]
    skewness, kurtosis = frozen.stats("sk")
    both = by_states.assign(along("actions", settings.swept_actions, by_actions))
    return both.assign(law_skewness=skewness, law_kurtosis=kurtosis)


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "law"), LONG_NAMES)
