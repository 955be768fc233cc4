"""A known MDP with a habit: it makes logs, and says what any policy is really worth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats, Integers
from dmfp.logs.log import Log
from dmfp.models.mdp import MDP
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver

# From a generator and each row's action and mean reward, the reward that is logged.
Noise = Callable[[np.random.Generator, Integers, Floats], Floats]


@dataclass(frozen=True, eq=False)
class World:
    mdp: MDP
    discount: float
    habit: Floats  # [state, action]: the true logging policy
    episode_rows: int | None = 50  # after which the recording stops; None for one long run
    noise: Noise | None = None

    @cached_property
    def start(self) -> Floats:
        weights = ~self.mdp.space.terminal * (1.0 if self.mdp.start is None else self.mdp.start)
        return np.asarray(weights / weights.sum())

    @cached_property
    def optimum(self) -> float:
        return float(Solver.of(self.mdp, Objective(self.discount)).solution.v[0] @ self.start)

    def values(self, policies: Floats) -> Floats:
        """The true value from the start of each of [policy, state, action]."""
        moves, taken = self.mdp.transitions.probabilities()[0], policies * self.mdp.space.live
        chains = (taken.swapaxes(0, 1) @ moves).swapaxes(0, 1)
        rewards = (taken * self.mdp.rewards).sum(axis=-1, keepdims=True)
        values = np.linalg.solve(np.eye(len(moves)) - self.discount * chains, rewards)
        return np.asarray(values[..., 0] @ self.start)

    def logs(self, rng: np.random.Generator, size: int, count: int = 1) -> list[Log]:
        """Independent logs of `size` episodes, or of one run of `size` rows."""
        space, outcomes = self.mdp.space, self.mdp.outcomes
        episodes, rows = (size, self.episode_rows) if self.episode_rows else (1, size)
        ends = np.append(space.terminal, True)[outcomes.next_state]
        # A state's outcomes are adjacent, so one search draws the action and what follows it.
        edges = np.cumsum(outcomes.of_pair(self.habit) * outcomes.weight)
        bounds = np.append(0, edges)[outcomes.offsets[:: space.shape[1]]]
        width = np.diff(bounds) * (1 - 1e-9)

        running = np.arange(count * episodes)
        state = rng.choice(len(self.start), len(running), p=self.start)
        steps: list[tuple[Integers, Integers]] = []
        while len(running) and len(steps) < rows:
            point = bounds[state] + width[state] * rng.random(len(state))
            picked = edges.searchsorted(point, "right")
            steps.append((running, picked))
            going_on = ~ends[picked]
            running, state = running[going_on], outcomes.next_state[picked[going_on]]
        episode, pick = (np.concatenate(column) for column in zip(*steps, strict=True))
        order = np.argsort(episode, kind="stable")
        episode, pick = episode[order], pick[order]

        state, action = np.divmod(outcomes.pair[pick], space.shape[1])
        reward = outcomes.reward[pick]
        reward = self.noise(rng, action, reward) if self.noise else reward
        following = np.where(ends, -1, outcomes.next_state)[pick]
        cuts = np.searchsorted(episode, episodes * np.arange(1, count))
        columns = (state, action, reward, following, ends[pick], episode % episodes)
        return [
            Log(space.states, space.actions, s, a, r, t, done, episode=number)
            for s, a, r, t, done, number in zip(*(np.split(c, cuts) for c in columns), strict=True)
        ]


def optimal_q(mdp: MDP, discount: float) -> Floats:
    return np.array(Solver.of(mdp, Objective(discount)).solution.q[0])


def mostly(choices: Integers, actions: int, random_share: float) -> Floats:
    """The policy that takes one action in each state, but at times any action at random."""
    return np.asarray((1 - random_share) * np.eye(actions)[choices] + random_share / actions)


def gaussian(sd: float) -> Noise:
    return lambda rng, action, reward: reward + sd * rng.standard_normal(len(reward))
