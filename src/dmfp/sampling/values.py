"""The values of MDPs drawn from a belief."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.widening import widened
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Models, Sampler
from dmfp.sampling.tally import Statistic, quantile_draws
from dmfp.sampling.variates import dirichlet
from dmfp.solvers.bellman import Bellman, Solution
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Greedy
from dmfp.solvers.solver import Solver

# Each draw is solved to this share of the smallest one-step posterior standard deviation.
SD_TOLERANCE = 1e-4


def draw_tolerance(belief: Belief, values: Floats, discount: float) -> float:
    """An error in a drawn MDP's values that is far below their sampling error."""
    variance = belief.step_variance(values, discount)[belief.space.live]
    # Variances at the level of rounding are zeros.
    variance = variance[variance > 1e-24 * np.abs(values).max() ** 2]
    return SD_TOLERANCE * float(np.sqrt(variance.min())) if variance.size else 0.0


class Valuation:
    """Solves drawn MDPs for one objective, starting from the plug-in solution."""

    def __init__(self, belief: Belief, objective: Objective) -> None:
        self.objective = objective
        self.plugin = Solver.of(belief.mean_mdp, objective)
        values = self.plugin.solution.v[0]
        self.belief = widened(belief, values, objective.discount)
        self.tolerance = draw_tolerance(self.belief, values, objective.discount)

    def bellman(self, models: Models, rng: np.random.Generator) -> Bellman:
        """`rng` draws the action frequencies of a policy that is itself an estimate."""
        objective, reducer = self.objective, self.plugin.reducer
        if objective.policy_counts is not None:
            policy = dirichlet(rng, objective.policy_counts, len(models.noise))
            reducer = replace(objective, policy=policy).reducer(self.belief.space)
        rewards = models.rewards(self.belief.reward_sd)
        return Bellman(models.transitions, rewards, objective.discount, reducer)

    def solve(self, models: Models, rng: np.random.Generator) -> Solution:
        return self.plugin.solve_nearby(self.bellman(models, rng), self.tolerance)


def value_experiment(
    belief: Belief, objective: Objective, draws: int, seed: int, keep_draws: bool = False
) -> Experiment:
    """Observes "q", "v" and "best": 1 for the action of highest Q, shared among ties."""
    sampler, valuation = Sampler(belief), Valuation(belief, objective)
    plugin, greedy = valuation.plugin.solution, Greedy(belief.space)

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        solution = valuation.solve(sampler.draw(rng, count), rng)
        best = greedy.near_best(solution.q, 2 * solution.error) & belief.space.available
        ties = np.maximum(best.sum(axis=-1, keepdims=True, dtype=float), 1)
        return {"q": solution.q, "v": solution.v, "best": best / ties}

    kept = draws if keep_draws else quantile_draws(plugin.q.size + plugin.v.size)
    statistics = {
        "q": Statistic(plugin.q[0], kept=kept, exact=keep_draws),
        "v": Statistic(plugin.v[0], kept=kept, exact=keep_draws),
        "best": Statistic(order=1),
    }
    return Experiment(observe, statistics, draws, sampler.block_size, seed)


def calibrated(belief: Belief, objective: Objective) -> Belief:
    """The belief that sampling would draw from, for the approximations to share."""
    return belief if belief.evidence is None else Valuation(belief, objective).belief
