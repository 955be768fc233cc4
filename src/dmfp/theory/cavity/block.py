"""The rows of a run of states, and the moments of their Q-values given the successors' messages."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats
from dmfp.models.belief import Belief, dirichlet_cumulant
from dmfp.models.transitions import reciprocal
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.choice import ActionMoments, normalised

RIVAL_FLOOR = 0.01  # added to each action's chance, so that a sure winner still has rivals


def squared_entries(matrix: Any) -> Any:
    """A CSR matrix with each entry squared, which shares the original's indices."""
    return sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)


class Backup(NamedTuple):
    """One Bellman backup of the messages. Arrays are [state, action], but for the last."""

    mean: Floats  # ȳ
    own_variance: Floats  # u
    own_third_cumulant: Floats
    staying_gap: Floats  # Σ P̄ (y - ȳ) over the outcomes that stay in the state
    onward_variance: Floats  # β² L²·w, where L is P̄ without self-loops and prior
    onward_third_cumulant: Floats
    onward_loading: Floats  # β P̄·z over the other states
    target_variance: Floats  # [link]: β² w of each link's target


class Block:
    """Consecutive `states` of a belief, few enough that their working arrays stay in the cache.

    A link is a state with one of its listed successors, other than itself. Arrays [state, action]
    have the actions slowest in memory, since sums over them are then several times faster.
    """

    def __init__(self, belief: Belief, states: slice, discount: float) -> None:
        counts, (total, actions) = belief.counts, belief.space.shape
        self.states, self.discount = states, discount
        self.live, self.reward_sd, self.reward_mean, self.concentration, prior = (
            np.asfortranarray(array[states])
            for array in (
                belief.space.live,
                belief.reward_sd,
                belief.reward_mean,
                belief.concentration,
                belief.prior,
            )
        )
        share = reciprocal(self.concentration) * self.live
        self.anywhere = prior * total * share  # the chance of one of the prior's outcomes

        offsets = counts.offsets[states.start * actions : states.stop * actions + 1]
        own = slice(offsets[0], offsets[-1])
        self._pair = pair = (counts.pair[own] - states.start * actions).astype(np.int32)
        self._next, self._reward = counts.next_state[own], counts.reward[own]
        self._weight = counts.weight[own]
        chance = self._weight * share.ravel()[pair]
        offsets, place = (
            (offsets - offsets[0]).astype(np.int32),
            np.arange(len(pair), dtype=np.int32),
        )
        self._outcomes = sparse.csr_array((chance, place, offsets), (share.size, len(pair)))

        state = (pair // actions).astype(np.intp)
        stays = self._next == state + states.start
        self._staying = np.flatnonzero(stays)
        self.self_loops = self._expect(stays)
        moves = np.flatnonzero(~stays & (self._next < total) & (chance > 0))
        links, first, link = np.unique(
            state[moves] * total + self._next[moves], return_index=True, return_inverse=True
        )
        self._link_outcome = moves[first].astype(np.int32)
        self.targets = (links % total).astype(np.int32)
        self.degrees = np.bincount(links // total, minlength=len(share))
        entries = chance[moves], (pair[moves], link.astype(np.int32))
        self._links = sparse.csr_array(entries, (share.size, len(links)))
        self.moving = self._by_pair(self._links.sum(axis=-1)) + self.anywhere

    def link_chances(self, policy: Floats) -> Floats:
        """Σ_a π L [link]."""
        return np.asarray(self._links.T @ policy.ravel())

    def link_squares(self, weights: Floats) -> Floats:
        """Σ_a weights L² [link]."""
        return np.asarray(squared_entries(self._links).T @ weights.ravel())

    def backup(self, messages: Messages) -> Backup:
        """The cumulants of Σ P (r + βV(s')) over the Dirichlet row P and independent successors."""
        beta, alpha, anywhere = self.discount, self.concentration, self.anywhere
        mean, private, third, loading = messages.table.take(self._next, axis=0).T
        centre, spread, skew, average_loading, average_variance = messages.anywhere
        gap = self._reward + beta * mean
        future = self._expect(gap) + anywhere * (beta * centre)
        gap -= future.ravel()[self._pair]
        square, afar = gap * gap, beta * centre - future
        second_moment = self._expect(square) + anywhere * (beta**2 * spread + afar**2)
        third_moment = self._expect(square * gap)
        third_moment += anywhere * (beta**3 * skew + afar * (3 * beta**2 * spread + afar**2))
        staying_gap = np.zeros(len(gap))
        staying_gap[self._staying] = gap[self._staying]

        # The state's own value is held fixed.
        private[self._staying] = third[self._staying] = 0
        target_variance = beta**2 * private[self._link_outcome]
        onward = self._by_pair(squared_entries(self._links) @ target_variance)
        reach = self._expect(loading) + anywhere * average_loading
        scatter = self._expect(private + loading * loading) + anywhere * average_variance
        scatter = np.maximum(beta**2 * (scatter - reach**2) - onward, 0)

        # With n = α₀P̄: E P² = P̄ (n + 1) / (α₀ + 1), and E P³ = E P² (n + 2) / (α₀ + 2).
        rising, norm = self._weight + 1, 1 / ((alpha + 1) * (alpha + 2))
        # A row that leans toward a successor also takes on more of that successor's variance.
        leaning = 6 * beta**2 * norm * self._expect(rising * gap * private)
        return Backup(
            self.reward_mean + future,
            self.live * (self.reward_sd**2 + dirichlet_cumulant(second_moment + scatter, alpha)),
            dirichlet_cumulant(third_moment, alpha, order=3) + leaning,
            self._expect(staying_gap),
            onward,
            beta**3 * norm * self._expect(rising * (rising + 1) * third),
            beta * (reach - self.self_loops * messages.loading[self.states, None]),
            target_variance,
        )

    def best_outcomes(self, messages: Messages) -> Floats:
        """The highest mean return [state, action] of any outcome."""
        best = np.where(self.anywhere > 0, self.discount * messages.largest_value, -np.inf).ravel()
        np.maximum.at(
            best, self._pair, self._reward + self.discount * messages.table[self._next, 0]
        )
        return self.reward_mean + self._by_pair(best)

    def action_moments(
        self, backup: Backup, messages: Messages, level: Floats, staying: Floats, optimal: bool
    ) -> tuple[ActionMoments, Floats]:
        """Each action's moments about a `level` [state] of V, and its unshared variance.

        `staying` [state, action] is the part of g that comes of self-loops.
        """
        policy = np.asfortranarray(messages.policy[self.states])
        returning, reaction = self._returns(backup, messages, staying)
        leaving = np.maximum(1 - returning, 1e-12) if optimal else np.ones_like(staying)
        rivals = normalised(normalised(policy * leaving) + RIVAL_FLOOR * optimal * self.live)
        others, weights = np.maximum(1 - rivals, 1e-9), rivals / leaving

        # What an action shares with its rivals, through a common successor, cannot make it win.
        onward = backup.onward_variance
        shared = (self._overlap(backup, weights) - weights * onward) * leaving / others
        private = np.maximum(onward - shared, -backup.own_variance / 2)
        kept = np.clip(private * reciprocal(onward), 0, 1)
        lead = backup.onward_loading - leaving * (weights * backup.onward_loading).sum(-1)[:, None]
        unshared = private + lead**2 / others * self._not_own(messages)
        pair = ActionMoments(
            advantage=backup.mean - level[:, None],
            own_variance=backup.own_variance,
            third_cumulant=backup.own_third_cumulant + kept**1.5 * backup.onward_third_cumulant,
            return_probability=returning,
            reaction=reaction,
            downstream_variance=others * unshared,
        )
        return pair, unshared

    def q_moments(self, backup: Backup, messages: Messages) -> tuple[Floats, Floats]:
        """The mean and variance of Q = r + βPV, for the V that sent the `messages`."""
        own, staying = self.states, self.discount * self.self_loops
        policy, stays = messages.policy[own], messages.stays[own, None]
        returning, reaction = self._returns(backup, messages, staying)
        visits = reciprocal(1 - (policy * returning).sum(axis=-1, keepdims=True))
        loading = backup.onward_loading + staying * messages.loading[own, None]
        # The pair's noise comes back through Φ, and through the state's own private noise.
        with_own = policy * backup.own_variance
        echo = with_own * loading * messages.influence[own, None]
        with_private = with_own * self._not_own(messages) + self._overlap(backup, policy)
        echo += staying * stays * with_private
        private = backup.onward_variance + staying**2 * messages.private_variance[own, None]
        variance = backup.own_variance + private + messages.coupling * loading**2 + 2 * echo
        return backup.mean + policy * visits * reaction, variance

    def _returns(
        self, backup: Backup, messages: Messages, staying: Floats
    ) -> tuple[Floats, Floats]:
        """g, by self-loops and through Φ; and the reaction c, of the self-loops alone."""
        own, beta = self.states, self.discount
        far = backup.onward_loading * messages.influence[own, None]
        visits = messages.stays[own] * (1 + (messages.policy[own] * far).sum(axis=-1))
        far = np.clip(far / visits[:, None], 0, beta * self.moving)
        # An outcome that stays is worth this many more returns than one that does not.
        extra = staying * reciprocal(self.self_loops) - far * reciprocal(1 - self.self_loops)
        return staying + far, extra * backup.staying_gap / (self.concentration + 1)

    def _not_own(self, messages: Messages) -> Floats:
        """The share [state, 1] of Φ's variance that other states cause."""
        own = messages.influence[self.states] ** 2 * messages.noise[self.states]
        return np.maximum(1 - own, 0)[:, None]

    def _overlap(self, backup: Backup, weights: Floats) -> Floats:
        """The private covariance of each action's future with a weighted sum of its state's."""
        return self._by_pair(self._links @ (self.link_chances(weights) * backup.target_variance))

    def _expect(self, per_outcome: Floats) -> Floats:
        return self._by_pair(self._outcomes @ per_outcome)

    def _by_pair(self, flat: Floats) -> Floats:
        return np.asfortranarray(flat.reshape(self.live.shape))
