"""The optimal values of MDPs that are drawn from a log's belief."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.logs.uncertainty.plugin import PluginPolicy, Stage
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.sampling.draws import MDPBatch, Sampler
from dmfp.sampling.values import Valuation
from dmfp.solvers.bellman import Bellman, Solution
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver


def widened(policy: PluginPolicy) -> Belief:
    """The paper's kind of belief, with reward noise that gives each pair its whole variance."""
    log, stages = policy.belief, policy.stages
    noise = np.sqrt(stages[0].errors.beyond_dirichlet) if stages else log.reward_sd
    return Belief(log.space, log.counts, log.prior, log.reward_mean, noise, log.reward_law)


class DrawnOptimum:
    """Draws each pair's outcomes and mean reward from its own rows, and solves the MDP.

    The unseen row is left out here, since a maximum would collect its luck again and again.
    """

    def __init__(self, best: PluginPolicy) -> None:
        self.best, evidence = best, best.belief.evidence
        self.reward_sd = np.sqrt(evidence.reward_scatter) * reciprocal(evidence.visits)
        belief = widened(best)
        self.sampler = Sampler(belief)
        self._valuation = Valuation(belief, best.objective, plugin=best.solver)

    def draw(self, rng: np.random.Generator, count: int) -> tuple[MDPBatch, Solution]:
        """Where a drawn cycle pays for ever, the block keeps to the plug-in optimum's cycles."""
        models = self.sampler.draw(rng, count)
        models = replace(models, transitions=models.transitions.in_double_precision())
        solver, rewards = self.best.solver, models.rewards(self.reward_sd)
        bellman = Bellman(models.transitions, rewards, solver.discount, solver.reducer)
        try:
            return models, self._valuation.solved(bellman)
        except (NeverEndsError, ConvergenceError):
            if solver.discount < 1 or not solver.graph.looping.any():
                raise
        confined = replace(bellman, reducer=self._confined.reducer)
        return models, self._confined.solve_nearby(confined, self._valuation.tolerance)

    def step_errors(self, models: MDPBatch, stage: Stage) -> Floats:
        """The drawn mean returns [draw, state, action] less the plug-in's, at the stage's values."""
        errors = stage.errors
        onward = np.tile(errors.discount * errors.values, (len(models.noise), 1))
        drawn = models.rewards(self.reward_sd) + models.transitions.expect(onward)
        return np.asarray(drawn - (self.best.belief.mean_mdp.rewards + errors.expected))

    def undrawn_sd(self, stage: Stage) -> Floats:
        """The sd [state, action] of what `draw` leaves out."""
        return np.sqrt(np.maximum(stage.errors.beyond_dirichlet - self.reward_sd**2, 0))

    @cached_property
    def _confined(self) -> Solver:
        solver = self.best.solver
        space, taken = solver.mdp.space, Solver.of(solver.mdp, Objective(1.0)).policy > 0
        space = replace(space, available=space.available & ~solver.graph.looping | taken)
        return Solver.of(replace(solver.mdp, space=space), self.best.objective)
