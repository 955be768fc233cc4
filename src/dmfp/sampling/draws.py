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
from dmfp.sampling.variates import Gammas, broken_sticks, exponentials, log_gammas, sticks_needed

BLOCK_BYTES = 1 << 24  # of transition weights; in smaller blocks, threads wait on Python's lock
BLOCK_PAIRS = 1 << 18
LARGEST_DRAW = 1 << 29  # transition weights in one MDP
# Above this α₀, the chance that a whole row of gamma variates underflows is below 1e-30.
SAFE_CONCENTRATION = 0.1


@dataclass(frozen=True, eq=False)
class MDPBatch:
    """A block of MDPs. The noise is kept apart, so that paired draws can scale it differently."""

    transitions: Transitions
    centre: Floats  # [draw or 1, state, action]: expected rewards, with each ρ at its mean
    noise: Floats  # [draw, state, action]: (ρ - mean) / sd

    def rewards(self, reward_sd: Floats) -> Floats:
        return as_action_major(self.centre + reward_sd * self.noise)


class Sampler:
    """Picks the cheapest exact form for a belief's rows: dense, or outcomes with or without sticks.

    Dirichlet(counts + α on all N states) is gamma weights on the counts, plus a Gamma(αN) weight
    spread by a Dirichlet process over the states. A weak prior needs only a few sticks for that.
    """

    def __init__(self, belief: Belief) -> None:
        self.belief = belief
        counts, (states, actions) = belief.counts, belief.space.shape
        self._mass = belief.prior * states
        self._sticks = sticks_needed(float(self._mass.max())) if self._mass.any() else 0
        self._tiny = bool(belief.concentration[belief.space.available].min() < SAFE_CONCENTRATION)
        self._ending = ending_pairs(counts)
        self._flat = bool(np.all(belief.prior[belief.space.live] == 1) and belief.prior.any())
        # A dense exponential costs a quarter of a stick, and a dense gamma three sticks.
        self._prior_in_full = self._sticks >= states * (0.25 if self._flat else 2)
        self._dense = self._ending is None and (
            self._prior_in_full or len(counts) > 0.4 * states * actions * states
        )
        self._counts = counts = counts if self._dense else counts.padded
        per_pair = states if self._dense or self._prior_in_full else self._sticks
        weights = len(counts) + states * actions * per_pair
        if weights > LARGEST_DRAW:
            raise InputError(
                f"one MDP drawn from this belief has {weights:.3g} transition probabilities, and "
                f'the limit is {LARGEST_DRAW:.3g}; use a weaker prior, or method="dmfp"'
            )
        width = 12 if not self._dense else 4 if self._flat else 8
        fitting = min(BLOCK_BYTES // (width * weights), BLOCK_PAIRS // (states * actions))
        self.block_size = int(np.clip(fitting, 1, 2048))
        self._listed = Gammas(counts.weight)
        self._pattern = OutcomePattern(counts, self.block_size)

    def draw(self, rng: np.random.Generator, draws: int) -> MDPBatch:
        belief, counts = self.belief, self._counts
        shape = (draws, *belief.space.shape)
        pattern = self._pattern if draws == self.block_size else OutcomePattern(counts, draws)
        transitions: Transitions
        if self._dense and not len(counts) and self._flat:
            weights = exponentials(rng, (*shape, shape[1]))
            transitions, listed = self._pinned(weights), None
        else:
            listed, unlisted = self._gammas(rng, draws)
            if self._dense:
                transitions = self._dense_transitions(rng, listed, unlisted)
            else:
                transitions = self._sparse_transitions(rng, pattern, listed, unlisted)
        centre = belief.reward_mean[None]
        if listed is not None and self._outcomes_pay:
            centre = centre + pattern.total(listed * counts.reward) * transitions.scale
        return MDPBatch(transitions, centre, belief.reward_law.draw(rng, shape))

    @cached_property
    def _outcomes_pay(self) -> bool:
        return bool(self.belief.counts.reward.any())

    def _gammas(self, rng: np.random.Generator, draws: int) -> tuple[Floats, Floats]:
        """Weights of the outcomes [draw, outcome], and of the prior [draw, pair, share].

        The prior has one share for each state where it is drawn in full, else one or none.
        """
        counts, prior = self._counts, self.belief.prior.reshape(-1, 1)
        alpha = prior if self._prior_in_full else self._mass.reshape(-1, 1)
        shares = counts.shape[0] if self._prior_in_full else min(self._sticks, 1)
        listed_shape, unlisted_shape = (draws, len(counts)), (draws, len(prior), shares)
        if not self._tiny:
            listed = self._listed.draw(rng, draws)
            if self._flat and self._prior_in_full:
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
        if self._prior_in_full:
            weights = unlisted
        elif self._sticks:
            stuck = self._prior_matrix(rng, unlisted)
            parts = (stuck.data, stuck.indices % states, stuck.indptr)
            weights = sparse.csr_array(parts, (stuck.shape[0], states)).toarray()
        else:
            weights = np.zeros(draws * states * actions * states)
        places = counts.pair * states + counts.next_state
        for model, gammas in zip(weights.reshape(draws, -1), listed, strict=True):
            np.add.at(model, places, gammas)
        return DenseTransitions.normalising(weights.reshape(draws, states, actions, states))

    def _sparse_transitions(
        self, rng: np.random.Generator, pattern: OutcomePattern, listed: Floats, unlisted: Floats
    ) -> SparseTransitions:
        parts, totals = [pattern.matrix(listed)], pattern.total(listed)
        if self._sticks:
            parts.append(self._prior_matrix(rng, unlisted))
            totals = totals + unlisted.sum(axis=-1).reshape(totals.shape)
        scale = as_action_major(reciprocal(totals))
        return SparseTransitions(tuple(parts), scale, ending=self._ending)

    def _prior_matrix(self, rng: np.random.Generator, unlisted: Floats) -> Any:
        """The prior's weights as block-diagonal CSR."""
        draws, pairs, _ = unlisted.shape
        states = self.belief.space.shape[0]
        if self._prior_in_full:
            weights = unlisted
            atoms = np.tile(np.arange(states, dtype=np.int32), (draws, pairs))
        else:
            mass = np.tile(self._mass.ravel(), draws)
            weights = broken_sticks(rng, unlisted.ravel(), mass, self._sticks)
            narrowest = np.min_scalar_type(max(states, 256))  # fewer random bits
            atoms = rng.integers(states, size=(draws, pairs * self._sticks), dtype=narrowest)
            atoms = atoms.astype(np.int32)
        atoms += states * np.arange(draws, dtype=np.int32)[:, None]
        offsets = np.arange(0, weights.size + 1, weights.shape[-1], dtype=np.int32)
        shape = (draws * pairs, draws * states)
        return sparse.csr_array((weights.ravel(), atoms.ravel(), offsets), shape=shape)
