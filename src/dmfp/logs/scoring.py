"""How much of a recommendation's gain is real, and how much the luck of the rows that chose it.

The log is split many times. Each time two thirds choose a policy, and the third that was held out
confirms a share of the gain that they expected.
"""

from collections.abc import Callable

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.belief import LogBelief
from dmfp.logs.splits import KEPT, Deck, Split
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.transitions import reciprocal

# Partitions are added until the score is known to a share of the gain's sd: the fewest, and that
# share. A small log's partitions are cheap, and vary too much for a few to show their spread.
SMALL_LOG, LARGE_LOG = (8, 0.1), (4, 0.2)
LARGE_FROM = 20_000  # distinct transitions
MAX_PARTITIONS = 40


def real_share(
    logged: PluginPolicy,
    choose: Callable[[LogBelief], PluginPolicy],
    start: Floats,
    sd: Callable[[float], float],
    rng: np.random.Generator,
) -> float:
    """The share of the plug-in gain that a policy chosen on the whole log really earns.

    `choose` gives the policy, in the whole log's model, that a belief would choose. `sd` gives the
    sd of the score at a share, in units of the plug-in gain.
    """
    belief, totals = logged.belief, np.zeros((0, 2))
    deck = Deck.of(belief.evidence)
    fewest, precision = SMALL_LOG if len(belief.counts) < LARGE_FROM else LARGE_LOG
    while len(totals) < MAX_PARTITIONS:
        splits = deck.partition(rng)
        gains = [
            _gains(logged, choose(belief.with_transitions(each.choosing)), each, start)
            for each in splits
        ]
        totals = np.vstack([totals, np.sum(gains, axis=0)])
        expected, confirmed = totals.T
        ratio = confirmed.sum() / expected.sum() if expected.sum() > 0 else 0.0
        share = _of_whole(ratio)
        if np.count_nonzero(expected) >= fewest:
            se = (
                np.std(confirmed - ratio * expected, ddof=1) * np.sqrt(len(totals)) / expected.sum()
            )
            if abs(_of_whole(ratio + se) - _of_whole(ratio - se)) / 2 <= precision * sd(share):
                break
    return share


def _of_whole(share: float) -> float:
    """The odds of signal to noise grow in proportion to the rows that choose."""
    share = float(np.clip(share, 0, 1))
    return share / (share + KEPT * (1 - share))


def _gains(
    logged: PluginPolicy, policy: PluginPolicy, split: Split, start: Floats
) -> tuple[float, float]:
    """The policy's gain by the rows that chose it, and by those held out.

    A gain is the sum of the logged policy's advantages over the new policy's steps, and each side
    measures those with its own rows. So a pair that no held-out row confirms adds nothing.
    """
    seen, shift = logged.belief.evidence.transitions, 0.0
    rest = np.reshape(policy.logged_share, (-1, 1))
    for (stage, time), usual in zip(policy.time_spent(start), logged.stages, strict=True):
        advantage = usual.errors.residual + seen.of_pair(logged.advantage(usual))
        surplus = seen.total((split.held_rows - seen.count) * advantage) + split.held_reward
        per_row = (stage.policy - rest * usual.policy) * reciprocal(seen.visits)
        per_row += rest * reciprocal(seen.visits.sum(axis=-1, keepdims=True))
        shift += time @ np.vecdot(per_row, surplus)
    gain = float((policy.values - logged.values) @ start)
    return gain - shift * (1 - KEPT) / KEPT, gain + shift
