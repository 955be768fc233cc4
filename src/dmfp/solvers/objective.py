"""Which values are asked for."""

from dataclasses import dataclass

from dmfp.arrays import Floats
from dmfp.models.space import Space
from dmfp.solvers.reducers import Fixed, Greedy, Reducer, Soft
from dmfp.solvers.schedule import Schedule, Scheduled


@dataclass(frozen=True, eq=False)
class Objective:
    """The values that are asked for: how rewards are summed, and which policy earns them."""

    discount: float
    horizon: int | None = None  # steps to go; None for the fixed point
    policy: Floats | None = None  # [state, action]; None for optimal values
    temperature: float = 0.0
    policy_counts: Floats | None = None  # set where the policy is an estimate from these counts
    schedule: Schedule | None = None  # set where the policy changes; `policy` is then step 0's
    terminal_value: Floats | None = None  # [state]: paid at the horizon

    @property
    def steps(self) -> range:
        """The iterations from 1 to the horizon."""
        return range(1, (self.horizon or 0) + 1)

    @property
    def episodic(self) -> bool:
        """True at a discount of 1 with no horizon, where only a policy that ends has a value."""
        return self.discount == 1 and self.horizon is None

    def policy_at(self, step: int) -> Floats | None:
        """The given policy's probabilities [state, action] at that step, counted from 0."""
        return self.policy if self.schedule is None else self.schedule.rule(step)

    def reducer(self, space: Space) -> Reducer:
        """How Q becomes V: by the given policy, or else by the hard or soft maximum."""
        if self.policy is not None and self.schedule is not None:
            return Scheduled(space, self.policy, self.temperature, schedule=self.schedule)
        if self.policy is not None:
            return Fixed(space, self.policy, self.temperature)
        return Soft(space, self.temperature) if self.temperature else Greedy(space)
