"""How the widening noise of a logged belief enters the values of drawn MDPs.

Where few rows left a state or a cycle, the time spent there in a drawn MDP has no mean. Noise that
was paid at each of those steps would swamp the value, so it is weighed by plug-in times instead.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, Integers, as_action_major
from dmfp.logs.belief import LogBelief
from dmfp.logs.widening import self_loops, stay_bias, stay_chances, value_range, widened
from dmfp.models.rows import OutcomePattern
from dmfp.models.transitions import SparseTransitions
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.bellman import Solution
from dmfp.solvers.ending import is_undiscounted_control
from dmfp.solvers.objective import Objective
from dmfp.solvers.occupancy import occupancy
from dmfp.solvers.solver import Solver

# At β = 1, a reward that can be repeated for ever stays this many standard deviations from 0.
LOOP_MARGIN = 3


class LogNoise:
    """The noise is either paid with the `rewards`, or, where `added`, put on the values after."""

    def __init__(self, belief: LogBelief, objective: Objective, plugin: Solver) -> None:
        self.objective, self.plugin = objective, plugin
        optimal, discount = objective.policy is None, objective.discount
        self.belief = widened(belief, plugin.solution.v[0], discount, optimal)
        self.range = value_range(belief, discount, objective.horizon, objective.temperature)
        self.added = not optimal and objective.horizon is None
        self.may_loop = is_undiscounted_control(objective) and bool(plugin.graph.looping.any())
        self._bias: Floats | float = 0.0
        if objective.horizon is None and not belief.prior.any():
            self._bias = stay_bias(belief, plugin.solution.v[0], plugin.policy, discount)
        self._ceiling: Floats | float = np.inf
        if self.may_loop:
            looping, rewards = plugin.graph.looping, plugin.mdp.rewards
            room = np.where(looping, np.abs(rewards) / LOOP_MARGIN, np.inf)
            self.belief = replace(self.belief, reward_sd=np.minimum(self.belief.reward_sd, room))
            self._ceiling = np.where(looping & (rewards <= 0).all(where=looping), 0, np.inf)

    def rewards(self, models: MDPBatch) -> Floats:
        """[draw, state, action]."""
        if self.added:
            return as_action_major(np.broadcast_to(models.centre, models.noise.shape))
        noise = self._noise(models)
        pairs, leaving = self._self_loops
        if len(pairs):
            drawn = 1 - self.objective.discount * stay_chances(models.transitions, pairs)
            noise[:, *np.divmod(pairs, noise.shape[-1])] *= drawn / leaving
        if self.objective.policy is None:
            # A maximum would seek out the noise that carries Q past the possible.
            np.clip(noise, *self._room, out=noise)
        return as_action_major(np.minimum(models.centre + noise, self._ceiling))

    def on_values(self, solution: Solution, models: MDPBatch, tolerance: float) -> Solution:
        """`solution`, plus what the noise adds to the values of the plug-in model."""
        if not (self.added and self.belief.reward_sd.any()):
            return solution
        bellman, centre = self.plugin.bellman, self.plugin.solution
        rewards = as_action_major(bellman.rewards + self._noise(models))
        noisy = replace(bellman, transitions=self._repeated(len(rewards)), rewards=rewards)
        moved = self.plugin.solve_nearby(noisy, tolerance)
        q, v = solution.q + (moved.q - centre.q), solution.v + (moved.v - centre.v)
        return Solution(q, v, solution.error + moved.error, solution.policy)

    def on_start(self, start: Floats) -> Callable[[MDPBatch], Floats | float]:
        """The same addition [draw] to the value from `start`, with no solve for each draw."""
        policy = self.objective.policy
        if not self.added or policy is None:
            return lambda models: 0.0
        time = occupancy(self.plugin.mdp, policy, start, self.objective.discount)
        taken = time[:, None] * policy
        loadings, bias = taken * self.belief.reward_sd, np.sum(taken * self._bias)
        return lambda models: np.tensordot(models.noise, loadings) - bias

    def _noise(self, models: MDPBatch) -> Floats:
        return self.belief.reward_sd * models.noise - self._bias

    def _repeated(self, draws: int) -> SparseTransitions:
        counts, one = self.belief.counts.padded, self.plugin.mdp.transitions
        assert isinstance(one, SparseTransitions)
        matrix = OutcomePattern(counts, draws).matrix(np.tile(counts.weight, (draws, 1)))
        return replace(one, parts=(matrix,), scale=as_action_major(one.scale.repeat(draws, axis=0)))

    @cached_property
    def _self_loops(self) -> tuple[Integers, Floats]:
        """The pairs that both stayed and left, and 1 - β P̄(s | s, a) for each."""
        counts, total = self.belief.counts, self.belief.concentration.ravel()
        stayed = counts.total(counts.weight * self_loops(counts)).ravel()
        pairs = np.flatnonzero((stayed > 0) & (stayed < total))
        return pairs, 1 - self.objective.discount * stayed[pairs] / total[pairs]

    @cached_property
    def _room(self) -> tuple[Floats, Floats]:
        (least, greatest), q = self.range, self.plugin.solution.q[0]
        return np.minimum(least - q, 0), np.maximum(greatest - q, 0)
