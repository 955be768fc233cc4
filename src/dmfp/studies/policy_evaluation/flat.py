"""The error of DMFP's mean for a policy under the flat prior, which section 5 calls exact.

A path that returns to a state uses the same uncertain row twice, and DMFP treats the two uses as
independent. By symmetry, the error of Q(s, a) is then one slope times the amount by which the
reward of s exceeds the average. To second order in β that slope is β² / (A N (N + 1)).
"""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.models.learned import isotropic_belief
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.policy_evaluation.settings import Settings
from dmfp.studies.shared.common import rng_for, seed_for
from dmfp.studies.shared.estimates import jackknife, with_errors
from dmfp.studies.shared.pooled import Pool
from dmfp.theory.perturbation import weak_coupling

LONG_NAMES = with_errors(
    {"flat_error": "slope of (sampled mean of Q - DMFP's) on the state's reward, flat prior"}
) | {
    "flat_error_theory": "the same slope by the weak-coupling series, to second order",
    "flat_states": "number of states of the flat belief",
}


def measure(settings: Settings, states: int) -> xr.Dataset:
    """The slope at one size and the largest discount."""
    belief = isotropic_belief(states, settings.actions, rng_for(settings.seed, "flat", states))
    discount = settings.discounts[-1]
    objective = Objective(discount, None, belief.space.uniform_policy)
    pool = Pool(
        belief, objective, settings.flat_draws, seed_for(settings.seed, "flat draws", states)
    )
    solver, dmfp = Solver.of(belief.mean_mdp, objective), pool.dmfp
    excess = belief.reward_mean.mean(axis=-1) - belief.reward_mean.mean()
    onward = belief.mean_mdp.transitions.expect(dmfp.v_mean[None])

    def slope(error: Floats) -> Floats:
        return np.asarray(error.mean(axis=-1) @ excess / (excess @ excess))

    def observe(models: MDPBatch, rng: np.random.Generator) -> dict[str, Floats]:
        # Q is linear in the rewards, so their means will do. The first-order term in P - P̄ has
        # mean 0, and subtracting it removes most of the noise.
        rows, rewards = models.transitions.in_double_precision(), models.rewards(np.zeros(()))
        q = solver.solve_nearby(Bellman(rows, rewards, discount, solver.reducer), 0.0).q
        first_order = discount * (rows.expect(np.tile(dmfp.v_mean, (len(q), 1))) - onward)
        return {"flat_error": slope(q - dmfp.q_mean - first_order)}

    predicted = weak_coupling(belief, objective).q_mean - dmfp.q_mean
    return jackknife(dict, pool.each_draw(observe)).assign(flat_error_theory=slope(predicted))
