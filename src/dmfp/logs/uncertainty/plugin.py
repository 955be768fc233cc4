"""One policy in a log's plug-in model: its values at each step, and where it spends its time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, Integers
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.logs.uncertainty.pair_errors import PairErrors
from dmfp.models.transitions import Chain
from dmfp.solvers.bellman import geometric_sum, iterate
from dmfp.solvers.objective import Objective
from dmfp.solvers.occupancy import occupancy
from dmfp.solvers.solver import Solver

# The last steps before a horizon are a stage each. Earlier ones differ little, and share stages
# that grow by an eighth, so a horizon of a million needs about 150.
SINGLE_STEPS = 64
STAGE_GROWTH = 8
SAME_PROBABILITY = 1e-9
SETTLED = 1e-12  # the change in a distribution below which later steps repeat it


@dataclass(frozen=True, eq=False)
class Stage:
    """Consecutive steps that share their values. Without a horizon, one stage lasts for ever."""

    first_step: int
    steps: int | None
    policy: Floats  # [state, action]
    q: Floats
    v: Floats
    errors: PairErrors


@dataclass(frozen=True, eq=False)
class PluginPolicy:
    """`logged_share` [state] of the policy is the log's action frequencies, which are estimates.

    An objective with no policy stands for the policy that is optimal in the plug-in model.
    """

    belief: LogBelief
    objective: Objective
    logged_share: Floats | float = 0.0
    _occupancies: dict[bytes, Floats] = field(init=False, default_factory=dict)

    @classmethod
    def logged(cls, belief: LogBelief, objective: Objective) -> "PluginPolicy":
        asked = (objective.discount, objective.horizon, logged_policy(belief)[0])
        return cls(belief, Objective(*asked, objective.temperature), 1.0)

    def under(self, belief: LogBelief) -> "PluginPolicy":
        """The same policy in that belief's model. Its own belief needs no second solve."""
        return self if belief is self.belief else replace(self, belief=belief)

    @cached_property
    def solver(self) -> Solver:
        return Solver.of(self.belief.mean_mdp, self.objective)

    @property
    def values(self) -> Floats:
        return np.asarray(self.solver.solution.v[0])

    @cached_property
    def stages(self) -> list[Stage]:
        """In the order of time."""
        objective, solver = self.objective, self.solver
        if objective.horizon is None:
            errors = PairErrors(self.belief, self.values, objective.discount)
            return [Stage(0, None, solver.policy, solver.solution.q[0], self.values, errors)]
        stages: list[Stage] = []
        values, to_go = np.zeros(len(self.belief.prior)), 0
        while to_go < objective.horizon:
            steps = 1 if to_go < SINGLE_STEPS else to_go // STAGE_GROWTH
            steps = min(steps, objective.horizon - to_go)
            to_go += steps
            first = objective.horizon - to_go
            rule = None if objective.policy is None else objective.policy_at(first)
            reducer = Objective(1.0, None, rule, objective.temperature).reducer(self.belief.space)
            bellman = replace(solver.bellman, reducer=reducer)
            if steps > 1:
                values = next(iterate(bellman, range(steps - 1, steps), values)).v[0]
            errors = PairErrors(self.belief, values, objective.discount)
            q = bellman.backup(values[None])[0]
            values = reducer.values(q)
            stages.append(Stage(first, steps, reducer.policy(q), q, values, errors))
        return stages[::-1]

    def as_logged(self, rule: Floats) -> Floats:
        """The share [state] of a `rule` [state, action] that is the log's own frequencies."""
        same = np.abs(rule - logged_policy(self.belief)[0]).max(axis=-1) < SAME_PROBABILITY
        return np.maximum(self.logged_share, same)

    def stage_of(self, step: Integers) -> Integers:
        return np.searchsorted([stage.first_step for stage in self.stages], step, "right") - 1

    def advantage(self, stage: Stage) -> Floats:
        """What each action [state, action] adds to the state's value, its entropy included."""
        lead = stage.q - stage.v[:, None]
        if self.objective.temperature:
            lead = lead - self.objective.temperature * np.log(
                np.where(stage.policy, stage.policy, 1)
            )
        return np.asarray(lead * self.belief.space.live)

    def time_spent(self, arrivals: Floats | sparse.csr_array) -> Iterator[tuple[Stage, Floats]]:
        """Each stage with its discounted occupancy [state].

        `arrivals` is the start distribution, or the discounted mass [step, state] that joins later.
        """
        mdp, discount = self.belief.mean_mdp, self.objective.discount
        joining = arrivals if sparse.issparse(arrivals) else np.atleast_2d(arrivals)
        if self.objective.horizon is None:
            (stage,), start = self.stages, joining.sum(axis=0)
            key, size = start.tobytes(), start.sum() or 1.0
            if key not in self._occupancies:
                self._occupancies[key] = size * occupancy(mdp, stage.policy, start / size, discount)
            yield stage, self._occupancies[key]
            return
        mass, last_arrival = np.zeros((1, joining.shape[1])), joining.shape[0] - 1
        for stage in self.stages:
            forward, spent = self.chain(stage).transposed(), np.zeros(mass.shape)
            end = stage.first_step + (stage.steps or 0)
            for step in range(stage.first_step, end):
                if step <= last_arrival:
                    mass = mass + joining[[step]]
                spent += mass
                moved = forward.expect(mass)
                if step >= last_arrival and np.abs(moved - mass).sum() < SETTLED:
                    spent += mass * geometric_sum(discount, end - step - 1)
                    mass = moved * discount ** (end - step)
                    break
                mass = discount * moved
            yield stage, spent[0] * ~mdp.space.terminal

    def chain(self, stage: Stage) -> Chain:
        return self.belief.mean_mdp.transitions.chain(stage.policy[None])
