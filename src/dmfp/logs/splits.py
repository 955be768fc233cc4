"""Random splits of a log's rows, which do not depend on the order of those rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.logs.evidence import Evidence
from dmfp.logs.transitions import LoggedTransitions

FOLDS = 3
KEPT = 1 - 1 / FOLDS
# A transition that is held out whole keeps this much of a row, so that every path stays open.
TRACE = 0.01


@dataclass(frozen=True, eq=False)
class Split:
    """The rows that choose, and the rows held out, scaled up to the size of the whole log."""

    choosing: LoggedTransitions
    held_rows: Floats  # [transition]
    held_reward: Floats  # [state, action]: their rewards' sum, less their transitions' means


@dataclass(frozen=True, eq=False)
class Deck:
    """The distinct rows, sorted by transition and reward, and how often each was logged."""

    seen: LoggedTransitions
    transition: Integers
    deviation: Floats  # the reward, less the mean of its transition
    count: Floats

    @classmethod
    def of(cls, evidence: Evidence) -> "Deck":
        seen, rows = evidence.transitions, evidence.rows
        steady, varied = np.flatnonzero(seen.scatter == 0), rows.spread(seen.scatter) > 0
        transition, deviation = rows.transition[varied], rows.reward_deviation[varied]
        order = np.argsort(deviation)
        order = order[np.argsort(transition[order], kind="stable")]
        transition, deviation = transition[order], deviation[order]
        new = (np.diff(transition, prepend=-1) != 0) | (np.diff(deviation, prepend=np.inf) != 0)
        count = np.bincount(np.cumsum(new) - 1, rows.weight[varied][order])
        return cls(
            seen,
            np.append(steady, transition[new]),
            np.append(np.zeros(len(steady)), deviation[new]),
            np.append(seen.count[steady], count),
        )

    def partition(self, rng: np.random.Generator) -> Iterator[Split]:
        """Deal each row to one of the folds, and hold out each fold in turn."""
        seen, (whole, fraction) = self.seen, np.divmod(self.count, 1)
        for dealt in rng.multinomial(whole.astype(np.int64), [1 / FOLDS] * FOLDS).T:
            held = dealt + fraction / FOLDS
            paid = held * self.deviation
            rows, reward, squares = (
                np.bincount(self.transition, each) for each in (held, paid, paid * self.deviation)
            )
            count = np.maximum(seen.count - rows, TRACE * np.minimum(seen.count, 1))
            scatter = np.maximum(seen.scatter - squares - reward**2 / count, 0)
            choosing = replace(
                seen, count=count, reward=seen.reward - reward / count, scatter=scatter
            )
            yield Split(choosing, FOLDS * rows, FOLDS * seen.total(reward))
