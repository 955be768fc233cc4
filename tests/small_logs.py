"""Logs written out as rows, or simulated."""

import numpy as np

from dmfp.logs.log import Log
from dmfp.logs.trajectories import simulated_logs
from dmfp.models.environments import grid

HEADER = "state,action,reward,next_state,done"
CLEAN = f"{HEADER}\nlow,wait,0.5,high,0\nhigh,sell,1200.25,low,1\nlow,sell,-3,low,0\n"


def log_of(text, done=True, episode=None):
    """Rows "state action reward next_state [count]" between commas. A ! marks the next as done."""
    rows = [row.split() for row in text.split(",")]
    following = [row[3].rstrip("!") for row in rows]
    states = sorted({row[0] for row in rows} | set(following))
    actions = sorted({row[1] for row in rows})
    counts = np.array([float(row[4]) if len(row) > 4 else 1 for row in rows], float)
    return Log(
        np.array(states, object),
        np.array(actions, object),
        np.array([states.index(row[0]) for row in rows]),
        np.array([actions.index(row[1]) for row in rows]),
        np.array([float(row[2]) for row in rows]),
        np.array([states.index(label) for label in following]),
        np.array([row[3].endswith("!") for row in rows]) if done else None,
        counts if (counts != 1).any() else None,
        None if episode is None else np.array(episode),
    )


def grid_log(rng, rows=1500, **recording):
    """A random walk on a 3×3 grid, which pays 1 at the goal."""
    mdp = grid(3)
    return simulated_logs(mdp, mdp.space.live / 4, rng, rows=rows, **recording)[0]
