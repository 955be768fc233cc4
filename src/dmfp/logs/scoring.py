"""Recommend a policy, and score it on rows that did not choose it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dmfp.arrays import Floats, Integers
from dmfp.logs.belief import LogBelief, PriorChoice, TooShortError, belief_from_rows, logged_policy
from dmfp.logs.grouped import Grouped
from dmfp.logs.halves import halves
from dmfp.logs.log import Log
from dmfp.logs.valuation import LogValuation
from dmfp.logs.widening import self_loops, widened
from dmfp.sampling.comparison import Contender, Contest, Start
from dmfp.solvers.ending import finite_solver, is_undiscounted_control
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.occupancy import occupancy
from dmfp.solvers.solver import Solver

# Each half both chooses and scores, so where actions tie, the errors of the two scores correlate.
# For k tied actions that is (E max)² / (k - 1) in standard normals: at most 0.36, at k = 3.
# Half of that keeps the sd within 9% whether all actions tie or none do.
TIED_CORRELATION = 0.18


def recommended(belief: LogBelief, objective: Objective, start: Floats) -> Floats:
    """The best policy [state, action] once each reward is docked its widening noise's sd.

    That fades like n^(-3/2), so it only stops a pair from winning on one or two lucky rows.

    With a horizon, the optimum changes with the steps to go, and its first step alone may dawdle
    for ever. So this is the best from `start` of a few policies that stay the same.
    """
    mdp, horizon = belief.mean_mdp, objective.horizon
    values = finite_solver(mdp, objective).solution.v[0]
    doubt = widened(belief, values, objective.discount).reward_sd
    mdp = replace(mdp, rewards=mdp.rewards - doubt)
    if not horizon:
        return finite_solver(mdp, objective).policy
    views = [
        replace(objective, horizon=horizon >> halved) for halved in range(horizon.bit_length())
    ]
    hurried = objective.discount * (1 - 1 / horizon)
    views.append(replace(objective, horizon=None, discount=hurried))

    def worth(policy: Floats) -> float:
        return float(Solver.of(mdp, replace(objective, policy=policy)).solution.v[0] @ start)

    return max((Solver.of(mdp, view).policy for view in views), key=worth)


def supported(belief: LogBelief, objective: Objective, policy: Floats) -> Contender:
    """`policy`, but acting as logged where the log lacks its pair or it would not end."""
    space = belief.space
    policy = policy * space.live
    share = (1 - policy.sum(axis=-1)) * ~space.terminal
    share[share < 1e-12] = 0
    logged, _ = logged_policy(belief)
    policy = policy + share[:, None] * logged
    if is_undiscounted_control(objective):
        trapped = Graph(belief.mean_mdp).trapped(policy)
        policy[trapped], share[trapped] = logged[trapped], 1
    valuation = LogValuation(belief, replace(objective, policy=policy))
    return Contender(valuation, share if share.any() else None)


def logged_contender(belief: LogBelief, objective: Objective) -> Contender:
    policy, counts = logged_policy(belief)
    return Contender.of(belief, replace(objective, policy=policy, policy_counts=counts))


@dataclass(frozen=True, eq=False)
class Fold:
    """One half of a log, valuing the logged policy and then the one that the other half chose."""

    contest: Contest
    start_share: float = 1.0  # of the start distribution, on states that this half knows

    @property
    def chosen(self) -> Contender:
        return self.contest.contenders[1]

    @property
    def fallback_share(self) -> float:
        """The share of the occupancy in which the chosen policy could not be followed."""
        valuation, share, fallen = self.chosen.valuation, self.chosen.logged_share, 0.0
        objective, start = valuation.objective, self.contest.start.mean
        if share is not None and objective.policy is not None:
            mdp = valuation.plugin.mdp
            time = occupancy(mdp, objective.policy, start, objective.discount, objective.horizon)
            fallen = float(time @ share / (time.sum() or 1))
        return 1 - self.start_share * (1 - fallen)


@dataclass(frozen=True, eq=False)
class Scoring:
    """The mean of two folds, in which each half of a log scores the other's choice.

    A log too short to halve gives one fold, which falls back to the logged policy everywhere.
    """

    folds: Sequence[Fold]
    split: str | None = None  # "episodes" or "rows"
    correlation: float = 0.0  # of the folds' errors

    @classmethod
    def of(
        cls,
        log: Log,
        whole: LogBelief,
        objective: Objective,
        start: Start,
        prior: PriorChoice,
        rng: np.random.Generator,
    ) -> "Scoring":
        *logs, split = halves(log, rng)
        try:
            beliefs = [
                _part(half, whole, prior, is_undiscounted_control(objective)) for half in logs
            ]
            places = [_positions(belief, whole.space.states) for belief in beliefs]
            if not all(start.weights[place].any() for place in places):
                raise TooShortError
        except TooShortError:
            return cls([Fold(_contest(whole, objective, np.zeros(whole.space.shape), start))])
        choices = np.zeros((2, *whole.space.shape))
        for choice, belief, place in zip(choices, beliefs, places, strict=True):
            choice[place] = recommended(belief, objective, start.mean[place])
        folds = []
        for choice, belief, place in zip(choices[::-1], beliefs, places, strict=True):
            # Half of the counts each, so that the mean of the two folds is as sure as the whole.
            own_start = replace(start, weights=start.weights[place] / 2)
            contest = _contest(belief, objective, choice[place], own_start)
            folds.append(Fold(contest, float(start.mean[place].sum())))
        agreed = np.array_equal(*choices.argmax(axis=-1))
        return cls(folds, split, 0.0 if agreed else TIED_CORRELATION)

    @property
    def block_size(self) -> int:
        return min(fold.contest.block_size for fold in self.folds)

    @cached_property
    def plugin(self) -> Floats:
        return np.asarray(np.mean([fold.contest.plugin for fold in self.folds], axis=0))

    @property
    def fallback_share(self) -> float:
        return float(np.mean([fold.fallback_share for fold in self.folds]))

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]:
        """Start values [draw, (logged, recommended)], and a bound on their error."""
        values, errors = zip(*(fold.contest.draw(rng, count) for fold in self.folds), strict=True)
        stretch = np.sqrt(1 + self.correlation)
        value = self.plugin + stretch * (np.mean(values, axis=0) - self.plugin)
        least, greatest = zip(*(fold.chosen.valuation.range for fold in self.folds), strict=True)
        return np.clip(value, min(least), max(greatest)), stretch * max(errors)


def _contest(belief: LogBelief, objective: Objective, chosen: Floats, start: Start) -> Contest:
    contenders = [logged_contender(belief, objective), supported(belief, objective, chosen)]
    return Contest(belief, contenders, start)


def _part(half: Log, whole: LogBelief, prior: PriorChoice, must_end: bool) -> LogBelief:
    """The belief of a half, which takes from the whole only where the process ends or moves on."""
    labels = _positions(whole, half.states)
    terminal = np.zeros(len(half.states), bool)
    leaving = np.zeros((len(half.states), len(half.actions)), bool)
    terminal[labels] = whole.space.terminal
    leaving[labels] = whole.counts.total(~self_loops(whole.counts)) > 0
    rows = Grouped.of(half)
    stuck = np.bincount(rows.state, rows.target != rows.state, rows.labels) == 0
    leaving[stuck & leaving.any(axis=-1)] = True
    return belief_from_rows(half, terminal, prior, rows, leaving, must_end)


def _positions(part: LogBelief, labels: NDArray[Any]) -> Integers:
    """Where each state of `part` stands among the `labels`."""
    return np.asarray(pd.Index(labels).get_indexer(pd.Index(part.space.states)))
