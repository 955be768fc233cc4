"""The value of the logged policy from the returns that its episodes earned, with no model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from dmfp.arrays import Floats, Integers
from dmfp.logs.uncertainty.influence import Estimate, Influence, Start
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal

MIN_EPISODES = 10  # fewer say too little about their own spread


@dataclass(frozen=True, eq=False)
class ObservedReturns:
    """Each episode's return, completed by the model where its recording stops.

    That is V(s₀) + Σ βᵗ (r + βV(s') - V(s)), in which all but the last V cancel.
    """

    logged: PluginPolicy
    step: Integers  # [row]
    episode: Integers  # [row], numbered as the evidence's `first_rows`

    @classmethod
    def of(cls, logged: PluginPolicy) -> "ObservedReturns | None":
        """None unless the log has enough episodes, each in the order of time."""
        evidence = logged.belief.evidence
        step, episode = evidence.rows.episodes.step, evidence.log.episode
        if step is None or episode is None or len(evidence.rows.first) < MIN_EPISODES:
            return None
        number = np.full(episode.max() + 1, -1)
        number[episode[evidence.rows.first]] = np.arange(len(evidence.rows.first))
        return cls(logged, step, number[episode]) if logged.stages else None

    @cached_property
    def _counted(self) -> Integers:
        """The rows that come before the horizon."""
        inside = self.step < (self.logged.objective.horizon or np.inf)
        modelled = self.logged.belief.evidence.rows.transition >= 0
        return np.flatnonzero(inside & modelled & (self.episode >= 0))

    @cached_property
    def _surprises(self) -> Floats:
        """βᵗ (r + βV(s') - V(s)) for the counted rows."""
        evidence, rows = self.logged.belief.evidence, self._counted
        seen, step = evidence.transitions, self.step[rows]
        stage_of = self.logged.stage_of(step)
        by_stage = [
            stage.errors.residual + seen.of_pair(self.logged.advantage(stage))
            for stage in self.logged.stages[: stage_of.max() + 1]
        ]
        surprise = np.array(by_stage)[stage_of, evidence.rows.transition[rows]]
        return (
            surprise + evidence.rows.reward_deviation[rows]
        ) * self.logged.objective.discount**step

    @cached_property
    def surplus(self) -> Floats:
        """Each episode's return, less the model's value of its first state."""
        return np.bincount(self.episode[self._counted], self._surprises, len(self.first_state))

    @cached_property
    def first_state(self) -> Integers:
        evidence = self.logged.belief.evidence
        return evidence.rows.state[evidence.rows.first]

    def surplus_by_state(self) -> Floats:
        """The mean surplus [state] of the episodes that begin there, shrunk to that of all."""
        states, mean = len(self.logged.values), self.surplus.mean()
        begun = np.bincount(self.first_state, minlength=states)
        lead = np.bincount(self.first_state, self.surplus - mean, states) / (begun + MIN_EPISODES)
        return np.asarray((mean + lead - np.average(lead, weights=begun)) * (begun > 0))

    def weights(self, start: Start) -> Floats:
        """Of each episode, so that those from a state stand for its share of the `start`."""
        begun = np.bincount(self.first_state, minlength=len(start.weights))
        return np.asarray((start.mean * reciprocal(begun))[self.first_state])

    def estimate(self, start: Start) -> Estimate | None:
        """None if too few episodes begin in the `start` states."""
        evidence, weight = self.logged.belief.evidence, self.weights(start)
        if weight.sum() ** 2 <= (MIN_EPISODES - 1) * (weight @ weight):
            return None
        surplus = weight @ self.surplus
        value = self.logged.values @ start.mean + surplus
        completion = Influence.of(self.logged, self._unobserved(start, weight))
        rows, first = completion.by_row(evidence), evidence.rows.first
        own = self.surplus + start.estimated * self.logged.values[self.first_state]
        rows[first] += weight * (own - np.average(own, weights=weight))
        unseen = Influence.of(self.logged, start.mean).unseen
        return Estimate(float(value), rows, np.zeros(len(start.weights)), unseen)

    def chance_sd(self, start: Start, model: Estimate) -> float:
        """The sd, in a Markov log, of the observed estimate less the `model`'s."""
        evidence, weight = self.logged.belief.evidence, self.weights(start)
        rows = Influence.of(self.logged, self._unobserved(start, weight)).by_row(evidence)
        rows[self._counted] += weight[self.episode[self._counted]] * self._surprises
        return float(np.sqrt(np.sum((rows - model.rows) ** 2) + np.sum(model.unseen**2)))

    def _unobserved(self, start: Start, weight: Floats) -> sparse.csr_array:
        """The discounted mass [step, state] that only the model values.

        That is where each recording stops, and the start states in which no episode began.
        """
        evidence, states = self.logged.belief.evidence, len(start.weights)
        rows, previous = self._counted, evidence.rows.episodes.previous
        assert previous is not None
        last = np.ones(len(previous) + 1, bool)
        last[previous[rows]] = False
        rows = rows[last[rows]]
        target = evidence.transitions.target[evidence.rows.transition[rows]]
        rows, target = rows[target < states], target[target < states]
        target = np.where(target < 0, evidence.rows.state[rows], target)
        step = self.step[rows] + 1
        mass = weight[self.episode[rows]] * self.logged.objective.discount**step
        unbegun = start.mean * (np.bincount(self.first_state, minlength=states) == 0)
        places = np.append(step, np.zeros(states, int)), np.append(target, np.arange(states))
        return sparse.csr_array((np.append(mass, unbegun), places))
