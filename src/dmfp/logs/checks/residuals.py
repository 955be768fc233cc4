"""Tests of whether the residual of an outcome depends on a grouping of the rows.

In a Markov log, nothing that is known before a step predicts its Bellman residual
δ = r + βV(s') - Q(s, a). The same holds for the reward alone, which is often far less noisy.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from dmfp.arrays import Floats, Integers
from dmfp.logs.belief import lead_over_logged
from dmfp.logs.uncertainty.pair_errors import PairErrors
from dmfp.models.transitions import reciprocal

MIN_GROUP_ROWS = 10
ROUNDING = 1e-9


@dataclass(frozen=True)
class Dependence:
    p_value: float
    size: float


@dataclass(frozen=True, eq=False)
class Residuals:
    """Arrays [row], in units of the residuals' `sd` over the whole log."""

    residual: Floats
    variance: Floats  # that of the row's pair
    lead: Floats  # of the row's action over the others in its state, by the pooled rows
    weight: Floats
    sd: float

    @classmethod
    def of(cls, errors: PairErrors) -> "Residuals":
        belief, evidence = errors.belief, errors.belief.evidence
        seen = evidence.transitions
        # A prior moves each pair's mean, which says nothing of the Markov property.
        centred = errors.residual - seen.of_pair(seen.mean(errors.residual, seen.count))
        scatter = seen.total(seen.count * centred**2 + seen.scatter)
        sd = float(np.sqrt(scatter.sum() / seen.count.sum()))
        rounding = ROUNDING * max(np.abs(errors.values).max(), np.abs(seen.reward).max())
        unit = 1 / sd if sd > rounding else 0.0
        q = seen.mean_reward + errors.expected
        lead = lead_over_logged(belief, q)
        return cls(
            (evidence.rows.spread(centred) + evidence.rows.reward_deviation) * unit,
            evidence.rows.spread(seen.of_pair(scatter * reciprocal(seen.visits)) * unit**2),
            evidence.rows.spread(seen.of_pair(lead * (np.abs(lead) > rounding)) * unit),
            evidence.rows.weight,
            sd if unit else 0.0,
        )

    def between(self, episode: Integers) -> Dependence:
        """The size is Σ (an episode's sum of δ)² / Σ δ², which is near 1 in a Markov log.

        An analysis of variance would reject Markov logs, in which an episode's length depends on δ.
        The ratio is taken as χ² with the variance that it has when each δ takes a random sign.
        """
        squares = self.weight * self.residual**2
        total = squares.sum()
        pairs = np.sum(np.bincount(episode, squares) ** 2) - squares @ self.residual**2
        if not pairs > ROUNDING * total**2 / len(squares):
            return Dependence(1.0, 1.0)
        ratio = np.sum(self._sums(episode, self.residual) ** 2) / total
        freedom = total**2 / pairs
        return Dependence(float(chdtrc(freedom, ratio * freedom)), float(ratio))

    def explained_by(self, group: Integers, episode: Integers | None = None) -> Dependence:
        """The size is the share of δ's variance that the groups' means explain beyond chance.

        Rows of one `episode` may lean the same way, and then count as one.
        """
        rows, sums, chance = (
            self._sums(group),
            self._sums(group, self.residual),
            self._chance(group),
        )
        if episode is not None:
            cell, keys = pd.factorize(episode.astype(np.int64) * len(rows) + group)
            by_cell = self._sums(cell, self.residual)
            chance = np.maximum(chance, np.bincount(keys % len(rows), by_cell**2, len(rows)))
        judged = (rows >= MIN_GROUP_ROWS) & (chance > 0)
        if judged.sum() < 2:
            return Dependence(1.0, 0.0)
        rows, sums, chance = rows[judged], sums[judged], chance[judged]
        size = max(np.sum((sums**2 - chance) / rows) / self.weight.sum(), 0.0)
        return Dependence(float(chdtrc(len(rows), np.sum(sums**2 / chance))), float(size))

    def with_habit(self, group: Integers) -> Dependence:
        """Whether the groups that take the leading actions more often do better whatever they take.

        That is what makes a false gain. The size is about the share of the leads that it explains.
        """
        habit = self._sums(group, self.lead)
        variance = habit**2 @ self._chance(group)
        if not variance:
            return Dependence(1.0, 0.0)
        together = habit * self._sums(group, self.residual)
        size = together @ reciprocal(self._sums(group)) / (self.weight @ self.lead**2)
        return Dependence(float(ndtr(-together.sum() / np.sqrt(variance))), float(size))

    def _sums(self, group: Integers, terms: Floats | float = 1.0) -> Floats:
        return np.bincount(group, self.weight * terms)

    def _chance(self, group: Integers) -> Floats:
        """The variance of each group's sum. One that misses a rare outcome only looks steady."""
        return np.maximum(self._sums(group, self.variance), self._sums(group, self.residual**2))
