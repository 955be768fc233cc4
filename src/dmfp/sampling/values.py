"""The values of MDPs drawn from a belief."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats, as_action_major
from dmfp.errors import ConvergenceError, NeverEndsError
from dmfp.models.belief import Belief
from dmfp.models.space import Space
from dmfp.models.transitions import reciprocal
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.control import ControlVariate
from dmfp.sampling.draws import MDPBatch, Sampler
from dmfp.sampling.routes import SAFE_CONCENTRATION
from dmfp.sampling.tally import Statistic, quantile_draws
from dmfp.sampling.variates import dirichlet
from dmfp.solvers.bellman import Bellman, Solution
from dmfp.solvers.objective import Objective
from dmfp.solvers.reducers import Greedy
from dmfp.solvers.solver import Solver

# Each draw is solved to this share of the smallest one-step posterior standard deviation.
SD_TOLERANCE = 1e-4
MAX_PICKED_SHARE = 0.8  # with more pairs available, picking them out costs more than it saves


def draw_tolerance(belief: Belief, values: Floats, discount: float) -> float:
    """An error in a drawn MDP's values that is far below their sampling error."""
    variance = belief.step_variance(values, discount)[belief.space.live]
    # Variances at the level of rounding are zeros.
    variance = variance[variance > 1e-24 * np.abs(values).max() ** 2]
    return SD_TOLERANCE * float(np.sqrt(variance.min())) if variance.size else 0.0


def level_tolerance(belief: Belief, objective: Objective) -> float:
    """The same share of the least sd that reward noise gives a value, where nothing ends.

    The visits to all pairs sum to 1 / (1 - β), and even visits give the least variance. An error
    this large is that of rewards which are off by 1e-4 sd / √pairs, so gaps in Q keep their digits.
    """
    live, discount = belief.space.live, objective.discount
    ends = belief.space.terminal.any() or belief.counts.ends.any()
    if ends or discount == 1 or objective.horizon is not None:
        return 0.0
    least_sd = belief.reward_sd[live].min() / (1 - discount) / np.sqrt(np.count_nonzero(live))
    return SD_TOLERANCE * float(least_sd)


class Valuation:
    """Solves drawn MDPs for one objective, starting from the plug-in solution.

    Values that stand `alone` are not subtracted from another policy's, so their level may be
    rougher.
    """

    def __init__(
        self,
        belief: Belief,
        objective: Objective,
        alone: bool = False,
        plugin: Solver | None = None,
    ) -> None:
        self.belief, self.objective = belief, objective
        self.plugin = plugin or Solver.of(belief.mean_mdp, objective)
        self.tolerance = draw_tolerance(belief, self.plugin.solution.v[0], objective.discount)
        self._widest_tie = np.inf
        if alone and (rougher := level_tolerance(belief, objective)) > self.tolerance:
            self._widest_tie, self.tolerance = self.tolerance, rougher

    def bellman(self, models: MDPBatch, rng: np.random.Generator) -> Bellman:
        """`rng` draws the action frequencies of a policy that is itself an estimate."""
        objective, reducer = self.objective, self.plugin.reducer
        if (counts := objective.policy_counts) is not None:
            policy = frequencies(rng, counts, len(models.noise))
            reducer = replace(objective, policy=policy).reducer(self.belief.space)
        rewards = models.rewards(self.belief.reward_sd)
        return Bellman(models.transitions, rewards, objective.discount, reducer)

    def solve(self, models: MDPBatch, rng: np.random.Generator) -> Solution:
        return self.solved(self.bellman(models, rng))

    def solved(self, bellman: Bellman) -> Solution:
        try:
            return self.plugin.solve_nearby(bellman, self.tolerance)
        except (NeverEndsError, ConvergenceError) as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> Exception:
        """The mean model was solved, so the cause lies in what was drawn around it."""
        weights = np.append(self.belief.counts.weight, self.belief.prior[self.belief.prior > 0])
        cause = ""
        if self.objective.discount == 1 and weights.min() < 1:
            cause = (
                f". Dirichlet parameters below 1, here down to {weights.min():.3g}, can draw a "
                "chance of ending that is almost 0, and then an episode has no mean length"
            )
        return type(error)(f"in one drawn MDP, {error}{cause}")

    def tie(self, solution: Solution) -> float:
        """The gap in Q within which two actions count as equal."""
        return 2 * min(solution.error, self._widest_tie)


def frequencies(rng: np.random.Generator, counts: Floats, draws: int) -> Floats:
    """Dirichlet probabilities over the last axis, at the cost of the positive `counts` alone."""
    seen = counts > 0
    if counts.min(where=seen, initial=1) < SAFE_CONCENTRATION:
        return dirichlet(rng, counts, draws)
    weights = np.zeros((draws, *counts.shape))
    weights[:, seen] = rng.standard_gamma(counts[seen], (draws, np.count_nonzero(seen)))
    weights *= reciprocal(weights @ np.ones(counts.shape[-1]))[..., None]
    return weights


def value_experiment(
    belief: Belief,
    objective: Objective,
    draws: int,
    seed: int,
    keep_draws: bool = False,
    control: ControlVariate | None = None,
) -> Experiment:
    """Observes "q", "v" and "best": 1 for the action of highest Q, shared among ties.

    A `control` adds "q_controlled" and "v_controlled", which have the same means.
    """
    sampler, valuation = Sampler(belief), Valuation(belief, objective, alone=True)
    plugin, space = valuation.plugin.solution, belief.space
    # Values this far from 1 would leave the range of single precision in a product with the rows.
    extreme = not 1e-25 < max(np.abs(plugin.q).max(), valuation.belief.reward_sd.max()) < 1e25

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        models = sampler.draw(rng, count)
        if extreme:
            models = replace(models, transitions=models.transitions.in_double_precision())
        solution = valuation.solve(models, rng)
        q, v = solution.q, solution.v
        observed = {"q": q, "v": v, "best": best_actions(space, q, valuation.tie(solution))}
        if control is not None:
            q_noise, v_noise = control.surrogates(models)
            observed |= {"q_controlled": q - q_noise, "v_controlled": v - v_noise}
        return observed

    statistics = value_statistics(space, plugin, draws, keep_draws, control)
    return Experiment(observe, statistics, draws, sampler.block_size, seed)


def best_actions(space: Space, q: Floats, tie: float) -> Floats:
    """1 for the action of highest Q [draw, state, action], shared among those within `tie`."""
    best = Greedy(space).near_best(q, tie)
    best &= as_action_major(space.available) > 0
    shares = best.astype(float)
    if np.count_nonzero(best) > len(q) * np.count_nonzero(space.available.any(axis=-1)):
        shares /= np.maximum(shares.sum(axis=-1, keepdims=True), 1)
    return shares


def value_statistics(
    space: Space, plugin: Solution, draws: int, keep_draws: bool, control: ControlVariate | None
) -> dict[str, Statistic]:
    """What to record of the values, about those of the `plugin` model."""
    kept = draws if keep_draws else quantile_draws(plugin.q.size + plugin.v.size)
    pairs = space.available if space.available.mean() < MAX_PICKED_SHARE else None
    statistics = {
        "q": Statistic(plugin.q[0], kept=kept, exact=keep_draws, where=pairs),
        "v": Statistic(plugin.v[0], kept=kept, exact=keep_draws),
        "best": Statistic(order=1),
    }
    if control is not None:
        statistics["q_controlled"] = Statistic(control.means, order=2)
        statistics["v_controlled"] = Statistic(control.expected, order=2)
    return statistics
