"""Each expected maximum against the exact and the sampled one, and what it does to DMFP."""

from dataclasses import replace

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.objective import Objective
from dmfp.studies.actions.settings import Settings
from dmfp.studies.shared.beliefs import described_belief
from dmfp.studies.shared.common import along, named, rng_for, seed_for
from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.studies.shared.pooled import Pool
from dmfp.studies.shared.tasks import Task, assemble, crossed
from dmfp.theory.maxima import MAXIMA, maximum
from dmfp.theory.mean_field import mean_field

# The ranges of the mean rewards' means and standard deviations.
CASES = {"identical": ((0.0, 0.0), (1.0, 1.0)), "unequal": ((0.0, 1.0), (0.5, 1.5))}

LONG_NAMES = with_errors(
    {
        "expected_max": "expected maximum of a state's mean rewards, averaged over states",
        "q_mean": "mean of Q, sampled or by DMFP with that maximum, averaged over pairs",
    }
) | {"rewards": "whether the mean rewards have one distribution"}


def tasks(settings: Settings) -> list[Task]:
    return crossed(measure, settings, actions=settings.actions, rewards=CASES)


def measure(settings: Settings, actions: int, case: str) -> xr.Dataset:
    """The expected maximum and the mean of Q, by sampling and by each method."""
    belief = described_belief(
        settings.belief.at(actions=actions), settings.seed, "actions", actions
    )
    rng = rng_for(settings.seed, "actions", case, actions)
    mean, sd = (rng.uniform(low, high, belief.space.shape) for low, high in CASES[case])
    belief, objective = (
        replace(belief, reward_mean=mean, reward_sd=sd),
        Objective(settings.discount),
    )
    draws = max(settings.fewest_draws, 2 * settings.draws // actions)
    pool = Pool(belief, objective, draws, seed_for(settings.seed, "actions draws", case, actions))

    def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
        best, q = models.rewards(sd).max(axis=-1), pool.solve(models, rng)
        return {"expected_max": best.mean(axis=-1), "q_mean": q.mean(axis=(1, 2))}

    predicted = [_predicted(belief, objective, method) for method in MAXIMA]
    sampled = jackknife(dict, pool.each_draw(observe))
    return along("estimator", ["sampling", *MAXIMA], [sampled, *predicted])


def _predicted(belief: Belief, objective: Objective, method: str) -> xr.Dataset:
    """Only the quadrature knows the reward law. The other methods see a mean and an sd."""
    if method != "exact":
        belief = replace(belief, reward_law=RewardLaw())
    best = maximum(belief.reward_mean, belief.reward_sd, method, law=belief.reward_law)
    q_mean = mean_field(belief, objective, method).q_mean
    return xr.Dataset({"expected_max": np.mean(best.mean), "q_mean": np.mean(q_mean)})


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "actions", "rewards"), LONG_NAMES)
