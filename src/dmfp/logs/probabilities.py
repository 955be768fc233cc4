"""The probability of each logged transition, with an interval."""

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from dmfp.logs.belief import LogBelief

INTERVAL = (0.05, 0.95)


def transition_probabilities(belief: LogBelief) -> pd.DataFrame:
    """A row for each state, action, next state and `done` that the model rests on, in that order.

    The interval is Jeffreys', which adds half a row for and half against. Without those, a
    transition that was seen 3 times in 3 would be certain.
    """
    log, space = belief.evidence.log, belief.space
    labels, actions = len(log.states) + 1, len(log.actions)  # one more, for a row that names none
    key = (log.state.astype(np.int64) * actions + log.action) * labels + log.next_state % labels
    group, keys = pd.factorize(2 * key + (0 if log.done is None else log.done), sort=True)
    count = np.bincount(group, log.count)
    paid = np.bincount(group, log.reward if log.count is None else log.reward * log.count)
    rows = np.array(np.unravel_index(keys, (labels, actions, labels, 2)))

    # The belief has no place for a state where the recording was only ever cut off.
    place = np.append(pd.Index(space.states).get_indexer(pd.Index(log.states)), -1)
    state, action, following, done = rows
    kept = (place[state] >= 0) & space.live[place[state], action] & (count > 0)
    kept &= (done == 1) | (place[following] >= 0)
    (state, action, following, done), count, paid = rows[:, kept], count[kept], paid[kept]

    pair = state * actions + action
    visits, prior = np.bincount(pair, count)[pair], belief.prior[place[state], action]
    weight, total = count + prior * (1 - done), visits + prior * len(space.states)
    # Few of the counts differ, and the inverse is slow.
    case, cases = pd.factorize(weight + 1j * (total - weight))
    low, high = betaincinv(cases.real + 0.5, cases.imag + 0.5, np.c_[list(INTERVAL)])[:, case]
    return pd.DataFrame(
        {
            "state": log.states[state],
            "action": log.actions[action],
            "next_state": np.append(log.states.astype(object), "")[following],
            "done": done,
            "count": count,
            "visits": visits,
            "probability": weight / total,
            "q05": np.minimum(low, weight / total),
            "q95": np.maximum(high, weight / total),
            "reward": paid / count,
        }
    )
