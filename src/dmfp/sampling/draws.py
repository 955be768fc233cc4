"""Draw a block of MDPs from a belief."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, as_action_major
from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.models.rows import OutcomePattern
from dmfp.models.transitions import (
    DenseTransitions,
    SparseTransitions,
    Transitions,
    ending_pairs,
    reciprocal,
)
from dmfp.sampling.routes import PriorRoute, Route, RowRoute
from dmfp.sampling.variates import Gammas, broken_sticks, exponentials, log_gammas, pair_normals

BLOCK_BYTES = 1 << 24  # of transition weights; in smaller blocks, threads wait on Python's lock
BLOCK_PAIRS = 1 << 18
MAX_BLOCK_DRAWS = 2048
SAME_REWARD = 1e-14  # as a share of the pair's mean reward, or of its sd
MAX_WEIGHTS = 1 << 29  # transition weights in one MDP


@dataclass(frozen=True, eq=False)
class MDPBatch:
    """MDPs drawn from a belief. Reward noise is kept apart, so that each use can scale it."""

    transitions: Transitions
    centre: Floats  # [draw or 1, state, action]: expected rewards, with each ρ at its mean
    noise: Floats  # [draw, state, action]: (ρ - mean) / sd

    def rewards(self, reward_sd: Floats) -> Floats:
        """Expected rewards [draw, state, action], with the noise scaled to `reward_sd`."""
        rewards = as_action_major(self.noise)
        rewards *= as_action_major(reward_sd) if np.ndim(reward_sd) > 1 else reward_sd
        rewards += self.centre
        return rewards


class Sampler:
    """Draws MDPs from a belief, in batches of `block_size`, by the cheapest route for its rows."""

    def __init__(self, belief: Belief) -> None:
        self.belief, self.route = belief, Route.of(belief)
        counts, (states, actions), route = belief.counts, belief.space.shape, self.route
        self._mass = belief.prior * states
        self._reward_mean = as_action_major(belief.reward_mean[None])
        self._ending = ending_pairs(counts)
        is_sparse = route.rows is RowRoute.SPARSE
        self._counts = counts = counts.padded if is_sparse else counts
        weights = len(counts) + states * actions * (route.prior_entries if is_sparse else states)
        if weights > MAX_WEIGHTS:
            raise InputError(
                f"one MDP drawn from this belief has {weights:.3g} transition probabilities, and "
                f'the limit is {MAX_WEIGHTS:.3g}; use a weaker prior, or method="dmfp"'
            )
        fitting = min(
            BLOCK_BYTES // (route.weight_bytes * weights), BLOCK_PAIRS // (states * actions)
        )
        self.block_size = int(np.clip(fitting, 1, MAX_BLOCK_DRAWS))
        self._listed = Gammas(counts.weight)
        self._pattern = OutcomePattern(counts, self.block_size)

    def draw(self, rng: np.random.Generator, draws: int) -> MDPBatch:
        """That many independent MDPs."""
        belief, counts = self.belief, self._counts
        shape = (draws, *belief.space.shape)
        pattern = self._pattern if draws == self.block_size else OutcomePattern(counts, draws)
        transitions: Transitions
        centre = self._reward_mean
        if self.route.rows is RowRoute.FLAT:
            transitions = self._pinned(exponentials(rng, (*shape, shape[1])))
        else:
            listed, unlisted = self._gammas(rng, draws)
            paid = pattern.total(listed * counts.reward) if self._outcomes_pay else None
            if self.route.rows is RowRoute.DENSE:
                transitions = self._dense_transitions(rng, listed, unlisted)
            else:
                transitions = self._sparse_transitions(rng, pattern, listed, unlisted)
            if paid is not None:
                centre = as_action_major(paid)
                centre *= transitions.scale
                centre += self._reward_mean
        if self.route.rows is RowRoute.SPARSE and belief.reward_law.gaussian:
            # Beside so few weights, NumPy's normal variates would be a large share of the time.
            return MDPBatch(transitions, centre, pair_normals(rng, shape))
        return MDPBatch(transitions, centre, belief.reward_law.draw(rng, shape))

    @cached_property
    def _outcomes_pay(self) -> bool:
        """Whether a pair's outcomes differ in their rewards by more than rounding."""
        counts = self.belief.counts
        level = counts.of_pair(np.abs(self.belief.reward_mean) + self.belief.reward_sd)
        return bool((np.abs(counts.reward) > SAME_REWARD * level).any())

    def _gammas(self, rng: np.random.Generator, draws: int) -> tuple[Floats, Floats]:
        """Weights of the outcomes [draw, outcome], and of the prior [draw, pair, share].

        The prior has one share for each state, or on the route of sticks a single one to break up.
        """
        counts, route, prior = self._counts, self.route, self.belief.prior.reshape(-1, 1)
        alpha, shares = prior, route.prior_entries
        if route.prior is PriorRoute.STICKS:
            alpha, shares = self._mass.reshape(-1, 1), 1
        listed_shape, unlisted_shape = (draws, len(counts)), (draws, len(prior), shares)
        if not route.in_logs:
            listed = self._listed.draw(rng, draws)
            if route.prior is PriorRoute.EXPONENTIALS:
                return listed, exponentials(rng, unlisted_shape) * alpha
            same = alpha.min() == alpha.max()  # NumPy is faster with a scalar
            return listed, rng.standard_gamma(alpha[0, 0] if same else alpha, unlisted_shape)
        listed = log_gammas(rng, counts.weight, listed_shape)
        unlisted = log_gammas(rng, alpha, unlisted_shape)
        top = unlisted.max(axis=-1, initial=-np.finfo(float).max)
        np.maximum.at(top.T, counts.pair, listed.T)
        return np.exp(listed - top[:, counts.pair]), np.exp(unlisted - top[..., None])

    def _pinned(self, weights: Floats) -> DenseTransitions:
        """Normalise flat rows, except that terminal states keep still."""
        for state in np.flatnonzero(self.belief.space.terminal):
            weights[:, state] = np.arange(weights.shape[-1]) == state
        return DenseTransitions.normalising(weights)

    def _dense_transitions(
        self, rng: np.random.Generator, listed: Floats, unlisted: Floats
    ) -> DenseTransitions:
        counts, (states, actions) = self._counts, self.belief.space.shape
        draws = len(listed)
        if self.route.prior is PriorRoute.NONE:
            weights = np.zeros(draws * states * actions * states)
        elif self.route.prior is PriorRoute.STICKS:
            stuck = self._prior_matrix(rng, unlisted)
            parts = (stuck.data, stuck.indices % states, stuck.indptr)
            weights = sparse.csr_array(parts, (stuck.shape[0], states)).toarray()
        else:
            weights = unlisted
        places = counts.pair * states + counts.next_state
        for model, gammas in zip(weights.reshape(draws, -1), listed, strict=True):
            np.add.at(model, places, gammas)
        return DenseTransitions.normalising(weights.reshape(draws, states, actions, states))

    def _sparse_transitions(
        self, rng: np.random.Generator, pattern: OutcomePattern, listed: Floats, unlisted: Floats
    ) -> SparseTransitions:
        totals = pattern.total(listed)
        parts = [pattern.matrix(listed)]
        if self.route.prior is not PriorRoute.NONE:
            parts.append(self._prior_matrix(rng, unlisted))
            totals = totals + unlisted.sum(axis=-1).reshape(totals.shape)
        scale = as_action_major(reciprocal(totals))
        return SparseTransitions(tuple(parts), scale, ending=self._ending, pattern=pattern)

    def _prior_matrix(self, rng: np.random.Generator, unlisted: Floats) -> Any:
        """The prior's weights as block-diagonal CSR."""
        draws, pairs, _ = unlisted.shape
        states, sticks = self.belief.space.shape[0], self.route.prior_entries
        if self.route.prior is not PriorRoute.STICKS:
            weights = unlisted
            atoms = np.tile(np.arange(states, dtype=np.int32), (draws, pairs))
        else:
            mass = np.tile(self._mass.ravel(), draws)
            weights = broken_sticks(rng, unlisted.ravel(), mass, sticks)
            narrowest = np.min_scalar_type(max(states, 256))  # fewer random bits
            atoms = rng.integers(states, size=(draws, pairs * sticks), dtype=narrowest)
            atoms = atoms.astype(np.int32)
        atoms += states * np.arange(draws, dtype=np.int32)[:, None]
        offsets = np.arange(0, weights.size + 1, weights.shape[-1], dtype=np.int32)
        shape = (draws * pairs, draws * states)
        return sparse.csr_array((weights.ravel(), atoms.ravel(), offsets), shape=shape)
