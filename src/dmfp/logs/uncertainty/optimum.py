"""The optimal values of MDPs that are drawn from a log's belief."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, as_action_major
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.logs.belief import LogBelief
from dmfp.logs.uncertainty.plugin import PluginPolicy, Stage
from dmfp.models.belief import Belief
from dmfp.models.outcomes import Outcomes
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


def with_split_endings(log: LogBelief) -> tuple[Outcomes, Floats]:
    """The outcomes, and the scatter of rewards [state, action] that they do not show.

    An ending pays once, but noise in a pair's mean reward is collected at every visit. So an
    ending whose rewards vary becomes two outcomes with their mean and variance, inside the range
    of the rewards. Where there are just two, such as a win and a loss, that is exact.
    """
    seen = log.evidence.transitions
    ends = np.append(log.space.terminal, [True, False])[seen.target] & seen.of_pair(log.space.live)
    least, greatest = log.evidence.reward_range[1]
    split = ends & (seen.scatter > 0) & (seen.count >= 2) & (greatest > least)
    rows, lead = seen.count[split], seen.lead[split]
    high = rows * (seen.reward[split] - least) / (greatest - least)
    high = np.clip(high.round(6), 1, rows - 1)
    sd, odds = np.sqrt(seen.scatter[split] / rows), np.sqrt(high / (rows - high))
    whole = seen.followed & ~split
    entries = np.concatenate([np.flatnonzero(each) for each in (whole, split, split)])
    counts = Outcomes.create(
        seen.shape,
        seen.pair[entries],
        seen.target[entries],
        np.concatenate([seen.count[whole], rows - high, high]),
        np.concatenate([seen.lead[whole], lead - sd * odds, lead + sd / odds]),
    )
    return counts, np.maximum(seen.reward_scatter - seen.total(seen.scatter * split), 0)


class DrawnOptimum:
    """Draws each pair's outcomes and mean reward from its own rows, and solves the MDP.

    The unseen row is left out here, since a maximum would collect its luck again and again.
    """

    def __init__(self, best: PluginPolicy) -> None:
        self.best, log = best, best.belief
        counts, scatter = with_split_endings(log)
        self.reward_sd = np.sqrt(scatter) * reciprocal(log.evidence.visits)
        self.belief = Belief(log.space, counts, log.prior, log.reward_mean, self.reward_sd)
        self.sampler = Sampler(self.belief)
        self._valuation = Valuation(widened(best), best.objective, plugin=best.solver)
        self.tolerance = self._valuation.tolerance
        self._undrawn: dict[Stage, Floats] = {}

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
        return models, self._confined.solve_nearby(confined, self.tolerance)

    def step_errors(self, models: MDPBatch, stage: Stage) -> Floats:
        """Drawn mean returns [draw, state, action] less the plug-in's, at the stage's values."""
        errors = stage.errors
        onward = np.tile(errors.discount * errors.values, (len(models.noise), 1))
        drawn = models.transitions.expect(onward)
        drawn += models.rewards(self.reward_sd)
        drawn -= as_action_major(self.best.belief.mean_mdp.rewards + errors.expected)
        return drawn

    def undrawn_sd(self, stage: Stage) -> Floats:
        """The sd [state, action] of what `draw` leaves out."""
        if stage not in self._undrawn:
            drawn = self.belief.step_variance(stage.errors.values, stage.errors.discount)
            missing = np.maximum(stage.errors.variance - drawn, 0)
            self._undrawn[stage] = as_action_major(np.sqrt(missing))
        return self._undrawn[stage]

    @cached_property
    def _confined(self) -> Solver:
        solver = self.best.solver
        space, taken = solver.mdp.space, Solver.of(solver.mdp, Objective(1.0)).policy > 0
        space = replace(space, available=space.available & ~solver.graph.looping | taken)
        return Solver.of(replace(solver.mdp, space=space), self.best.objective)
