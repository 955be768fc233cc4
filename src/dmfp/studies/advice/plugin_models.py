"""The plug-in models of several logs, on which the rivals all plan at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats
from dmfp.logs.log import Log
from dmfp.models.transitions import reciprocal

MAX_ITERATIONS = 12
MAX_DISCOUNT = 0.999  # the rivals need a discount


@dataclass(frozen=True, eq=False)
class PluginModels:
    """Arrays are [log, state, action]. Policies and values have a first axis more, for settings."""

    habit: Floats  # the true logging policy
    visits: Floats
    rewards: Floats  # the mean
    counts: Any  # CSR [(log, state, action), (log, next state)], without the rows that end
    paid: Any  # the same entries, holding the mean reward of each
    endings: Floats  # the rows that end
    ending_reward: Floats  # their mean
    reward_sd: Floats  # [log, 1, 1]: over all rows
    discount: float
    unseen_worth_zero: bool

    @classmethod
    def of(
        cls, logs: Sequence[Log], habit: Floats, discount: float, unseen_worth_zero: bool = False
    ) -> "PluginModels":
        """An unseen pair is worth 0, as the rivals' authors have it, or else its state's mean."""
        _, states, actions = habit.shape
        parts = [
            ((n * states + log.state) * actions + log.action, log.next_state, log.reward)
            for n, log in enumerate(logs)
        ]
        pair, following, reward = (np.concatenate(column) for column in zip(*parts, strict=True))

        def total(weights: Floats) -> Floats:
            return np.bincount(pair, weights, habit.size).reshape(habit.shape)

        ends, visits = following < 0, total(np.ones(len(pair)))
        places = (pair[~ends], (pair // (states * actions) * states + following)[~ends])
        # One complex matrix keeps the counts and the rewards on the same entries.
        both = sparse.csr_array((1 + 1j * reward[~ends], places), (habit.size, len(logs) * states))
        counts, paid = (
            sparse.csr_array((data, both.indices, both.indptr), both.shape)
            for data in (both.data.real.copy(), both.data.imag / both.data.real)
        )
        endings = total(1.0 * ends)
        return cls(
            habit,
            visits,
            total(reward) * reciprocal(visits),
            counts,
            paid,
            endings,
            total(reward * ends) * reciprocal(endings),
            np.reshape([log.reward.std() for log in logs], (-1, 1, 1)),
            min(discount, MAX_DISCOUNT),
            unseen_worth_zero,
        )

    def summed(self, matrix: Any, values: Floats) -> Floats:
        """Σ matrix[pair, s'] values[s'], from [setting, log, state] to pairs."""
        return np.reshape((matrix @ values.reshape(len(values), -1).T).T, (-1, *self.habit.shape))

    def q(self, policy: Floats, rewards: Floats) -> Floats:
        settings, logs, states, _ = policy.shape
        seen, totals = self.visits > 0, self.visits.sum(axis=-1, keepdims=True)
        if not self.unseen_worth_zero:
            lost = (policy * ~seen).sum(axis=-1, keepdims=True)
            policy = policy * seen + lost * self.visits * reciprocal(totals)
        pair, cell = self._entries
        weights = (policy * reciprocal(self.visits)).reshape(settings, -1)[:, pair]
        system = np.array(
            [np.bincount(cell, row, logs * states**2) for row in weights * self.counts.data], float
        ).reshape(settings, logs, states, states)
        if not self.unseen_worth_zero:  # an unseen state is worth about as much as the others
            frequencies = totals / totals.sum(axis=1, keepdims=True)
            system += (totals == 0) * frequencies.swapaxes(1, 2) / self.discount
        system *= -self.discount
        system += np.eye(states)
        values = np.linalg.solve(system, (policy * rewards).sum(axis=-1, keepdims=True))
        q = rewards + self.discount * reciprocal(self.visits) * self.summed(self.counts, values)
        if self.unseen_worth_zero:
            return np.asarray(q)
        return np.where(seen, q, q.min() - 1)

    def iterated(self, improve: Callable[[Floats], Floats], rewards: Floats) -> Floats:
        """Policy iteration from the habit, where `improve` maps Q to a policy."""
        policy = np.broadcast_to(self.habit, rewards.shape)
        for iteration in range(MAX_ITERATIONS):
            q = self.q(policy, rewards)
            better = improve(q)
            gains = ((better - policy) * q).sum(axis=-1, keepdims=True) > 1e-9 * np.abs(q).max()
            if iteration and not gains.any():
                break
            policy = np.where(gains | (not iteration), better, policy)
        return self.where_seen(policy)

    def where_seen(self, policy: Floats) -> Floats:
        """The habit acts where the log never went."""
        return np.where(self.visits.any(axis=-1, keepdims=True), policy, self.habit)

    @cached_property
    def _entries(self) -> tuple[Any, Any]:
        """For each count, its pair and its cell in [log, state, next state]."""
        _, states, actions = self.habit.shape
        pair = np.repeat(np.arange(self.habit.size), np.diff(self.counts.indptr))
        return pair, pair // actions * states + self.counts.indices % states
