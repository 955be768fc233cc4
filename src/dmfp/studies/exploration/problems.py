"""Tasks with random transitions: some to tune the agents on, and others to judge them by."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.learning.episodes import Problem
from dmfp.learning.experience import Prior
from dmfp.models.deep_sea import deep_sea
from dmfp.models.environments import garnet, grid, river_swim
from dmfp.models.mdp import MDP
from dmfp.studies.shared.common import rng_for

TOLL = 0.2  # the most that the way to a reward of 1 costs, so that giving up is tempting


def lock(stages: int, actions: int, success: float) -> MDP:
    """One action may advance a stage, for a toll, and the others start again. Opening pays 1."""
    transitions, rewards = np.zeros((2, stages + 1, actions, stages + 1))
    stage = np.arange(stages)
    transitions[stage, 1:, 0] = transitions[-1, :, -1] = 1
    transitions[stage, 0, stage + 1], transitions[stage, 0, stage] = success, 1 - success
    rewards[stage, 0, stage + 1] = (stage == stages - 1) - TOLL / stages
    return _from_first_state(transitions, rewards)


def chain(states: int, slip: float) -> MDP:
    """Going back to the start pays 0.1, and staying at the far end 1. The two actions may swap."""
    transitions, rewards = np.zeros((2, states, 2, states))
    state = np.arange(states)
    transitions[state, :, np.minimum(state + 1, states - 1)] = 1 - slip, slip
    transitions[state, :, 0] = slip, 1 - slip
    rewards[..., 0], rewards[-1, :, -1] = 0.1, 1
    return _from_first_state(transitions, rewards)


def noisy_maze(
    layers: int, width: int, slip: float, noise: float, rng: np.random.Generator
) -> Problem:
    """Two actions, which may swap, lead to random states of the next layer for a toll.

    One last step pays 1, and all last steps are seen through noise.
    """
    states = layers * width
    layer = np.arange(states + 1)[:, None] // width
    successors = np.minimum((layer + 1) * width + rng.integers(width, size=(states + 1, 2)), states)
    state = 0
    for _ in range(layers - 1):
        state = successors[state, rng.integers(2)]
    rewards = -TOLL / layers * rng.random((states + 1, 2)) * (layer < layers)
    rewards[state, 0] += 1
    moves = np.eye(states + 1)[successors]
    mdp = _from_first_state((1 - slip) * moves + slip * moves[:, ::-1], rewards)
    return _problem(mdp, layers, noise * (layer == layers - 1))


def noisy_deep_sea(size: int) -> Problem:
    """bsuite's: right fails with chance 1 / size, and the two bottom corners have noise of sd 1."""
    noise = np.zeros((size**2 + 1, 1))
    noise[[size**2 - size, size**2 - 1]] = 1
    return _problem(deep_sea(size, failure=1 / size), size, noise)


def _from_first_state(transitions: Floats, rewards: Floats) -> MDP:
    return replace(MDP.from_arrays(transitions, rewards), start=np.eye(len(rewards))[0])


def _problem(mdp: MDP, horizon: int, reward_noise: Floats | float = 0.0) -> Problem:
    return Problem(mdp, horizon, Prior.noisy(len(mdp.rewards)), reward_noise)


Recipe = Callable[[np.random.Generator], Problem]

DEVELOPMENT: dict[str, Recipe] = {
    "dev_lock": lambda rng: _problem(lock(8, 2, success=0.7), 20),
    "dev_grid": lambda rng: _problem(grid(4, slip=0.2), 20),
    "dev_garnet": lambda rng: _problem(garnet(15, 3, 2, rng), 20),
    "dev_noisy_garnet": lambda rng: _problem(garnet(10, 3, 3, rng), 20, reward_noise=0.5),
    "dev_chain": lambda rng: _problem(chain(7, slip=0.15), 25),
    "dev_maze": lambda rng: noisy_maze(5, 6, slip=0.1, noise=0.7, rng=rng),
}
# No agent's design or settings may be chosen by its results on these.
BLIND: dict[str, Recipe] = {
    "noisy_deep_sea": lambda rng: noisy_deep_sea(7),
    "river_swim": lambda rng: _problem(river_swim(6), 20),
    "slippery_grid": lambda rng: _problem(grid(5, slip=0.3), 30),
    "garnet": lambda rng: _problem(garnet(25, 2, 3, rng), 20),
    "noisy_garnet": lambda rng: _problem(garnet(12, 4, 2, rng), 15, reward_noise=1.0),
    "lock": lambda rng: _problem(lock(7, 3, success=0.5), 25),
}


def instances(task: str, seed: int, runs: range) -> list[Problem]:
    """The task as each run meets it. Random tasks differ by run, and not by agent."""
    return [(DEVELOPMENT | BLIND)[task](rng_for(seed, "exploration", task, run)) for run in runs]
