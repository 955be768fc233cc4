"""The beliefs of many independent runs, as arrays that one NumPy call can work on.

Planning on a small model is nearly all call overhead, so the exploring agents plan for all their
runs at once. Arrays of pairs are [action, run, state], since NumPy reduces a short first axis many
times faster than a short last one. Values are [run, state].
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space
from dmfp.models.transitions import reciprocal
from dmfp.sampling.variates import broken_sticks, sticks_needed

# A sparse factorisation pays from this many states, if no pair has more than so many outcomes.
MIN_SPARSE_STATES, MAX_SPARSE_OUTCOMES = 150, 8


@dataclass(frozen=True, eq=False)
class RunModels:
    """One MDP for each run. Probability that is missing from a row ends the episode."""

    next_state: Integers  # [outcome, action, run, state]; the number of states for an ending
    probability: Floats  # [outcome, action, run, state]
    uniform: Floats  # [action, run, state]: a further probability of every next state
    rewards: Floats  # [action, run, state]

    def of_runs(self, runs: Integers) -> "RunModels":
        if len(runs) == self.rewards.shape[1]:
            return self
        return RunModels(
            *(
                array.take(runs, axis=-2)
                for array in (self.next_state, self.probability, self.uniform, self.rewards)
            )
        )

    @cached_property
    def _flat_next_state(self) -> Integers:
        _, runs, states = self.rewards.shape
        return self.next_state + (states + 1) * np.arange(runs)[:, None]

    def expect(self, values: Floats) -> Floats:
        """Σ P(s′ | s, a) V(s′) for each pair."""
        padded = np.hstack([values, np.zeros((len(values), 1))])
        listed = np.einsum("k...,k...->...", self.probability, padded.take(self._flat_next_state))
        return np.asarray(listed + self.uniform * values.sum(axis=-1, keepdims=True))

    def variance(self, values: Floats) -> Floats:
        """The variance of V(s′) over each pair's next states."""
        return np.maximum(self.expect(values**2) - self.expect(values) ** 2, 0)

    def evaluate(self, policy: Floats, rewards: Floats, discount: float) -> Floats:
        """The V that solves V = rewards + discount · Σ policy · P V, for rewards [run, state]."""
        runs, states = rewards.shape
        taken = np.flatnonzero(policy)
        source, outcomes = taken % rewards.size, len(self.probability)
        target = self.next_state.reshape(outcomes, -1).take(taken, axis=1)
        step = self.probability.reshape(outcomes, -1).take(taken, axis=1)
        step *= -discount * policy.take(taken)
        anywhere = discount * (policy * self.uniform).sum(axis=0)
        if states < MIN_SPARSE_STATES or outcomes > MAX_SPARSE_OUTCOMES:
            places = (source * (states + 1) + target).ravel()
            matrix = np.bincount(places, step.ravel(), rewards.size * (states + 1))
            matrix = matrix.astype(float, copy=False)  # an empty count has integer type
            matrix.reshape(runs, -1)[:, :: states + 2] += 1
            matrix = matrix.reshape(runs, states, -1)
            matrix -= anywhere[..., None]
            return np.asarray(np.linalg.solve(matrix[..., :-1], rewards[..., None])[..., 0])
        going, source = target < states, np.broadcast_to(source, target.shape)
        entries = step[going], (source[going], (target + source - source % states)[going])
        listed = sparse.csc_array(entries, shape=(rewards.size, rewards.size))
        factors = splu(listed + sparse.eye_array(rewards.size, format="csc"))
        # The uniform part has rank one in each run, so Sherman and Morrison's formula adds it.
        values, reach = (factors.solve(b.ravel()).reshape(b.shape) for b in (rewards, anywhere))
        return np.asarray(values + reach * (values.sum(-1) / (1 - reach.sum(-1)))[:, None])


@dataclass(frozen=True, eq=False)
class RunBeliefs:
    """One belief for each run: Dirichlet rows over `counts` and `prior`, and normal rewards.

    Pairs that are unavailable, or in a terminal state, have zeros in every array of numbers.
    """

    next_state: Integers  # [outcome, action, run, state]; the number of states for an ending
    counts: Floats  # [outcome, action, run, state]; 0 where a pair has fewer outcomes
    prior: Floats  # [action, run, state]: α on every next state
    reward_mean: Floats  # [action, run, state]
    reward_sd: Floats  # [action, run, state]
    live: Booleans  # [action, run, state]: available, and not in a terminal state
    uncertain: Booleans | bool = True  # [run, state]: where `step_variance` counts

    @classmethod
    def of(cls, belief: Belief) -> Self:
        """A single run with this belief."""
        live, counts = belief.space.live, belief.counts
        weights = counts.weight * counts.of_pair(live)
        reward_sd = np.sqrt(belief.step_variance(np.zeros(len(live)), 0.0))
        next_state, weights = (by_outcome(counts, each) for each in (counts.next_state, weights))
        by_pair = (belief.prior, belief.mean_mdp.rewards, reward_sd, True)
        return cls(
            next_state[:, :, None],
            weights[:, :, None],
            *((array * live).T[:, None].copy() for array in by_pair),
        )

    def belief(self, run: int, available: Booleans | None = None) -> Belief:
        """One run's belief. `available` [state, action] gives the terminal states' actions."""
        live = self.live[:, run].T
        terminal = ~live.any(axis=-1)
        available = live | terminal[:, None] if available is None else available
        states, actions = map(np.arange, live.shape)
        seen = self.counts[:, :, run].T
        state, action, _ = where = np.nonzero(seen)
        staying = np.flatnonzero(available & ~live)
        counts = Outcomes.create(
            live.shape,
            np.append(state * len(actions) + action, staying),
            np.append(self.next_state[:, :, run].T[where], staying // len(actions)),
            np.append(seen[where], np.ones(len(staying))),
        )
        prior, mean, sd = (
            a[:, run].T.copy() for a in (self.prior, self.reward_mean, self.reward_sd)
        )
        return Belief(Space(states, actions, available, terminal), counts, prior, mean, sd)

    @cached_property
    def visits(self) -> Floats:
        """The sum of each pair's counts."""
        return np.asarray(self.counts.sum(axis=0))

    @cached_property
    def concentration(self) -> Floats:
        """α₀, the sum of each pair's Dirichlet parameters."""
        return np.asarray(self.visits + self.prior * self.prior.shape[-1])

    @cached_property
    def barred(self) -> Floats:
        """To add to scores: -inf for an unavailable action of a live state, and otherwise 0."""
        return np.where(self.live | ~self.live.any(axis=0), 0.0, -np.inf)

    @cached_property
    def seen_states(self) -> Booleans:
        """[run, state]: whether some counted step has left or entered the state."""
        _, runs, states = self.prior.shape
        entered = np.zeros((runs, states + 1), bool)
        entered[np.arange(runs)[:, None], np.where(self.counts > 0, self.next_state, states)] = True
        return np.asarray(entered[:, :-1] | self.visits.any(axis=0))

    @cached_property
    def mean_models(self) -> RunModels:
        """The plug-in models: P̄ and the mean rewards."""
        share = reciprocal(self.concentration)
        return RunModels(self.next_state, self.counts * share, self.prior * share, self.reward_mean)

    def step_variance(self, values: Floats, discount: float) -> Floats:
        """The posterior variance of ρ + β Σ P V for each pair, with the values V held fixed."""
        spread = self.mean_models.variance(values) * self.uncertain
        return np.asarray(self.reward_sd**2 + discount**2 * spread / (self.concentration + 1))

    def weighted(self, reward_weight: Floats | float, transition_weight: Floats | float) -> Self:
        """The beliefs had each observed reward, and each transition, counted so many times.

        The prior of a mean reward is taken to be Normal(0, 1), as in `Prior`.
        """
        if np.all(reward_weight == 1) and np.all(transition_weight == 1):
            return self
        unexplained = np.minimum(self.reward_sd**2, 1)
        shrink = 1 / (unexplained + reward_weight * (1 - unexplained))
        return replace(
            self,
            counts=self.counts * transition_weight,
            reward_mean=self.reward_mean * np.where(unexplained < 1, reward_weight * shrink, 1),
            reward_sd=self.reward_sd * np.sqrt(shrink),
        )

    def draw(self, rng: np.random.Generator) -> RunModels:
        """One model from each belief, with the prior's share of a row broken into sticks.

        Each stick goes to a random state, so the cost does not grow with the number of states.
        """
        counts, prior = self.counts, self.prior
        states = prior.shape[-1]
        weights = rng.standard_gamma(np.concatenate([counts, [prior * states]]))
        # A tiny prior can underflow to 0 where nothing was counted.
        weights[-1] += (prior > 0) & ~weights.any(axis=0)
        weights *= reciprocal(weights.sum(axis=0))
        sticks = sticks_needed(max(prior.max() * states, 1e-9))
        pieces = broken_sticks(rng, weights[-1].ravel(), prior.ravel() * states, sticks)
        shape = (sticks, *prior.shape)
        return RunModels(
            np.concatenate([self.next_state, rng.integers(states, size=shape)]),
            np.concatenate([weights[:-1], pieces.T.reshape(shape)]),
            np.zeros(prior.shape),
            rng.normal(self.reward_mean, self.reward_sd),
        )


def by_outcome(outcomes: Outcomes, per_outcome: Floats | Integers, width: int = 1) -> Floats:
    """Lay a list out as [outcome, action, state], padded with zeros to `width` or more."""
    states, actions = outcomes.shape
    rank = np.arange(len(outcomes)) - outcomes.offsets[outcomes.pair]
    table = np.zeros((max(width, rank.max(initial=0) + 1), actions, states), per_outcome.dtype)
    table[rank, outcomes.pair % actions, outcomes.pair // actions] = per_outcome
    return table
