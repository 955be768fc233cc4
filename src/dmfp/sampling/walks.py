"""The steps of a policy, simulated in a known MDP."""

from typing import NamedTuple

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.models.mdp import MDP


class Walk(NamedTuple):
    """One trajectory, through any number of episodes. Each field is [step]."""

    state: Integers
    action: Integers
    reward: Floats
    next_state: Integers  # -1 for an ending that enters no state
    done: Booleans
    episode: Integers


def simulated_walks(
    mdp: MDP,
    policy: Floats,
    rng: np.random.Generator,
    rows: int,
    walks: int = 1,
    episode_rows: int | None = None,
    reward_noise: float = 0.0,
) -> list[Walk]:
    """Independent walks of `rows` steps of `policy` [state, action], all simulated at once.

    An episode begins in `mdp.start`, by default any state that is not terminal. It ends with `done`
    on reaching an end or a terminal state, or is cut off after `episode_rows`, or by the end of the
    walk. Rewards are seen through Gaussian noise of standard deviation `reward_noise`.
    """
    space, outcomes = mdp.space, mdp.outcomes
    states, actions = space.shape
    start = ~space.terminal * (1.0 if mdp.start is None else mdp.start)
    ends = np.append(space.terminal, True)[outcomes.next_state]
    # One search of one sorted array draws the action and its outcome: state s owns (s, s + 1].
    origin = outcomes.pair // actions
    chance = outcomes.of_pair(policy * space.live) * outcomes.weight
    possible = np.flatnonzero(chance)
    edges = _stacked_cumulative(chance[possible], origin[possible])
    ending, successor = ends[possible], outcomes.next_state[possible]

    picks, fresh = np.empty((rows, walks), np.intp), np.empty((rows, walks), bool)
    restarts = rng.choice(states, (rows, walks), p=start / start.sum())
    uniforms = np.maximum(rng.random((rows, walks)), states * np.finfo(float).eps)
    state, age, over = restarts[0], np.zeros(walks, int), np.ones(walks, bool)
    for row in range(rows):
        fresh[row] = over
        picks[row] = pick = edges.searchsorted(np.where(over, restarts[row], state) + uniforms[row])
        state, over = successor[pick], ending[pick]
        if episode_rows is not None:
            age = np.where(fresh[row], 1, age + 1)
            over |= age >= episode_rows

    def walk_of(pick: Integers, begins: np.ndarray) -> Walk:
        reward = outcomes.reward[pick]
        if reward_noise:
            reward = reward + reward_noise * rng.standard_normal(rows)
        following = np.where(outcomes.ends[pick], -1, outcomes.next_state[pick])
        columns = (origin[pick], outcomes.pair[pick] % actions, reward, following, ends[pick])
        return Walk(*columns, episode=np.cumsum(begins) - 1)

    return [walk_of(possible[picks[:, each]], fresh[:, each]) for each in range(walks)]


def _stacked_cumulative(chance: Floats, owner: Integers) -> Floats:
    """owner + the running sum of its chances, which is exactly 1 at its last."""
    totals = np.bincount(owner, chance)
    running = np.cumsum(chance) - (np.cumsum(totals) - totals)[owner]
    last = np.append(owner[1:] != owner[:-1], True)
    return np.asarray(owner + np.where(last, 1, np.clip(running / totals[owner], 0, 1)))
