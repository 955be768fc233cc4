"""The actions compared within episodes, or within other groups of rows on which outcomes depend.

Where episodes differ in ways that the state omits, and their habits differ too, the pooled rows
credit an action with the worth of those who take it. A level for each group takes that out.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from dmfp.arrays import Floats, Integers
from dmfp.logs.belief import LogBelief, lead_over_logged
from dmfp.logs.uncertainty.influence import Estimate, Influence, Start
from dmfp.logs.uncertainty.pair_errors import PairErrors
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal

# Ridge penalties, in rows. A difference that the groups leave open goes to whatever is cheapest, so
# an action is credited last.
ACTION_RIDGE = 0.1
LEVEL_RIDGE = 1e-6
RESIDUAL, MAX_ITERATIONS = 1e-10, 1000


class WithinGroups:
    """Least squares of a return on its pair, its state and its groups.

    The first of the `groupings`, which should be the largest, is eliminated exactly.
    """

    def __init__(self, logged: PluginPolicy, groupings: Sequence[Integers], start: Floats) -> None:
        self.logged, self.start = logged, start
        evidence = self.evidence = logged.belief.evidence
        seen, (states, actions) = evidence.transitions, logged.belief.space.shape
        self._weight = evidence.rows.weight
        self._group = groupings[0]
        self._per_group = reciprocal(np.bincount(self._group, self._weight))
        columns = [
            (evidence.rows.spread(seen.pair), states * actions),
            (evidence.rows.spread(seen.state), states),
        ]
        columns += [(grouping, grouping.max() + 1) for grouping in groupings[1:]]
        self._design = sparse.hstack([_indicators(*each) for each in columns], format="csr")
        weighted = self._design * self._weight[:, None]
        self._ridge = np.full(weighted.shape[1], LEVEL_RIDGE)
        self._ridge[: states * actions] = ACTION_RIDGE
        self._products = (self._design.T @ weighted).tocsr()
        self._shared = (_indicators(self._group, len(self._per_group)).T @ weighted).tocsr()

    @cached_property
    def belief(self) -> LogBelief:
        """The belief whose actions lead by what they do within groups. The logged values stay."""
        pooled, seen = self.logged.belief, self.evidence.transitions
        shown = seen.mean_reward + typical_errors(self.logged, self.start).expected
        change = lead_over_logged(pooled, self._by_pair(self._fit[0]) - shown) * pooled.space.live
        return pooled.with_transitions(replace(seen, reward=seen.reward + seen.of_pair(change)))

    def gain(self, policy: PluginPolicy, start: Start) -> tuple[Estimate, float]:
        """The policy's gain within groups, and the share of its changes that they cannot judge."""
        policy, usual = (each.under(self.belief) for each in (policy, self.logged))
        seen = self.belief.evidence.transitions
        moved, pull, modelled = np.zeros(seen.shape), np.zeros(len(seen.pair)), 0.0
        for (stage, time), logged in zip(policy.time_spent(start.mean), usual.stages, strict=True):
            shifted = time[:, None] * (stage.policy - logged.policy)
            moved += shifted
            pull += seen.of_pair(shifted) * logged.errors.pull
            modelled += np.sum(shifted * logged.q)
        answer = self._solve(np.pad(moved.ravel(), (0, len(self._ridge) - moved.size)))
        response, (coefficients, residual) = self._by_pair(answer), self._fit
        # The actions' leads, and their errors, give way to those of this fit.
        estimate = Estimate.of(policy, start) - Estimate.of(usual, start)
        pooled = Influence(pull, moved * reciprocal(seen.visits), moved)
        fitted = self._centred(self._design @ answer) * residual
        doubt = np.sqrt(typical_errors(self.logged, self.start).pooled_variance)
        estimate = replace(
            estimate,
            value=estimate.value - modelled + np.sum(moved * self._by_pair(coefficients)),
            rows=estimate.rows - pooled.by_row(self.evidence) + fitted,
            unseen=estimate.unseen + (response - pooled.rewards) * doubt,
        )
        return estimate, ACTION_RIDGE * float(np.sum(moved * response) / (np.sum(moved**2) or 1))

    @cached_property
    def _fit(self) -> tuple[Floats, Floats]:
        """The coefficients and the residual of each row, for the return r + βV(s').

        V comes from rewards without the groups' levels, or a state that merely marks the rich
        customers would seem worth reaching.
        """
        pooled, seen = self.logged.belief, self.evidence.transitions
        rewards = self.evidence.log.reward
        coefficients, _ = self._regressed(rewards)
        states = coefficients[seen.visits.size :][: len(seen.visits)]
        levelled = self._by_pair(coefficients) + states[:, None]
        levelled += np.average(seen.mean_reward - levelled, weights=seen.visits)
        change = seen.of_pair((levelled - seen.mean_reward) * pooled.space.live)
        neutral = pooled.with_transitions(replace(seen, reward=seen.reward + change))
        errors = typical_errors(self.logged.under(neutral), self.start)
        onward = errors.surprise + seen.of_pair(errors.expected - errors.values[:, None])
        return self._regressed(rewards + self.evidence.rows.spread(onward))

    def _regressed(self, returns: Floats) -> tuple[Floats, Floats]:
        returns = self._centred(returns)
        coefficients = self._solve(self._design.T @ (self._weight * returns))
        residual = returns - self._centred(self._design @ coefficients)
        return coefficients, residual * (self._weight > 0)

    def _solve(self, right_side: Floats) -> Floats:
        def times(x: Floats) -> Floats:
            within = self._shared.T @ (self._per_group * (self._shared @ x))
            return np.asarray(self._products @ x - within + self._ridge * x)

        scaling = sparse.diags_array(1 / (self._products.diagonal() + self._ridge))
        normal = LinearOperator(scaling.shape, times, dtype=float)
        return np.asarray(
            cg(normal, right_side, rtol=RESIDUAL, maxiter=MAX_ITERATIONS, M=scaling)[0]
        )

    def _centred(self, by_row: Floats) -> Floats:
        means = np.bincount(self._group, self._weight * by_row) * self._per_group
        return np.asarray(by_row - means[self._group])

    def _by_pair(self, coefficients: Floats) -> Floats:
        visits = self.evidence.visits
        return coefficients[: visits.size].reshape(visits.shape)


def typical_errors(policy: PluginPolicy, start: Floats) -> PairErrors:
    """The errors at the values after a step, which with a horizon are averaged over the steps."""
    if len(policy.stages) == 1:
        return policy.stages[0].errors
    values, mass = np.zeros(len(start)), 0.0
    for stage, time in policy.time_spent(start):
        values, mass = values + time.sum() * stage.errors.values, mass + time.sum()
    return PairErrors(policy.belief, values / (mass or 1), policy.objective.discount)


def _indicators(group: Integers, groups: int) -> sparse.csr_array:
    rows = len(group)
    return sparse.csr_array((np.ones(rows), group, np.arange(rows + 1)), shape=(rows, groups))
