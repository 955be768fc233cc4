"""A value from the start states, with the influence of each row of the log on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats
from dmfp.logs.belief import lead_over_logged
from dmfp.logs.evidence import Evidence
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal


@dataclass(frozen=True, eq=False)
class Start:
    weights: Floats  # [state]
    estimated: bool = False  # then the weights are counts, and the distribution has an error too

    @property
    def mean(self) -> Floats:
        return np.asarray(self.weights / self.weights.sum())


@dataclass(frozen=True, eq=False)
class Influence:
    """How the plug-in value of a policy answers to the rows, to first order."""

    transitions: Floats  # of one more row of each transition, which pays its mean reward
    rewards: Floats  # [state, action]: of one more unit of reward in one row
    unseen: Floats  # [state, action]: the sd that the value gets from what no row shows

    @classmethod
    def of(cls, policy: PluginPolicy, arrivals: Floats | sparse.csr_array) -> "Influence":
        seen = policy.belief.evidence.transitions
        per_row = reciprocal(seen.visits.sum(axis=-1))
        transitions = np.zeros(len(seen.pair))
        taken, unseen = np.zeros((2, *seen.shape))
        for stage, time in policy.time_spent(arrivals):
            occupancy, advantage = time[:, None] * stage.policy, policy.advantage(stage)
            advantage = lead_over_logged(policy.belief, advantage)
            transitions += seen.of_pair(occupancy) * stage.errors.pull
            transitions += seen.of_pair(
                (time * policy.as_logged(stage.policy) * per_row)[:, None] * advantage
            )
            taken += occupancy
            unseen += occupancy * stage.errors.unseen_sd
        rowless = seen.count * transitions**2
        rowless[: len(policy.belief.evidence.rows.logged.pair)] = 0
        unseen = np.sqrt(unseen**2 + seen.total(rowless))
        return cls(transitions, taken * reciprocal(seen.visits), unseen)

    def by_row(self, evidence: Evidence) -> Floats:
        slope = evidence.transitions.of_pair(self.rewards)
        return (
            evidence.rows.spread(self.transitions)
            + evidence.rows.spread(slope) * evidence.rows.reward_deviation
        )


@dataclass(frozen=True, eq=False)
class Estimate:
    """A number, and the independent terms whose sum is its error."""

    value: float
    rows: Floats  # [row]
    starts: Floats  # [state]: for each episode that starts there
    unseen: Floats  # [state, action]
    own: float = 0.0  # an error that no other estimate shares

    @classmethod
    def of(cls, policy: PluginPolicy, start: Start) -> Self:
        influence, value = Influence.of(policy, start.mean), float(policy.values @ start.mean)
        starts = (policy.values - value) / start.weights.sum() * start.estimated
        return cls(value, influence.by_row(policy.belief.evidence), starts, influence.unseen)

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.add, vars(self).values(), vars(other).values()))

    def __sub__(self, other: Self) -> Self:
        return type(self)(*map(np.subtract, vars(self).values(), vars(other).values()))
