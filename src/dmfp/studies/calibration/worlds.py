"""The known MDPs of the calibration study, each with a logging policy that visits it unevenly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.logs.log import Log
from dmfp.logs.trajectories import simulated_logs
from dmfp.models.environments import garnet, grid, replacement_chain, river_swim
from dmfp.models.mdp import MDP
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver


@dataclass(frozen=True, eq=False)
class Case:
    mdp: MDP
    discount: float
    logged: Floats  # [state, action]
    given: Floats  # fixed before any log is seen
    episode_rows: int | None = None
    reward_noise: float = 0.0

    def logs(self, rng: np.random.Generator, rows: int, count: int) -> list[Log]:
        return simulated_logs(
            self.mdp,
            self.logged,
            rng,
            rows=rows,
            logs=count,
            episode_rows=self.episode_rows,
            reward_noise=self.reward_noise,
        )

    def value(self, policy: Floats) -> float:
        """The true value from the start states."""
        objective = Objective(self.discount, policy=policy * self.mdp.space.live)
        return float(
            np.average(Solver.of(self.mdp, objective).solution.v[0], weights=self.mdp.start)
        )

    @cached_property
    def logged_value(self) -> float:
        return self.value(self.logged)


def _optimal(mdp: MDP, discount: float) -> Floats:
    return Solver.of(mdp, Objective(discount)).policy


def _river_swim(rng: np.random.Generator) -> Case:
    mdp = river_swim()
    return Case(mdp, 0.95, np.tile([0.25, 0.75], (6, 1)), _optimal(mdp, 0.95), episode_rows=50)


def _garnet(rng: np.random.Generator) -> Case:
    mdp = garnet(20, 4, 4, rng)
    logged = rng.dirichlet(np.ones(4), 20)
    return Case(mdp, 0.95, logged, _optimal(mdp, 0.95), episode_rows=20, reward_noise=0.5)


def _grid(rng: np.random.Generator) -> Case:
    """Undiscounted, with cycles. The given policy is the best of those that hurry a little."""
    mdp = grid(4)
    given = _optimal(mdp, 0.95)
    return Case(mdp, 1.0, 0.5 * given + 0.125 * mdp.space.live, given)


def _replacement(rng: np.random.Generator) -> Case:
    """One long run, in which old machines and early replacements are rare."""
    mdp = replacement_chain()
    replaces = 0.3 / (1 + np.exp((20 - np.arange(30)) / 4))
    return Case(mdp, 0.9999, np.column_stack([1 - replaces, replaces]), _optimal(mdp, 0.9999))


CASES: dict[str, Callable[[np.random.Generator], Case]] = {
    "river_swim": _river_swim,
    "garnet": _garnet,
    "grid": _grid,
    "replacement": _replacement,
}
