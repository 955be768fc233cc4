"""Tests of whether the Bellman residual δ = r + βV(s') - Q(s, a) depends on a grouping of the rows.

In a Markov log, nothing that is known before a step predicts its δ.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from dmfp.arrays import Floats, Integers
from dmfp.logs.uncertainty.pair_errors import PairErrors
from dmfp.models.transitions import reciprocal

MIN_GROUP_ROWS = 10


@dataclass(frozen=True)
class Dependence:
    p_value: float
    size: float


@dataclass(frozen=True, eq=False)
class Residuals:
    """Arrays [row]."""

    residual: Floats  # in units of its sd over the whole log
    variance: Floats  # that of the row's pair
    weight: Floats
    sd: float  # in the unit of the rewards

    @classmethod
    def of(cls, errors: PairErrors) -> "Residuals":
        evidence = errors.belief.evidence
        seen = evidence.transitions
        weight = evidence.episodes.weight * (evidence.transition_of_row >= 0)
        scatter = seen.total(seen.count * errors.residual**2 + seen.scatter)
        sd = float(np.sqrt(scatter.sum() / seen.count.sum()))
        rounding = 1e-9 * max(np.abs(errors.values).max(), np.abs(seen.reward).max())
        unit = 1 / sd if sd > rounding else 0.0
        residual = (evidence.by_row(errors.residual) + evidence.reward_deviation) * unit
        variance = evidence.by_row(seen.of_pair(scatter * reciprocal(seen.visits))) * unit**2
        return cls(residual, variance, weight, sd)

    def between(self, episode: Integers) -> Dependence:
        """The size is Σ (an episode's sum of δ)² / Σ δ², which is near 1 in a Markov log.

        An analysis of variance would reject Markov logs, in which an episode's length depends on δ.
        The ratio is taken as χ² with the variance that it has when each δ takes a random sign.
        """
        squares = self.weight * self.residual**2
        total = squares.sum()
        pairs = np.sum(np.bincount(episode, squares) ** 2) - squares @ self.residual**2
        if not pairs > 1e-9 * total**2 / len(squares):
            return Dependence(1.0, 1.0)
        ratio = np.sum(np.bincount(episode, self.weight * self.residual) ** 2) / total
        freedom = total**2 / pairs
        return Dependence(float(chdtrc(freedom, ratio * freedom)), float(ratio))

    def explained_by(self, group: Integers, episode: Integers | None = None) -> Dependence:
        """The size is the share of δ's variance that the groups' means explain beyond chance.

        Rows of one `episode` may lean the same way, and then count as one.
        """
        rows = np.bincount(group, self.weight)
        sums = np.bincount(group, self.weight * self.residual)
        # A group that happens to miss a rare outcome would look too steady by its own rows.
        chance = np.maximum(
            np.bincount(group, self.weight * self.variance),
            np.bincount(group, self.weight * self.residual**2),
        )
        if episode is not None:
            cell, keys = pd.factorize(episode.astype(np.int64) * len(rows) + group)
            by_cell = np.bincount(cell, self.weight * self.residual)
            chance = np.maximum(chance, np.bincount(keys % len(rows), by_cell**2, len(rows)))
        judged = (rows >= MIN_GROUP_ROWS) & (chance > 0)
        if judged.sum() < 2:
            return Dependence(1.0, 0.0)
        rows, sums, chance = rows[judged], sums[judged], chance[judged]
        size = max(np.sum((sums**2 - chance) / rows) / self.weight.sum(), 0.0)
        return Dependence(float(chdtrc(len(rows), np.sum(sums**2 / chance))), float(size))
