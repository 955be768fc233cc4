"""Agents that are greedy on Q̄ + bonus · √U, where U solves an uncertainty Bellman equation.

They follow the experiments of Luis et al. (2023), whose local terms come from a few drawn models.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.learning.batch import RunBeliefs
from dmfp.learning.planning import BatchAgent, Setting, greedy
from dmfp.models.transitions import reciprocal

# The least local term: as published for drawn terms, and with no noise to allow for in closed form.
LOCAL_FLOOR, CLOSED_FORM_FLOOR = -0.05, 0.0
MAX_POLICIES = 40


class DrawnModels(NamedTuple):
    """Dense, as many policies are tried on them. Single precision errs far less than five draws."""

    transitions: Floats  # [action, run, model, state, next_state]
    rewards: Floats  # [action, run, model, state]

    @classmethod
    def draw(cls, beliefs: RunBeliefs, models: int, rng: np.random.Generator) -> "DrawnModels":
        actions, runs, states = beliefs.live.shape
        alpha = np.repeat(beliefs.prior[..., None], states + 1, axis=-1)
        alpha[..., -1] = 0  # the prior gives no chance to an ending
        np.add.at(alpha, (*np.ogrid[:actions, :runs, :states], beliefs.next_state), beliefs.counts)
        shape = (actions, runs, models, states)
        weights = rng.standard_gamma(alpha[:, :, None], (*shape, states + 1))
        share = reciprocal(weights @ np.ones((states + 1, 1)))
        rewards = rng.normal(beliefs.reward_mean[:, :, None], beliefs.reward_sd[:, :, None], shape)
        return cls(np.multiply(weights[..., :-1], share, dtype=np.float32), rewards)

    def of_runs(self, runs: Integers) -> "DrawnModels":
        return DrawnModels(*(array.take(runs, axis=1) for array in self))


@dataclass(eq=False)
class UncertaintyBonus(BatchAgent):
    """POMBU, or with `exact` the exact UBE, by policy iteration from the last episode's policy.

    U = ℓ + β² P̄ π U, with ℓ = Var ρ + β² (Var Σ P V̄ - E Var_P (Vᵖ - V̄)); POMBU omits the last
    term. All three come from `models` draws, or with `closed_form` only the last does.
    The score is not a value function, so the iteration may cycle. It stops when a policy returns.
    """

    bonus: Setting
    exact: bool
    closed_form: bool = False
    models: int = 5

    def begin(self, beliefs: RunBeliefs) -> None:
        super().begin(beliefs)
        self._scores = beliefs.reward_mean.copy()

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        needs_models = self.exact or not self.closed_form
        drawn = DrawnModels.draw(beliefs, self.models, rng) if needs_models else None
        tried, runs = [], np.arange(len(self.values))
        bonus = np.broadcast_to(self.bonus, (len(runs), 1))
        for _ in range(MAX_POLICIES):
            policy = greedy(self._scores + beliefs.barred)[1]
            tried.append(policy.astype(bool))
            runs = runs[~(np.array(tried)[:-1] == tried[-1]).all(axis=(1, 3)).any(axis=0)[runs]]
            if not len(runs):
                break
            q, u = self.moments(beliefs, drawn, policy[:, runs], runs)
            self._scores[:, runs] = q + bonus[runs] * np.sqrt(np.maximum(u, 0))
        return self._scores

    def moments(
        self, beliefs: RunBeliefs, drawn: DrawnModels | None, policy: Floats, runs: Integers
    ) -> tuple[Floats, Floats]:
        """Q̄ and U [action, run, state] of the chosen runs, each under its deterministic policy."""
        discount, mean = self.discount, beliefs.mean_models.of_runs(runs)
        v = self.values[runs] = mean.evaluate(policy, (policy * mean.rewards).sum(0), discount)
        local = beliefs.step_variance(self.values, discount)[:, runs]
        if drawn is not None:
            transitions, rewards = drawn if len(runs) == len(self.values) else drawn.of_runs(runs)
            if not self.closed_form:
                step = (transitions @ v[:, None, :, None].astype(np.float32))[..., 0].var(axis=2)
                local = rewards.var(axis=2) + discount**2 * step
            if self.exact:
                deviation = _values(transitions, rewards, policy, discount) - v[:, None]
                powers = transitions @ np.stack([deviation, deviation**2], -1, dtype=np.float32)
                local -= discount**2 * (powers[..., 1] - powers[..., 0] ** 2).mean(axis=2)
        local = np.maximum(local, CLOSED_FORM_FLOOR if self.closed_form else LOCAL_FLOOR)
        onward = mean.evaluate(policy, (policy * local).sum(axis=0), discount**2)
        return mean.rewards + discount * mean.expect(v), local + discount**2 * mean.expect(onward)


def _values(transitions: Floats, rewards: Floats, policy: Floats, discount: float) -> Floats:
    """V [run, model, state] of a deterministic policy in each drawn model."""
    run, model, state = np.ogrid[tuple(map(slice, rewards.shape[1:]))]
    taken = policy.argmax(axis=0)[:, None], run, model, state
    matrix = transitions[taken] * np.float64(-discount)
    matrix[run, model, state, state] += 1
    return np.asarray(np.linalg.solve(matrix, rewards[taken][..., None])[..., 0])
