"""Exact posterior moments of products of sums over the Dirichlet rows of one state."""

from dataclasses import dataclass, field
from itertools import combinations
from math import prod

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief, dirichlet_cumulant
from dmfp.models.outcomes import Outcomes
from dmfp.models.transitions import reciprocal


@dataclass(frozen=True, eq=False)
class RowSum:
    """Σ P y over a pair's outcomes, or the average of that over a state's actions."""

    y: Floats  # [outcome]
    is_reward: bool = False  # adds the pair's mean reward ρ
    by_policy: bool = False  # averaged over the actions, by the policy
    constant: Floats | float = 0.0  # [state, 1], added at the end


Product = tuple[RowSum, ...]


@dataclass(frozen=True, eq=False)
class RowMoments:
    """The moments of products of up to four sums, of which at most two are rewards.

    Results are [state, action], or [state, 1] where every sum is averaged by the policy.
    """

    belief: Belief
    outcomes: Outcomes  # the belief's, with those of its prior listed too
    policy: Floats  # [state, action]
    _known: dict[Product, Floats] = field(default_factory=dict)

    def mean(self, factors: Product) -> Floats | float:
        """E Π factors: a product of cumulants for each way to split them into groups."""
        if not factors:
            return 1.0
        first, *rest = factors
        total: Floats | float = 0.0
        for size in range(len(factors)):
            for chosen in combinations(range(len(rest)), size):
                group = (first, *(rest[place] for place in chosen))
                others = tuple(each for place, each in enumerate(rest) if place not in chosen)
                total = total + self.cumulant(group) * self.mean(others)
        return total

    def covariance(self, left: list[Product], right: list[Product]) -> Floats:
        """The covariance of two sums of products."""
        return np.asarray(
            sum(self.mean(a + b) - self.mean(a) * self.mean(b) for a in left for b in right)
        )

    def cumulant(self, sums: Product) -> Floats:
        """Their joint cumulant. Rows are independent, so each action adds its own."""
        if sums not in self._known:
            averaged = sum(each.by_policy for each in sums)
            cumulant = self.policy**averaged * self._of_one_row(sums)
            if averaged == len(sums):
                cumulant = cumulant.sum(axis=-1, keepdims=True)
            self._known[sums] = cumulant + (sums[0].constant if len(sums) == 1 else 0.0)
        return self._known[sums]

    def _of_one_row(self, sums: Product) -> Floats:
        belief, total = self.belief, self.belief.concentration
        if len(sums) == 1:
            return self._average(sums[0].y) + sums[0].is_reward * belief.reward_mean
        centred = [each.y - self.outcomes.of_pair(self._average(each.y)) for each in sums]
        moment = self._average(*centred)
        if len(sums) < 4:
            two_rewards = len(sums) == 2 and all(each.is_reward for each in sums)
            return dirichlet_cumulant(moment, total, len(sums)) + two_rewards * belief.reward_sd**2
        a, b, c, d = centred
        splits = (((a, b), (c, d)), ((a, c), (b, d)), ((a, d), (b, c)))
        paired = sum(self._average(*one) * self._average(*other) for one, other in splits)
        fourth = 6 * moment - (4 * total + 6) / (total + 1) * paired
        return np.asarray(fourth / ((total + 1) * (total + 2) * (total + 3)))

    def _average(self, *factors: Floats) -> Floats:
        """The mean [state, action] of their product under P̄."""
        weighted = prod(factors, start=self.outcomes.weight)
        return self.outcomes.total(weighted) * reciprocal(self.belief.concentration)
