"""Draws of one policy's values in every state of a log, which agree with its comparison."""

import numpy as np

from dmfp.arrays import Floats, as_action_major
from dmfp.logs.baseline import Baseline
from dmfp.logs.belief import lead_over_logged, logged_policy
from dmfp.logs.comparison import Candidate
from dmfp.logs.uncertainty.covariance import by_rows
from dmfp.logs.uncertainty.influence import Estimate, Start
from dmfp.logs.uncertainty.optimum import DrawnOptimum
from dmfp.logs.uncertainty.pair_errors import value_range
from dmfp.logs.uncertainty.plugin import Stage
from dmfp.logs.uncertainty.response import LinearResponse
from dmfp.models.transitions import reciprocal
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.control import ControlVariate
from dmfp.sampling.values import best_actions, value_statistics
from dmfp.sampling.variates import pair_normals
from dmfp.solvers.bellman import Solution

BLOCK_VALUES = 1 << 19
ROUNDING = 1e-9
MAX_BLOCK_DRAWS = 2048


class LogPosterior:
    """The model's values plus their linear errors, with the corrections found at the `start`."""

    def __init__(self, baseline: Baseline, candidate: Candidate, start: Start) -> None:
        logged, asked = baseline.logged, candidate.policy
        self.policy = policy = asked if asked is logged else asked.under(baseline.fair_belief)
        self.space, self._range = policy.belief.space, value_range(baseline.belief, asked.objective)
        self._response = LinearResponse(policy)
        self._optimum = DrawnOptimum(policy) if candidate.optimal else None

        # Each state's gain is cut as that from the start was. Any other correction is the start's.
        own, usual = policy.solver.solution, logged.solver.solution
        modelled = (own.v - usual.v)[0] @ start.mean
        clear = abs(modelled) > own.error + usual.error + ROUNDING * np.abs(usual.v).max()
        cut = np.clip(1 - candidate.gain.value / modelled, 0, 1) if clear else 0.0
        rest = candidate.gain.value - (1 - cut) * modelled
        surplus = baseline.surplus() + rest * (start.weights > 0) * ~self.space.terminal
        self._shift_q = as_action_major(surplus[:, None] - cut * (own.q - usual.q)[0])
        self._shift_v = surplus - cut * (own.v - usual.v)[0]

        known = Start(start.weights)
        wanted = baseline.covariance(baseline.value(known)[0], baseline.gain(asked, known)[0]).sum()
        by_chance = by_rows(policy.belief.evidence, [Estimate.of(policy, known)]).item()
        self._widening = np.sqrt(max(wanted / by_chance, 1)) if by_chance else 1.0

    def experiment(
        self, draws: int, seed: int, keep_draws: bool, control: ControlVariate | None = None
    ) -> Experiment:
        """Observes what `value_experiment` does. Only the optimum has a use for a `control`."""
        plugin, optimum = self.policy.solver.solution, self._optimum
        control = control if optimum else None

        def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
            noise = None
            if optimum is None:
                q, v = self._of_policy(rng, count)
            else:
                q, v, noise = self._of_optimum(optimum, rng, count, control)
            q += self._shift_q
            q, v = np.clip(q, *self._range, out=q), np.clip(v + self._shift_v, *self._range)
            observed = {"q": q, "v": v, "best": best_actions(self.space, q, 2 * plugin.error)}
            if noise is not None:
                observed |= {"q_controlled": q - noise[0], "v_controlled": v - noise[1]}
            return observed

        centre = Solution(plugin.q + self._shift_q, plugin.v + self._shift_v, plugin.error)
        block = int(np.clip(BLOCK_VALUES // plugin.q.size, 1, MAX_BLOCK_DRAWS))
        block = optimum.sampler.block_size if optimum else block
        statistics = value_statistics(self.space, centre, draws, keep_draws, control)
        return Experiment(observe, statistics, draws, block, seed)

    def _of_policy(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        policy, (logged, visits) = self.policy, logged_policy(self.policy.belief)
        of_pairs = self._normals(rng, count)
        of_choice = self._widening * rng.standard_normal((count, len(visits)))
        of_choice *= np.sqrt(reciprocal(visits.sum(axis=-1)))

        def errors(stage: Stage) -> tuple[Floats, Floats]:
            advantage = policy.advantage(stage)
            spread = np.vecdot(logged, lead_over_logged(policy.belief, advantage) ** 2)
            choice_sd = np.sqrt(spread) * policy.as_logged(stage.policy)
            return as_action_major(np.sqrt(stage.errors.variance)) * of_pairs, choice_sd * of_choice

        q, v = self._response(errors, count)
        return policy.solver.solution.q + q, policy.solver.solution.v + v

    def _of_optimum(
        self,
        optimum: DrawnOptimum,
        rng: np.random.Generator,
        count: int,
        control: ControlVariate | None,
    ) -> tuple[Floats, Floats, tuple[Floats, Floats] | None]:
        """No draw's optimum is put below what the plug-in's optimal policy earns in that draw."""
        models, solution = optimum.draw(rng, count)
        normals, solver = self._normals(rng, count), self.policy.solver
        drawn, _ = self._response(lambda stage: (optimum.step_errors(models, stage), 0.0), count)
        unseen, _ = self._response(lambda stage: (optimum.undrawn_sd(stage) * normals, 0.0), count)
        q = solver.solution.q + drawn
        np.maximum(q, solution.q, out=q)
        q += unseen
        if self._widening > 1:  # errors that episodes share offer a maximum nothing
            q += (self._widening - 1) * drawn
        v = solver.reducer.values(q) if self.policy.stages else solution.v
        return q, v, control.surrogates(models) if control else None

    def _normals(self, rng: np.random.Generator, count: int) -> Floats:
        normals = pair_normals(rng, (count, *self.space.shape))
        normals *= as_action_major(self._widening * self.space.live)
        return normals
