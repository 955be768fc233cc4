"""Split a log at random, so that one half can judge what the other chose."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.log import Log

# One episode may hold this share of the transitions before the log counts as a single run.
LONGEST_EPISODE = 2 / 3


def halves(log: Log, rng: np.random.Generator) -> tuple[Log, Log, str]:
    """Two logs with the same labels, and whether "episodes" or "rows" were shared out.

    Given its state and action, a transition of a Markov process is independent of the earlier
    ones, so tossing a coin for each is sound too. A `count` gets a toss for each of its rows.
    """
    if log.episode is not None:
        lengths = np.bincount(log.episode, log.count)
        if lengths.max() <= LONGEST_EPISODE * lengths.sum():
            order = rng.permutation(len(lengths))
            middles = np.empty(len(lengths))
            middles[order] = np.cumsum(lengths[order]) - lengths[order] / 2
            first = (middles < lengths.sum() / 2)[log.episode]
            return _rows(log, first, log.count), _rows(log, ~first, log.count), "episodes"
    heads = rng.integers(2, size=len(log.state), dtype=bool)
    if log.count is None:
        return _rows(log, heads, None), _rows(log, ~heads, None), "rows"
    whole, fraction = np.divmod(log.count, 1)
    share = rng.binomial(whole.astype(np.int64), 0.5) + heads * fraction
    rest = log.count - share
    return _rows(log, share > 0, share), _rows(log, rest > 0, rest), "rows"


def _rows(log: Log, chosen: np.ndarray, count: Floats | None) -> Log:
    return replace(
        log,
        state=log.state[chosen],
        action=log.action[chosen],
        reward=log.reward[chosen],
        next_state=log.next_state[chosen],
        done=None if log.done is None else log.done[chosen],
        count=None if count is None else count[chosen],
        episode=None,
    )
