"""Which values are asked for."""

from dataclasses import dataclass

from dmfp.arrays import Floats
from dmfp.models.space import Space
from dmfp.solvers.reducers import Fixed, Greedy, Reducer, Soft


@dataclass(frozen=True, eq=False)
class Objective:
    discount: float
    horizon: int | None = None  # steps to go; None for the fixed point
    policy: Floats | None = None  # [state, action]; None for optimal values
    temperature: float = 0.0
    policy_counts: Floats | None = None  # set where the policy is an estimate from these counts

    @property
    def steps(self) -> range:
        """The iterations from 1 to the horizon."""
        return range(1, (self.horizon or 0) + 1)

    def reducer(self, space: Space) -> Reducer:
        if self.policy is not None:
            return Fixed(space, self.policy, self.temperature)
        return Soft(space, self.temperature) if self.temperature else Greedy(space)
