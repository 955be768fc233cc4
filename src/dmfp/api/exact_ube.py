"""The exact uncertainty Bellman equation, which joins theory to sampled models."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats, as_number
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment, Progress
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic
from dmfp.sampling.values import Valuation
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.moments import ValueMoments
from dmfp.theory.uncertainty_bellman import deviation_spread, propagated


def exact_ube(
    belief: Belief,
    objective: Objective,
    *,
    draws: int,
    seed: int,
    threads: int | None = None,
    progress: Progress | None = None,
    u_min: float | None = None,
) -> ValueMoments:
    """Luis et al. (2023): POMBU's local term less β² E Var[Qᵖ - Q̄], floored at any `u_min`."""
    floor = -np.inf if u_min in (None, -np.inf) else as_number("u_min", u_min, least=-np.inf)
    plugin, discount = Solver.of(belief.mean_mdp, objective), objective.discount
    policy, mean = plugin.policy, plugin.solution
    sampler = Sampler(belief)
    valuation = Valuation(belief, replace(objective, policy=policy, policy_counts=None))

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        models = sampler.draw(rng, count)
        drawn = valuation.solve(models, rng)
        deviation = drawn.q - mean.q
        return {
            "outcomes": deviation_spread(models.transitions, deviation, policy),
            "actions": (policy * deviation**2).sum(axis=-1) - (drawn.v - mean.v) ** 2,
        }

    statistics = {"outcomes": Statistic(order=1), "actions": Statistic(order=1)}
    spread = Experiment(observe, statistics, draws, sampler.block_size, seed).run(threads, progress)
    one_step = belief.step_variance(mean.v[0], discount)
    local = np.maximum(one_step - discount**2 * spread["outcomes"].mean, floor)
    moments = propagated(plugin, local)
    # Cycles can drive U below 0. Without them, no variance is below that of the first step.
    return moments._replace(
        q_var=np.maximum(moments.q_var, one_step),
        v_var=np.maximum(
            moments.v_var - spread["actions"].mean, (policy**2 * one_step).sum(axis=-1)
        ),
    )
