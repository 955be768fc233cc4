"""Recommend a policy, and score it on rows that did not choose it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dmfp.arrays import Floats, Integers
from dmfp.models.belief import Belief
from dmfp.models.grouped import Grouped
from dmfp.models.halves import halves
from dmfp.models.log import Log
from dmfp.models.logged import Prior, TooShortError, belief_from_rows, logged_policy
from dmfp.models.widening import stays, widened
from dmfp.sampling.comparison import Contender, Contest, Start
from dmfp.sampling.values import Valuation
from dmfp.solvers.ending import finite_solver, may_dawdle
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.solvers.occupancy import occupancy
from dmfp.solvers.solver import Solver


def recommended(belief: Belief, objective: Objective, start: Floats) -> Floats:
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


def supported(belief: Belief, objective: Objective, policy: Floats) -> Contender:
    """`policy`, but acting as logged where the log lacks its pair or it would not end."""
    space = belief.space
    policy = policy * space.live
    share = (1 - policy.sum(axis=-1)) * ~space.terminal
    share[share < 1e-12] = 0
    logged, _ = logged_policy(belief)
    policy = policy + share[:, None] * logged
    if may_dawdle(objective):
        trapped = Graph(belief.mean_mdp).trapped(policy)
        policy[trapped], share[trapped] = logged[trapped], 1
    valuation = Valuation(belief, replace(objective, policy=policy))
    return Contender(valuation, share if share.any() else None)


def logged_contender(belief: Belief, objective: Objective) -> Contender:
    policy, counts = logged_policy(belief)
    return Contender.of(belief, replace(objective, policy=policy, policy_counts=counts))


@dataclass(frozen=True, eq=False)
class Fold:
    """One half of a log, with the policy that the other half chose."""

    belief: Belief
    start: Start
    chosen: Contender
    start_share: float = 1.0  # of the start distribution, on states that this half knows

    def contest(self, objective: Objective) -> Contest:
        """The logged policy, then the chosen one."""
        contenders = [logged_contender(self.belief, objective), self.chosen]
        return Contest(self.belief, contenders, self.start)

    @property
    def fallback_share(self) -> float:
        """The share of the occupancy in which the chosen policy could not be followed."""
        objective, share, fallen = self.chosen.valuation.objective, self.chosen.logged_share, 0.0
        if share is not None and objective.policy is not None:
            mdp, start = self.belief.mean_mdp, self.start.mean
            time = occupancy(mdp, objective.policy, start, objective.discount, objective.horizon)
            fallen = float(time @ share / (time.sum() or 1))
        return 1 - self.start_share * (1 - fallen)


def cross_folds(
    log: Log,
    whole: Belief,
    objective: Objective,
    start: Start,
    prior: Prior,
    rng: np.random.Generator,
) -> tuple[list[Fold], str | None]:
    """Each half scoring the other's choice, and how the log was split.

    A log too short to halve gives one fold, which falls back to the logged policy everywhere.
    """
    *logs, split = halves(log, rng)
    labels, leaving = (
        positions(whole, log.states),
        np.zeros((len(log.states), len(log.actions)), bool),
    )
    terminal = np.isin(np.arange(len(log.states)), labels[whole.space.terminal])
    leaving[labels] = whole.counts.total(~stays(whole.counts)) > 0
    try:
        beliefs = [
            belief_from_rows(
                half, terminal, prior, Grouped.of(half), leaving, may_dawdle(objective)
            )
            for half in logs
        ]
        places = [positions(belief, whole.space.states) for belief in beliefs]
        if not all(start.weights[place].any() for place in places):
            raise TooShortError
    except TooShortError:
        return [Fold(whole, start, logged_contender(whole, objective))], None
    folds = []
    for chooser, scorer in ((0, 1), (1, 0)):
        policy = np.zeros(whole.space.shape)
        policy[places[chooser]] = recommended(
            beliefs[chooser], objective, start.mean[places[chooser]]
        )
        belief, place = beliefs[scorer], places[scorer]
        # Half of the counts each, so that the mean of the two folds is as sure as the whole.
        own_start = replace(start, weights=start.weights[place] / 2)
        chosen = supported(belief, objective, policy[place])
        folds.append(Fold(belief, own_start, chosen, float(start.mean[place].sum())))
    return folds, split


def positions(part: Belief, labels: NDArray[Any]) -> Integers:
    """Where each state of `part` stands among the `labels`."""
    return np.asarray(pd.Index(labels).get_indexer(pd.Index(part.space.states)))
