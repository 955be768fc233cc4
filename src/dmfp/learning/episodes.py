"""The episodic loop: plan on the belief, act for an episode, update the belief."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError
from dmfp.learning.batch import RunBeliefs, RunModels, by_outcome
from dmfp.learning.experience import Prior
from dmfp.learning.planning import BatchAgent
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP


class Agent(Protocol):
    """Anything that turns a belief into a policy."""

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        """The probabilities [state, action] to act by in the next episode."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A task to learn by trial and error.

    Parameters
    ----------
    mdp
        The true model. Episodes begin in its `start`, or if it has none, in any state.
    horizon
        The most steps in an episode. The agent does not see being cut off as an ending.
    prior
        What the agent believes at first.
    reward_noise
        The sd of normal noise on each observed reward: a number, or [state, action].
    """

    mdp: MDP
    horizon: int
    prior: Prior
    reward_noise: Floats | float = 0.0


class History(NamedTuple):
    """What each episode earned and lost: [episode], or [run, episode] for many runs.

    `returns` is the sum of the rewards, before any `reward_noise`. `shortfall` is the sum of
    V* - Q* over the steps taken, undiscounted. Its mean is the best expected return less the
    agent's, without the luck of the transitions, so its total is the regret.
    """

    returns: Floats
    shortfall: Floats


def explore(problem: Problem, agent: Agent, episodes: int, rng: np.random.Generator) -> History:
    """Run an agent from the prior. It sees nothing of the MDP but its own steps.

    Each state's actions reach the agent in a random order, so their numbers tell it nothing.

    Parameters
    ----------
    problem
        The task.
    agent
        Any object with `policy(belief, rng)`, which is called before each episode.
    episodes
        How many episodes to run.
    rng
        The source of the world's randomness, and of the agent's.

    Returns
    -------
    History
        The `returns` and `shortfall` of each episode.

    Examples
    --------
    >>> from dmfp.learning.agents import default_agent
    >>> from dmfp.models.environments import river_swim
    >>> problem = Problem(river_swim(3), horizon=10, prior=Prior.noisy(3))
    >>> history = explore(problem, default_agent("dmfp", 0.95), 20, np.random.default_rng(0))
    >>> history.shortfall.shape
    (20,)
    """
    chance, mind = rng.spawn(2)
    world = _Worlds([problem], chance)
    available = np.take_along_axis(problem.mdp.space.available, world.meaning[0], axis=-1)

    def policies(beliefs: RunBeliefs) -> Floats:
        policy = np.asarray(agent.policy(beliefs.belief(0, available), mind), float)
        if policy.shape != available.shape:
            raise InputError(f"the agent's policy has shape {policy.shape}, not {available.shape}")
        return policy.T[:, None]

    return History(*(each[0] for each in world.run(policies, episodes)))


def explore_many(
    problems: Sequence[Problem], agent: BatchAgent, episodes: int, rng: np.random.Generator
) -> History:
    """Make one independent run on each problem, side by side, which is much faster than in turn.

    Parameters
    ----------
    problems
        The tasks, which may repeat. They share their size, horizon and prior.
    agent
        A built-in agent, or another `BatchAgent`.
    episodes
        How many episodes each run has.
    rng
        The source of the worlds' randomness, and of the agent's.

    Returns
    -------
    History
        `returns` and `shortfall`, each [run, episode].

    Examples
    --------
    >>> from dmfp.learning.agents import default_agent
    >>> from dmfp.models.environments import river_swim
    >>> problems = [Problem(river_swim(3), horizon=10, prior=Prior.noisy(3))] * 50
    >>> history = explore_many(problems, default_agent("psrl", 0.95), 20, np.random.default_rng(0))
    >>> history.shortfall.shape
    (50, 20)
    """
    if len({(each.mdp.space.shape, each.horizon, each.prior) for each in problems}) != 1:
        raise InputError("problems must hold at least one, and share their size, horizon and prior")
    chance, mind = rng.spawn(2)
    return _Worlds(problems, chance).run(lambda beliefs: agent.policies(beliefs, mind), episodes)


class _Worlds:
    """The true model of each run, with each state's actions shuffled, laid out as `RunModels`."""

    def __init__(self, problems: Sequence[Problem], rng: np.random.Generator) -> None:
        self._rng, self._prior, self._horizon = rng, problems[0].prior, problems[0].horizon
        mdps = [problem.mdp for problem in problems]
        states, actions = shape = mdps[0].space.shape
        # [run, state, action]: the MDP's own number of the action that the agent calls so
        self.meaning = rng.permuted(np.tile(np.arange(actions), (len(mdps), states, 1)), axis=-1)
        width = max(np.diff(mdp.outcomes.offsets).max() for mdp in mdps)

        def shuffled(tables: Sequence[Floats]) -> Floats:
            stacked = np.stack(tables, axis=-2)
            order = np.broadcast_to(np.moveaxis(self.meaning, -1, 0), stacked.shape)
            return np.ascontiguousarray(np.take_along_axis(stacked, order, axis=-3))

        self._next_state, weight, self._reward = (
            shuffled([by_outcome(m.outcomes, getattr(m.outcomes, name), width) for m in mdps])
            for name in ("next_state", "weight", "reward")
        )
        self._live = shuffled([mdp.space.live.T for mdp in mdps])
        self._noise = shuffled([np.broadcast_to(p.reward_noise, shape).T for p in problems])
        self._outcome_bounds = _bounds(weight.reshape(width, -1))
        starts = [np.ones(states) if mdp.start is None else mdp.start for mdp in mdps]
        self._start_bounds = _bounds(np.transpose(starts))
        weight = weight * self._live
        rewards = (weight * self._reward).sum(axis=0)
        self._gaps = self._optimality_gaps(
            RunModels(self._next_state, weight, 0 * rewards, rewards)
        )

    def _optimality_gaps(self, models: RunModels) -> Floats:
        """V* - Q* [step, pair], undiscounted, for the steps that are left."""
        values, gaps = np.zeros(self._live.shape[1:]), []
        for _ in range(self._horizon):
            q = models.rewards + models.expect(values)
            values = np.nan_to_num(np.where(self._live, q, -np.inf).max(axis=0), neginf=0)
            gaps.append((values - q).ravel())
        return np.reshape(gaps[::-1], (self._horizon, self._live.size))

    def run(self, policies: Callable[[RunBeliefs], Floats], episodes: int) -> History:
        _, runs, states = self._live.shape
        counts, reward_sums = np.zeros(self._reward.shape), np.zeros(self._live.shape)
        history = History(np.zeros((runs, episodes)), np.zeros((runs, episodes)))
        for episode in range(episodes):
            beliefs = self._prior.updated(self._live, self._next_state, counts, reward_sums)
            step, outcome = self._episode(policies(beliefs))
            pair = outcome % self._live.size
            run, reward = pair // states % runs, self._reward.take(outcome)
            observed = reward + self._noise.take(pair) * self._rng.standard_normal(len(pair))
            np.add.at(counts.reshape(-1), outcome, 1.0)
            np.add.at(reward_sums.reshape(-1), pair, observed)
            history.returns[:, episode] = np.bincount(run, reward, runs)
            history.shortfall[:, episode] = np.bincount(run, self._gaps[step, pair], runs)
        return history

    def _episode(self, policy: Floats) -> tuple[Integers, Integers]:
        """For every step that any run took: its number, and the flat index of its outcome."""
        actions, runs, states = self._live.shape
        playing = self._live.any(axis=0)
        allowed = (policy >= 0) & (self._live | (policy == 0))
        if not (allowed.all(axis=0) & policy.any(axis=0))[playing].all():
            raise InputError("the agent's policy must give probabilities to available actions only")
        action_bounds, first = _bounds(policy.reshape(actions, -1)), states * np.arange(runs)
        playing = np.hstack([playing, np.zeros((runs, 1), bool)]).ravel()
        state = (self._start_bounds <= self._rng.random(runs)).sum(axis=0)
        going, padded_first = np.ones(runs, bool), first + np.arange(runs)
        outcomes = np.full((self._horizon, runs), -1)
        for step, (choice, luck) in enumerate(self._rng.random((self._horizon, 2, runs))):
            going &= playing.take(padded_first + state)
            if not going.any():
                break
            place = first + state * going
            pair = place + runs * states * (action_bounds.take(place, 1) <= choice).sum(axis=0)
            rank = (self._outcome_bounds.take(pair, 1) <= luck).sum(axis=0)
            outcome = pair + self._live.size * rank
            np.copyto(outcomes[step], outcome, where=going)
            state = self._next_state.take(outcome)
        taken = np.nonzero(outcomes >= 0)
        return taken[0], outcomes[taken]


def _bounds(weights: Floats) -> Floats:
    """Cut [0, 1) in proportion to the first axis: a uniform picks the count of cuts it passes."""
    sums = np.array(weights, float)
    for index in range(1, len(sums)):  # several times faster than `cumsum` on a short axis
        sums[index] += sums[index - 1]
    return np.asarray(sums[:-1] / np.where(sums[-1] > 0, sums[-1], 1))
