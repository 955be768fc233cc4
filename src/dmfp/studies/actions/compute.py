"""Each expected maximum against the exact and the sampled one, and what it does to DMFP."""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.objective import Objective
from dmfp.studies.actions.settings import Settings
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
    return crossed(measure, settings, actions=settings.actions)


def measure(settings: Settings, actions: int) -> xr.Dataset:
    return along("rewards", list(CASES), [_case(settings, actions, case) for case in CASES])


def _case(settings: Settings, actions: int, case: str) -> xr.Dataset:
    rng, shape = rng_for(settings.seed, "actions", case, actions), (settings.states, actions)
    mean, sd = (rng.uniform(low, high, shape) for low, high in CASES[case])
    belief, objective = Belief.from_arrays(1.0, mean, sd), Objective(settings.discount)

    def observe(models: MDPBatch, q: Floats) -> dict[str, Floats]:
        best = models.rewards(sd).max(axis=-1)
        return {"expected_max": best.mean(axis=-1), "q_mean": q.mean(axis=(1, 2))}

    draws = max(settings.fewest_draws, 2 * settings.draws // actions)
    seed = seed_for(settings.seed, "actions draws", case, actions)
    sample = Pool(belief, objective, draws, seed).sample(observe)
    sampled = jackknife(dict, {name: sample[name] for name in ("expected_max", "q_mean")})
    predicted = [
        xr.Dataset(
            {
                "expected_max": np.mean(maximum(mean, sd, method).mean),
                "q_mean": np.mean(mean_field(belief, objective, method).q_mean),
            }
        )
        for method in MAXIMA
    ]
    return along("estimator", ["sampling", *MAXIMA], [sampled, *predicted])


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    return named(assemble(results, "actions"), LONG_NAMES)
