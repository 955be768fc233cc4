"""Assumption 2: DMFP against sampling when the mean rewards are not Gaussian."""

import xarray as xr

from dmfp.solvers.objective import Objective
from dmfp.studies.reward_laws.settings import Settings
from dmfp.studies.shared import pooled
from dmfp.studies.shared.belief_settings import frozen_law
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, seed_for
from dmfp.studies.shared.gaps import GAP_NAMES, gaps
from dmfp.studies.shared.tasks import Task, assemble, crossed

LONG_NAMES = (
    pooled.LONG_NAMES
    | GAP_NAMES
    | {
        "law": "law of the mean rewards, scaled to the belief's variance",
        "law_skewness": "skewness of the law, which DMFP gives to Q",
        "law_kurtosis": "excess kurtosis of the law, which DMFP gives to Q",
    }
)


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, law=settings.laws)


def measure(settings: Settings, law: str) -> xr.Dataset:
    """For one law: the pooled moments at each size, and the gain over the plug-in by actions."""
    written = settings.reward_law(law)

    def pool(states: int, actions: int, draws: int) -> pooled.Pool:
        described = settings.belief.at(states=states, actions=actions, reward_law=written)
        belief = described_belief(described, settings.seed, "reward laws", states, actions)
        seed = seed_for(settings.seed, "reward laws draws", law, states, actions)
        return pooled.Pool(belief, Objective(settings.discount), draws, seed)

    by_states = [
        pool(states, settings.actions, settings.draws_at(states)).moments(paired=True)
        for states in settings.states
    ]
    by_actions = [
        gaps(pool(settings.swept_at_states, actions, settings.fewest_draws))
        for actions in settings.swept_actions
    ]
    data = along("states", settings.states, by_states)
    data = data.assign(along("actions", settings.swept_actions, by_actions))
    skewness, kurtosis = frozen_law(written).stats("sk")
    return data.assign(law_skewness=skewness, law_kurtosis=kurtosis)


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "law"), LONG_NAMES)
