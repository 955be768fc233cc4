"""The error of each pair's mean one-step return r + βV(s'), and the values that are possible."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.belief import LogBelief, lead_over_logged
from dmfp.models.transitions import reciprocal
from dmfp.solvers.objective import Objective


@dataclass(frozen=True, eq=False)
class PairErrors:
    """For a pair of n rows the variance is (SS + τ²) / n²: its own rows, and one unseen row.

    SS sums the squared deviations of the returns, and τ² is their variance over the whole log.
    """

    belief: LogBelief
    values: Floats  # V [state] after the step
    discount: float

    @cached_property
    def expected(self) -> Floats:
        """The mean of βV(s'), as [state, action]."""
        return self.belief.mean_mdp.transitions.expect(self.discount * self.values[None])[0]

    @cached_property
    def surprise(self) -> Floats:
        """βV(s') less its mean, for each transition; 0 where the recording was cut off."""
        seen = self.belief.evidence.transitions
        onward = self.discount * np.append(self.values, 0.0)[seen.target]
        return (onward - seen.of_pair(self.expected)) * seen.followed

    @cached_property
    def residual(self) -> Floats:
        """The mean Bellman residual r + βV(s') - Q(s, a) of each transition."""
        seen = self.belief.evidence.transitions
        return seen.reward - seen.of_pair(seen.mean_reward) + self.surprise

    @cached_property
    def pull(self) -> Floats:
        """How far one row of each transition moves its pair's mean return."""
        seen = self.belief.evidence.transitions
        paid = (seen.reward - seen.of_pair(seen.mean_reward)) / seen.of_pair(seen.visits)
        return paid + self.surprise / seen.of_pair(self.belief.concentration)

    @cached_property
    def pooled_variance(self) -> float:
        """τ². Where few pairs were tried twice, the spread of all rewards stands in for it."""
        seen, live = self.belief.evidence.transitions, self.belief.space.live
        rows, per_row = seen.visits[live], seen.of_pair(live * reciprocal(seen.visits))
        scatter = seen.total(seen.count * self.residual**2 + seen.scatter)[live]
        mean = np.average(seen.reward, weights=per_row * seen.count)
        spread = per_row @ (seen.count * (seen.reward - mean) ** 2 + seen.scatter) / len(rows)
        spread = spread if spread > 1e-24 * mean**2 else mean**2
        repeated = np.sum(np.maximum(1 - 1 / rows, 0))  # about the pairs that were tried again
        return float(np.sum(scatter / rows) / (repeated or 1) + spread / (1 + repeated**2))

    @cached_property
    def unseen_sd(self) -> Floats:
        """The part [state, action] that no row shows: the unseen row, and any prior.

        A pair that stands far from the others of its state may be a gamble that has only been lucky
        so far, so its unseen row may lie about that far back.
        """
        belief, anywhere = self.belief, self.discount * self.values
        spread = anywhere.var() + (anywhere.mean() - self.expected) ** 2
        q = belief.reward_mean + self.expected
        lead = lead_over_logged(belief, q)
        scatter = (
            np.maximum(self.pooled_variance, lead**2 / 2) + belief.prior * len(anywhere) * spread
        )
        return np.sqrt(scatter) * reciprocal(belief.concentration) * belief.space.live

    @cached_property
    def variance(self) -> Floats:
        seen = self.belief.evidence.transitions
        rewards = seen.total(seen.scatter) * reciprocal(seen.visits) ** 2
        return seen.total(seen.count * self.pull**2) + rewards + self.unseen_sd**2

    @cached_property
    def beyond_dirichlet(self) -> Floats:
        """The variance [state, action] that is missing from a Dirichlet draw of the outcomes."""
        drawn = self.belief.step_variance(self.values, self.discount)
        return np.maximum(self.variance - drawn, 0)


def value_range(belief: LogBelief, objective: Objective) -> tuple[float, float]:
    """The least and the greatest return that the logged rewards allow. The range includes 0.

    An episode collects rewards that go on, and at most one that ends. The return is monotone in
    its length, so the extremes are the shortest and the longest.
    """
    discount, horizon = objective.discount, objective.horizon
    entropy = objective.temperature * np.log(belief.space.shape[1])
    going_on, ending = belief.evidence.reward_range + np.array([0, entropy])
    steps = np.inf if horizon is None else max(horizon, 1)

    def collected(steps: float) -> Floats:
        weight = steps if discount == 1 else (1 - discount**steps) / (1 - discount)
        return np.asarray(going_on * np.where(going_on == 0, 0, weight))

    longest = collected(steps - 1) + discount ** (steps - 1) * ending
    least, greatest = np.transpose([np.zeros(2), ending, longest, collected(steps)])
    return float(np.nanmin(least)), float(np.nanmax(greatest))
