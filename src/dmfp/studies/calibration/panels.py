"""Simulated panels of customers, most of which are not Markov in their logged state."""

from dataclasses import dataclass

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.log import Log

STATES, ACTIONS, STEPS, DISCOUNT = 3, 2, 12, 0.95
SPENDING = np.array([1.0, 2.0, 4.0])  # the mean reward of each state
CHURN = np.array([0.10, 0.05, 0.02])  # the chance of ending in each state
TRUTH_EPISODES = 400_000


@dataclass(frozen=True)
class Panel:
    """Customers move up or down among three states for at most twelve steps, from the middle one.

    A hidden `pull` of ±1 raises their spending and their chance to move up by `strength`, and their
    chance to get the second action by `habit`. That action adds `effect` to the reward.
    """

    pull: str = "none"  # its source: "type", "memory" (the last move) or "drift" (over the log)
    strength: float = 0.0
    habit: float = 0.0
    effect: float = 0.0
    skew: float = 0.0  # the sd of a log-normal factor on the reward, in place of normal noise

    def log(self, rng: np.random.Generator, episodes: int, action: int | None = None) -> Log:
        """Under the habit, or always taking `action`."""
        pull = {
            "type": rng.choice([-1.0, 1.0], episodes),
            "drift": np.linspace(-1, 1, episodes),
        }.get(self.pull, np.zeros(episodes))
        state, alive, steps = np.ones(episodes, int), np.ones(episodes, bool), []
        for _ in range(STEPS):
            luck, noise = rng.random((3, episodes)), rng.standard_normal(episodes)
            taken = (
                1 * (luck[0] < 0.5 + self.habit * pull) if action is None else 0 * state + action
            )
            mean = SPENDING[state] + self.strength * pull
            reward = (
                mean * np.exp(self.skew * noise - self.skew**2 / 2) if self.skew else mean + noise
            )
            up = 0.3 + 0.15 * self.strength * pull
            following = np.clip(state + (luck[1] < up) - (luck[1] > up + 0.4), 0, STATES - 1)
            done = luck[2] < CHURN[state]
            steps.append((alive, state, taken, reward + self.effect * taken, following, done))
            if self.pull == "memory":
                pull = np.where(following == state, pull, following - state)
            state, alive = following, alive & ~done
        kept, *columns = (np.transpose(column) for column in zip(*steps, strict=True))
        state, taken, reward, following, done = (column[kept] for column in columns)
        return Log(
            np.arange(STATES),
            np.arange(ACTIONS),
            state,
            taken,
            reward,
            following,
            done,
            episode=np.nonzero(kept)[0],
        )

    def value(self, rng: np.random.Generator, action: int | None = None) -> float:
        """The mean discounted return of so many episodes that its error does not matter."""
        log = self.log(rng, TRUTH_EPISODES, action)
        assert log.episode is not None
        step: Floats = np.arange(len(log.episode)) - np.searchsorted(log.episode, log.episode)
        return float(log.reward @ DISCOUNT**step / TRUTH_EPISODES)


PANELS = {
    "markov": Panel(),
    "types": Panel("type", 1.0),
    "habits": Panel("type", 1.0, habit=0.25),
    "faint_habits": Panel("type", 0.3, habit=0.25),
    "habits_and_gain": Panel("type", 1.0, habit=0.25, effect=0.5),
    "memory": Panel("memory", 1.0, habit=0.25),
    "drift": Panel("drift", 1.0, habit=0.25),
    "skewed": Panel(skew=1.5),
}
