"""What a log says, in a form that can be compared with another's."""

from collections import Counter
from pathlib import Path

import numpy as np

import dmfp
from dmfp.logs.reading.reader import read_log

CASES = Path(__file__).parent / "cases"


def steps_of(source, **settings):
    """Each transition as "state>next:reward", with ! for the next state of one that ends."""
    log = read_log(source, **settings)
    done = np.zeros(len(log.state), bool) if log.done is None else log.done
    following = np.where(done, "!", log.states[log.next_state].astype(str))
    columns = log.states[log.state], following, log.reward
    return " ".join(f"{state}>{to}:{reward:g}" for state, to, reward in zip(*columns, strict=True))


def tally(log):
    """How often each (state, action, reward, next state or None) occurred."""
    counts = Counter()
    for row in range(len(log.state)):
        ends = log.done is not None and log.done[row]
        following = None if ends else str(log.states[log.next_state[row]])
        key = str(log.states[log.state[row]]), str(log.actions[log.action[row]]), log.reward[row]
        counts[*key, following] += 1 if log.count is None else log.count[row]
    return counts


def logged_value(belief, discount, **asked):
    """The plug-in value of the logged policy, from where the log starts."""
    result = dmfp.compare(belief, {"logged": "logged"}, discount=discount, draws=2, **asked)
    return result.plugin.item()
