"""Where the process of a log starts."""

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.logs.grouped import Grouped
from dmfp.logs.log import Log

# With more recordings than this share cut off, the surplus of departures no longer finds starts.
MAX_CUT_OFF = 0.1


def start_counts(log: Log, rows: Grouped, terminal: Booleans, live: Booleans) -> tuple[Floats, str]:
    """How often each label was seen to start, by the first rule that finds a `live` one; its name.

    Complete episodes need no column: in any order of the rows, a state is left once more than it
    is entered for each episode that starts there.
    """
    unentered = rows.left * (rows.entered == 0) * live
    if log.starts is not None:
        episodes = np.bincount(log.state, log.starts, rows.labels) * live
    elif log.episode is not None:
        episodes = _first_states(log, log.episode) * live
    else:
        surplus = (rows.left - rows.entered) * ~terminal
        episodes = np.where(live & (surplus > 1e-9 * rows.left), surplus, 0)
        complete = -surplus[surplus < 0].sum() <= MAX_CUT_OFF * episodes.sum()
        if not complete or np.array_equal(episodes, unentered):
            episodes = np.zeros(rows.labels)
    if episodes.any():
        return episodes, "episodes"
    if unentered.any():
        return unentered, "states never entered"
    return rows.left * live, "state frequencies"


def _first_states(log: Log, episode: np.ndarray) -> Floats:
    rows = np.arange(len(episode)) if log.count is None else np.flatnonzero(log.count)
    first = np.full(episode.max() + 1, len(episode))
    np.minimum.at(first, episode[rows], rows)
    return np.bincount(log.state[first[first < len(episode)]], minlength=len(log.states)) * 1.0
