"""How much of a recommendation's gain is the luck of the rows that chose it.

The log is split many times. Each time two thirds choose a policy, which then looks better on those
rows than on the third that was held out. That gap measures the optimism.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.belief import LogBelief
from dmfp.logs.transitions import LoggedTransitions
from dmfp.logs.uncertainty.influence import Influence
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal

FOLDS = 3
KEPT = 1 - 1 / FOLDS
SPLIT_VARIANCE = 1 / KEPT - 1  # of a part about the whole, over that of the whole about the truth
# Partitions are added until the optimism is known to this share of the gain's sd.
PRECISION = 0.12
MIN_PARTITIONS, MAX_PARTITIONS = 4, 24
# A transition that is held out whole keeps this much of a row, so that every path stays open.
TRACE = 0.1


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that choose, and how they differ from the whole log once scaled to its size."""

    transitions: LoggedTransitions
    extra_rows: Floats  # [transition]
    extra_reward: Floats  # [state, action], summed over the rows


def optimism(
    chosen: PluginPolicy,
    choose: Callable[[LogBelief], PluginPolicy],
    start: Floats,
    sd: float,
    rng: np.random.Generator,
) -> float:
    """By how much the plug-in gain of `chosen`, whose error is `sd`, is too high.

    `choose` gives the policy, in the whole log's model, that a belief would have chosen. The result
    is the covariance of that choice with the noise (Efron's covariance penalty).
    """
    belief, whole = chosen.belief, Influence.of(chosen, start)

    def gap(part: Part) -> float:
        own = Influence.of(choose(belief.with_transitions(part.transitions)), start)
        moves = (own.transitions - whole.transitions) @ part.extra_rows
        return float(moves + np.sum((own.rewards - whole.rewards) * part.extra_reward))

    gaps: list[float] = []
    while len(gaps) < MAX_PARTITIONS:
        parts = partition(belief.evidence.transitions, rng)
        gaps.append(float(np.mean([gap(part) for part in parts])) / SPLIT_VARIANCE)
        if (
            len(gaps) >= MIN_PARTITIONS
            and np.var(gaps, ddof=1) <= len(gaps) * (PRECISION * sd) ** 2
        ):
            break
    return max(float(np.mean(gaps)), 0.0)


def partition(seen: LoggedTransitions, rng: np.random.Generator) -> Iterator[Part]:
    """Deal the rows into folds, and leave out each fold in turn.

    Only counts are dealt, so the order of the rows cannot matter. A fold's rewards vary about the
    transition's mean as a sample of its rows would.
    """
    whole, fraction = np.divmod(seen.count, 1)
    folds = rng.multinomial(whole.astype(np.int64), [1 / FOLDS] * FOLDS).T + fraction / FOLDS
    spread = np.sqrt(seen.scatter * reciprocal(np.maximum(seen.count - 1, 0)))
    paid = spread * np.sqrt(folds) * rng.standard_normal(folds.shape)
    paid -= folds / seen.count * paid.sum(axis=0)
    for held_out, held_paid in zip(folds, paid, strict=True):
        count = np.maximum(seen.count - held_out, TRACE * np.minimum(seen.count, 1))
        reward = seen.reward - held_paid / count
        scatter = spread**2 * np.maximum(count - 1, 0)
        yield Part(
            replace(seen, count=count, reward=reward, scatter=scatter),
            count / KEPT - seen.count,
            -seen.total(held_paid) / KEPT,
        )
