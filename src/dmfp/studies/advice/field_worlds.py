"""The two benchmarks of safe policy improvement (Laroche et al. 2019; Scholl et al. 2022)."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from dmfp.arrays import Floats
from dmfp.models.environments import garnet
from dmfp.models.mdp import MDP
from dmfp.studies.advice.world import World, mostly

DISCOUNT = 0.95
EPISODE_ROWS = 50
SWEEPS = 100  # of value iteration; few episodes of an optimal policy last a third as long


def random_mdp(
    rng: np.random.Generator, states: int = 50, actions: int = 4, skill: float = 0.9
) -> World:
    """Reach the hardest goal, or a second one that the habit knows nothing of.

    The habit's `skill` is its share of the way from uniform to optimal, for the first goal alone.
    """
    moves = garnet(states, actions, 4, rng).transitions.probabilities()[0]
    goal, q = _hardest_goal(moves)
    onward = DISCOUNT * moves * (np.arange(states) != goal)

    def worth(policy: Floats) -> float:
        chain = (policy[:, None] @ onward)[:, 0]
        return float(np.linalg.solve(np.eye(states) - chain, (policy * moves[..., goal]).sum(1))[0])

    best, uniform = q[0].max(), worth(np.full(q.shape, 1 / actions))
    coldness = 2000.0
    while worth(habit := softmax(coldness * q, axis=1)) > best - (1 - skill) / 2 * (best - uniform):
        coldness *= 0.9
    while worth(habit) > best - (1 - skill) * (best - uniform):
        state = rng.integers(states)
        habit[state, q[state].argmax()] *= 0.9
        habit[state] /= habit[state].sum()

    goals = np.isin(np.arange(states), [goal, rng.choice(np.delete(np.arange(states), [0, goal]))])
    moves[goals] = np.eye(states)[goals, None]
    mdp = MDP.from_arrays(moves, np.broadcast_to(1.0 * goals * ~goals[:, None, None], moves.shape))
    return World(replace(mdp, start=np.eye(states)[0]), DISCOUNT, habit, EPISODE_ROWS)


def _hardest_goal(moves: Floats) -> tuple[int, Floats]:
    """The goal of least optimal value from state 0, if within an episode's reach; and its Q."""
    states, actions, _ = moves.shape
    by_action, entering = moves.swapaxes(0, 1).reshape(-1, states), np.eye(states)  # [state, goal]
    for _ in range(SWEEPS):
        q = (by_action @ entering).reshape(actions, states, states)
        entering = DISCOUNT * q.max(axis=0)
        np.fill_diagonal(entering, 1.0)
    value = q[:, 0].max(axis=0)
    goal = 1 + int(np.where(value > DISCOUNT**EPISODE_ROWS, value, np.inf)[1:].argmin())
    return goal, q[..., goal].T


def wet_chicken() -> World:
    """A canoe earns more the nearer it is to a waterfall, over which it drifts back to the start.

    The river is 5 by 5. Along one bank it is fast and calm, and along the other slow and turbulent.
    """
    x, y = np.divmod(np.arange(25), 5)
    paddle_x, paddle_y = np.array([(0, 0), (-1, 0), (-2, 0), (0, -1), (0, 1)]).T
    centre, turbulence = (x + 0.6 * y)[:, None] + paddle_x, (3.5 - 0.6 * y)[:, None, None]
    below = np.clip((np.arange(0.5, 5) - centre[..., None] + turbulence) / (2 * turbulence), 0, 1)
    landing = np.diff(below, prepend=0.0)  # [state, action, new x]
    sideways = np.eye(5)[np.clip(y[:, None] + paddle_y, 0, 4)]
    moves = (landing[..., None] * sideways[..., None, :]).reshape(25, 5, 25)
    moves[..., 0] += 1 - below[..., -1]
    mdp = MDP.from_arrays(moves, np.broadcast_to(1.0 * x, moves.shape))
    usual = np.select([x > 2, y < 2, y > 2], [2, 4, 3], x)
    return World(replace(mdp, start=np.eye(25)[0]), DISCOUNT, mostly(usual, 5, 0.1), None)
