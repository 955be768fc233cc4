"""Known MDPs that the studies use as ground truth. Each names its start states."""

from collections.abc import Iterable

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.mdp import MDP
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space

# state, action, next state (the number of states for an ending), probability, reward
Row = tuple[int, int, int, float, float]


def garnet(states: int, actions: int, branching: int, rng: np.random.Generator) -> MDP:
    """A random MDP with sparse rows (a Garnet).

    Each pair reaches `branching` random states, and pays a reward drawn uniformly on [0, 1].
    """
    pairs = states * actions
    # Sorted draws from a shorter range, spread apart, are distinct without an N×A×N array.
    picks = np.sort(rng.integers(states - branching + 1, size=(pairs, branching)), axis=-1)
    successors = (picks + np.arange(branching) + rng.integers(states, size=(pairs, 1))) % states
    outcomes = Outcomes.create(
        (states, actions),
        np.repeat(np.arange(pairs), branching),
        successors.ravel(),
        rng.dirichlet(np.ones(branching), pairs).ravel(),
        np.repeat(rng.random(pairs), branching),
    )
    return MDP.from_outcomes(Space.create(outcomes.shape), outcomes, np.full(states, 1 / states))


def river_swim(states: int = 6) -> MDP:
    """The RiverSwim MDP, a chain of states against a current.

    Left is safe and pays 0.005 at the bank; right fights the current for 1 at the far end.
    """
    last = states - 1
    rows: list[Row] = [(s, 0, max(s - 1, 0), 1.0, 0.005 * (s == 0)) for s in range(states)]
    rows += [(0, 1, 0, 0.4, 0.0), (0, 1, 1, 0.6, 0.0)]
    for s in range(1, last):
        rows += [(s, 1, s - 1, 0.05, 0.0), (s, 1, s, 0.6, 0.0), (s, 1, s + 1, 0.35, 0.0)]
    rows += [(last, 1, last - 1, 0.4, 0.0), (last, 1, last, 0.6, 1.0)]
    return _from_rows((states, 2), rows, ["left", "right"])


def grid(side: int, slip: float = 0.2, holes: Iterable[int] | None = None) -> MDP:
    """An episodic walk from the top left corner to the bottom right one, which pays 1 on entry.

    A move goes sideways with probability `slip`. Entering a hole ends the episode with nothing. By
    default the holes are every other cell of the diagonal. The goal and holes are terminal.
    """
    goal = side * side - 1
    if holes is None:
        holes = range(side + 1, goal, 2 * (side + 1))
    stops, moves = {goal, *holes}, [(-1, 0), (0, 1), (1, 0), (0, -1)]
    rows: list[Row] = []
    for s in range(side * side):
        for a in range(4):
            for turn, chance in ((0, 1 - slip), (1, slip / 2), (-1, slip / 2)):
                down, right = moves[(a + turn) % 4]
                row = min(max(s // side + down, 0), side - 1)
                column = min(max(s % side + right, 0), side - 1)
                target = s if s in stops else row * side + column
                rows.append((s, a, target, chance, float(target == goal != s)))
    return _from_rows((side * side, 4), rows, ["up", "right", "down", "left"])


def replacement_chain(
    states: int = 30,
    wear: tuple[float, ...] = (0.35, 0.6, 0.05),
    running_cost: float = 0.02,
    replacement_cost: float = 10.0,
) -> MDP:
    """An MDP for when to replace a machine, like that of Rust's bus engines.

    A machine ages by j states with probability wear[j], and costs more to run as it does.

    Replacing it moves as keeping a new one would. The chain mixes slowly and never ends.
    """
    rows: list[Row] = []
    for s in range(states):
        for step, chance in enumerate(wear):
            rows.append((s, 0, min(s + step, states - 1), chance, -running_cost * s))
            rows.append((s, 1, min(step, states - 1), chance, -replacement_cost))
    return _from_rows((states, 2), rows, ["keep", "replace"])


def _from_rows(shape: tuple[int, int], rows: list[Row], actions: list[str]) -> MDP:
    """Start in state 0. Rows that agree in all but probability become one outcome."""
    table = np.array(rows)
    distinct, index = np.unique(table[:, [0, 1, 2, 4]], axis=0, return_inverse=True)
    state, action, next_state = distinct[:, :3].astype(int).T
    chances = np.bincount(index.ravel(), table[:, 3])
    outcomes = Outcomes.create(
        shape, state * shape[1] + action, next_state, chances, distinct[:, 3]
    )
    start: Floats = np.zeros(shape[0])
    start[0] = 1
    return MDP.from_outcomes(Space.create(shape, actions=actions), outcomes, start)
