"""Two rivals to our interval for the logged policy's value on a panel."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.log import Log
from dmfp.studies.calibration.panels import DISCOUNT, STATES, STEPS

CELLS = STATES * (STATES + 1)  # a state, and the next one or the end


def episode_bootstrap(log: Log, rng: np.random.Generator, draws: int) -> Floats:
    """The plug-in values [draw] of logs whose episodes are drawn with replacement."""
    assert log.episode is not None
    episodes = int(log.episode.max()) + 1
    cell = log.episode * CELLS + _cell(log)
    moves, paid = (
        np.bincount(cell, weight, episodes * CELLS).reshape(episodes, CELLS)
        for weight in (None, log.reward)
    )
    copies = rng.multinomial(episodes, np.full(episodes, 1 / episodes), draws).astype(float)
    return _plugin_value(copies @ moves, copies @ paid, log.state[0])


def model_bootstrap(log: Log, rng: np.random.Generator, draws: int) -> Floats:
    """The same for logs simulated from the fitted model: each step is a logged row of its state."""
    assert log.episode is not None
    assert log.done is not None
    order, visits = np.argsort(log.state), np.bincount(log.state, minlength=STATES)
    first, cells = np.cumsum(visits) - visits, _cell(log)
    draw = np.arange(draws).repeat(log.episode.max() + 1)
    state = np.full(len(draw), log.state[0])
    moves, paid = np.zeros((2, draws * CELLS))
    for _ in range(STEPS):
        draw, state = draw[visits[state] > 0], state[visits[state] > 0]
        row = order[first[state] + rng.integers(visits[state])]
        moves += np.bincount(draw * CELLS + cells[row], minlength=len(moves))
        paid += np.bincount(draw * CELLS + cells[row], log.reward[row], len(paid))
        draw, state = draw[~log.done[row]], log.next_state[row][~log.done[row]]
    return _plugin_value(moves, paid, log.state[0])


def _cell(log: Log) -> Floats:
    assert log.done is not None
    return np.asarray(log.state * (STATES + 1) + np.where(log.done, STATES, log.next_state))


def _plugin_value(moves: Floats, paid: Floats, start: int) -> Floats:
    moves, paid = (each.reshape(-1, STATES, STATES + 1) for each in (moves, paid))
    visits = np.maximum(moves.sum(axis=-1), 1)
    values = np.zeros(visits.shape)
    for _ in range(STEPS):
        values = (
            paid.sum(axis=-1) + DISCOUNT * np.vecdot(moves[..., :-1], values[:, None])
        ) / visits
    return np.asarray(values[:, start])


BOOTSTRAPS = {"episode_bootstrap": episode_bootstrap, "model_bootstrap": model_bootstrap}
