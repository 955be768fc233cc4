"""The episodic loop: plan on the belief, act for an episode, update the belief."""

from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Protocol

import numpy as np

from dmfp.arrays import Floats
from dmfp.learning.experience import Experience, Prior
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.space import Space
from dmfp.solvers.bellman import Bellman, iterate, stacked
from dmfp.solvers.reducers import Greedy


class Agent(Protocol):
    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        """The probabilities [state, action] to act by in the next episode."""


@dataclass(frozen=True, eq=False)
class Problem:
    mdp: MDP
    horizon: int  # the most steps in an episode; being cut off is not seen as an ending
    prior: Prior


class History(NamedTuple):
    returns: Floats  # [episode]: the sum of the rewards
    # [episode]: Σ V* - Q* over the steps taken. Its mean is the best expected return less the
    # agent's, without the luck of the transitions.
    shortfall: Floats


def explore(problem: Problem, agent: Agent, episodes: int, rng: np.random.Generator) -> History:
    """Run `agent` from the prior. It sees nothing of the MDP but its own steps.

    Each state's actions reach the agent in a random order, so their numbers tell it nothing.
    """
    mdp, outcomes = problem.mdp, problem.mdp.outcomes
    states, actions = mdp.space.shape
    world, mind = rng.spawn(2)
    meaning = world.permuted(np.tile(np.arange(actions), (states, 1)), axis=-1)
    available = np.take_along_axis(mdp.space.available, meaning, axis=-1)
    space = Space(np.arange(states), np.arange(actions), available, mdp.space.terminal)
    experience = Experience(space, problem.prior)
    ended = np.append(space.terminal, True)
    start = np.ones(states) if mdp.start is None else mdp.start
    gaps = _gaps(mdp, problem.horizon)
    history = History(np.zeros(episodes), np.zeros(episodes))
    for episode in range(episodes):
        policy = agent.policy(experience.belief(), mind)
        state = _pick(start, world)
        for gap in gaps:
            if ended[state]:
                break
            choice = _pick(policy[state], world)
            pair = state * actions + meaning[state, choice]
            first, last = outcomes.offsets[pair : pair + 2]
            outcome = first + _pick(outcomes.weight[first:last], world)
            reward, next_state = outcomes.reward[outcome], int(outcomes.next_state[outcome])
            experience.record(state, choice, reward, next_state)
            history.returns[episode] += reward
            history.shortfall[episode] += gap[pair]
            state = next_state
    return history


def _gaps(mdp: MDP, horizon: int) -> Floats:
    """V* - Q* [step, pair], undiscounted, for the steps that are left."""
    path = stacked(iterate(Bellman.of(mdp, 1.0, Greedy(mdp.space)), range(1, horizon + 1)))
    return np.reshape(path["v"][0, ::-1, :, None] - path["q"][0, ::-1], (horizon, -1))


def _pick(weights: Floats, rng: np.random.Generator) -> int:
    """An index drawn by weight; on rows this short, several times faster than `rng.choice`."""
    bounds = list(accumulate(weights.tolist()))
    return bisect(bounds, rng.random() * bounds[-1])
