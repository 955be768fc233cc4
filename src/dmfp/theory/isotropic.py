"""The 1/N correction to DMFP in closed form, for a scalar α and Gaussian mean rewards.

Q is then its own mean reward, plus h times the average over states of the best reward, plus the
noise of its Dirichlet row. Here h = β + … + β^(k-1). See docs/finite-size.md.
"""

from dataclasses import dataclass

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import InputError, NeverEndsError
from dmfp.models.belief import Belief, dirichlet_cumulant
from dmfp.solvers.bellman import geometric_sum
from dmfp.solvers.objective import Objective
from dmfp.theory.maxima import Maximum, maximum
from dmfp.theory.moments import ValueMoments
from dmfp.theory.plugin import plugin


def is_isotropic(belief: Belief) -> bool:
    """Whether the closed form applies: every mean row is uniform, and the rewards are Gaussian."""
    return bool(not len(belief.counts) and belief.space.live.all() and belief.reward_law.gaussian)


def later_weight(objective: Objective) -> float:
    """h = β + β² + …, the total weight of the steps after the first."""
    if objective.horizon is None:
        return objective.discount / (1 - objective.discount)
    return geometric_sum(objective.discount, objective.horizon - 1)


@dataclass(frozen=True, eq=False)
class IsotropicTheory:
    """The posterior of the values to order 1/N, for a belief whose mean rows are all uniform.

    `best` describes each state's best reward, or what the policy earns there.
    """

    belief: Belief
    best: Maximum
    shaken: Maximum  # the same, with the rows' noise added to the rewards
    row_variance: Floats  # [state, action]
    discount: float

    @classmethod
    def of(cls, belief: Belief, objective: Objective) -> "IsotropicTheory":
        """The theory of a belief, for optimal values or the objective's policy."""

        def reduced(variance: Floats) -> Maximum:
            policy = objective.policy
            if policy is None:
                return maximum(belief.reward_mean, np.sqrt(variance))
            mean = (policy * belief.reward_mean).sum(axis=-1)
            return Maximum(mean, (policy**2 * variance).sum(axis=-1), policy)

        best = reduced(belief.reward_sd**2)
        spread = best.variance.mean() + best.mean.var()
        row_variance = dirichlet_cumulant(objective.discount**2 * spread, belief.concentration)
        shaken = reduced(belief.reward_sd**2 + row_variance)
        return cls(belief, best, shaken, row_variance, objective.discount)

    @property
    def states(self) -> int:
        return len(self.best.mean)

    def shared_variance(self, weight: float) -> float:
        """h² v̄ / N, the variance that all Q-values share. `weight` is h, the `later_weight`."""
        return float(weight**2 * self.best.variance.mean() / self.states)

    def feedback(self, weight: float) -> Floats:
        """h π σ² / N: the covariance of a pair's own reward with the shared part."""
        return weight * self.best.chances * self.belief.reward_sd**2 / self.states

    def covariance(self, weight: float) -> float:
        """The covariance between two different Q-values, averaged over all of them."""
        return self.shared_variance(weight) + 2 * float(self.feedback(weight).mean())

    def moments(self, objective: Objective) -> ValueMoments:
        """The means and variances of Q and V, at the objective's horizon."""
        weight, first = later_weight(objective), objective.horizon == 1
        last = (
            0.0 if objective.horizon is None or first else self.discount ** (objective.horizon - 1)
        )
        # The last step has no row after it, so its best reward is not shaken.
        level = (weight - last) * self.shaken.mean.mean() + last * self.best.mean.mean()
        own, shared = self.best if first else self.shaken, self.shared_variance(weight)
        q_var = self.belief.reward_sd**2 + shared + 2 * self.feedback(weight)
        return ValueMoments(
            self.belief.reward_mean + level,
            q_var if first else q_var + self.row_variance,
            own.mean + level,
            own.variance + shared + 2 * weight * self.best.variance / self.states,
        )


def isotropic(belief: Belief, objective: Objective) -> ValueMoments:
    """The closed form's moments, for a belief that `is_isotropic`."""
    if objective.horizon is None and objective.discount == 1:
        raise NeverEndsError("an isotropic belief never ends; use a discount below 1, or a horizon")
    if objective.horizon == 0:
        return plugin(belief, objective)
    return _checked_theory(belief, objective).moments(objective)


def isotropic_iterates(
    belief: Belief, objective: Objective, initial: Floats | float = 0.0
) -> ValueMoments:
    """Iterations 1 to the objective's horizon, from Q⁰ = 0."""
    if np.any(initial):
        raise InputError("method 'isotropic' has iterates only from 0; drop initial")
    theory = _checked_theory(belief, objective)
    path = [theory.moments(Objective(objective.discount, step)) for step in objective.steps]
    return ValueMoments(*map(np.stack, zip(*path, strict=True)))


def _checked_theory(belief: Belief, objective: Objective) -> IsotropicTheory:
    if not is_isotropic(belief):
        raise InputError(
            "method 'isotropic' needs the same alpha for every next state, every action "
            "available, and Gaussian rewards; use closure or sampling"
        )
    return IsotropicTheory.of(belief, objective)
