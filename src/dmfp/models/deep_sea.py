"""DeepSea, where a reward lies at the end of the one path that costs the most."""

import numpy as np

from dmfp.models.mdp import MDP
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space

DESCENT_COST = 0.01  # of going right all the way down


def deep_sea(size: int) -> MDP:
    """The DeepSea MDP on a square of side `size`.

    A diver starts at the top left of a square, and sinks a row with each move left or right.

    Right costs 0.01 / size, and pays 1 in the last column. The last row leads to a terminal state,
    which is numbered after the cells.
    """
    cells = size * size
    row, column = np.divmod(np.arange(cells), size)
    moved = np.clip(column[:, None] + [-1, 1], 0, size - 1)
    successors = np.full((cells + 1, 2), cells)
    successors[:cells] = np.minimum((row[:, None] + 1) * size + moved, cells)
    rewards = np.zeros((cells + 1, 2))
    rewards[:cells, 1] = (column == size - 1) - DESCENT_COST / size
    pairs = np.arange(rewards.size)
    outcomes = Outcomes.create(
        (cells + 1, 2), pairs, successors.ravel(), np.ones(len(pairs)), rewards.ravel()
    )
    space = Space.create(outcomes.shape, actions=["left", "right"])
    return MDP.from_outcomes(space, outcomes, np.eye(1, cells + 1)[0])
