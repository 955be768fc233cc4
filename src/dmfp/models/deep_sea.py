"""DeepSea, where a reward lies at the end of the one path that costs the most."""

import numpy as np

from dmfp.models.mdp import MDP
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space

DESCENT_COST = 0.01  # of going right all the way down


def deep_sea(size: int, failure: float = 0.0) -> MDP:
    """The DeepSea MDP on a square of side `size`.

    A diver starts at the top left of a square, and sinks a row with each move left or right.

    Right costs 0.01 / size, and pays 1 in the last column. The last row leads to a terminal state,
    which is numbered after the cells. With chance `failure`, right leaves the column as it is.
    """
    cells = size * size
    row, column = np.divmod(np.arange(cells), size)
    # The outcomes of a cell: left, right, and a right that fails.
    moved = np.clip(column[:, None] + [-1, 1, 0], 0, size - 1)
    successors = np.full((cells + 1, 3), cells)
    successors[:cells] = np.minimum((row[:, None] + 1) * size + moved, cells)
    rewards = np.zeros((cells + 1, 3))
    rewards[:cells, 1:] = (column == size - 1)[:, None] - DESCENT_COST / size
    pairs = 2 * np.arange(cells + 1)[:, None] + [0, 1, 1]
    chances = np.tile([1, 1 - failure, failure], cells + 1)
    outcomes = Outcomes.create(
        (cells + 1, 2), pairs.ravel(), successors.ravel(), chances, rewards.ravel()
    )
    space = Space.create(outcomes.shape, actions=["left", "right"])
    return MDP.from_outcomes(space, outcomes, np.eye(1, cells + 1)[0])
