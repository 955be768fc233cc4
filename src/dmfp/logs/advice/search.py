"""Policy iteration on shrunken leads, which changes the logged policy only as far as is safe."""

from dataclasses import replace

import numpy as np
from scipy.special import entr

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.estimates import Estimates, Estimator
from dmfp.logs.advice.evaluation import Evaluator
from dmfp.logs.advice.parking import parked
from dmfp.logs.advice.result import Advice, chances_to_be_best
from dmfp.logs.advice.shares import Bets
from dmfp.logs.advice.shrinkage import LeadModel
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.models.transitions import reciprocal
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective

DEFAULT_CAUTION = 2.0
MAX_ITERATIONS = 10
MAX_RETREATS = 2
SETTLED = 0.01  # the search stops at an improvement of this share of the gain
FREQUENCY_SHARE = 0.3  # of a state's weight, which comes from its rows and not from its occupancy
ROWS_PER_LOG = 0.3  # to take more, a pair needs this many rows times ln(the usual action's rows)
MIN_EXIT_SHARE = 0.5  # at β = 1, some way out keeps this much of its logged frequency


def advise(
    belief: LogBelief, objective: Objective, start: Floats, caution: float = DEFAULT_CAUTION
) -> Advice:
    """The changes whose gain from `start` [state] has the greatest mean less `caution` sds.

    There are none unless that is positive, and the odds that actions matter at all exceed caution².
    At β = 1 the logged policy must end, and the advice then ends too.
    """
    mdp, temperature = belief.mean_mdp, objective.temperature
    logged, visits = logged_policy(belief)
    graph = Graph(mdp) if objective.episodic else None
    if graph:
        graph.require_ending(logged, "the logged policy")
    evaluator = Evaluator.of(mdp, objective.discount, objective.horizon, logged, start)
    estimator, model = Estimator(belief, logged, evaluator.discount), LeadModel(visits)
    frequencies = visits.sum(axis=-1) / (visits.sum() or 1)
    credible = _credible(visits)
    takers = credible & ((visits > 0).sum(axis=-1, keepdims=True) > 1)

    bonus = temperature * entr(logged).sum(axis=-1)
    estimates = estimator.estimates(*evaluator.values(logged, bonus), logged)
    sizes = model.sizes(estimates)
    shown = 1 - sizes.prob_null > caution**2 * sizes.prob_null

    def bets_on(estimates: Estimates, occupancy: Floats) -> Bets:
        leads = model.leads(estimates, sizes)
        weights = occupancy + FREQUENCY_SHARE * (occupancy.sum() * frequencies - occupancy)
        if not shown:  # only a temperature can then make a change worth its risk
            leads = replace(leads, mean=np.zeros(logged.shape))
        return Bets(leads, logged, takers, weights, temperature, caution)

    def revalued(policy: Floats, bets: Bets) -> Bets:
        """Evaluate on shrunken leads: in the plug-in model, with a bonus for the difference."""
        mixed = _mixed(policy, logged, bets.leads.trust)
        lead = bets.advantage(policy) - ((mixed - logged) * bets.leads.estimate).sum(axis=-1)
        estimates = estimator.estimates(*evaluator.values(mixed, bonus + lead), mixed)
        return bets_on(estimates, evaluator.occupancy(policy))

    policy, bets = logged, bets_on(estimates, evaluator.logged_occupancy)
    for left in reversed(range(MAX_ITERATIONS if shown or temperature else 0)):
        before, policy = bets.worth(policy), bets.improved(policy)
        gain = bets.occupancy @ bets.advantage(policy)
        last = not left or abs(bets.worth(policy) - before) <= SETTLED * abs(gain)
        policy = bets.simplified(policy) if last else policy
        if graph:  # states from which the policy would all but never end stay as logged
            exits = (logged > 0) & (policy >= MIN_EXIT_SHARE * logged)
            trapped = graph.trapped(exits)[:, None]
            policy, takers = np.where(trapped, logged, policy), takers & ~trapped
        bets = revalued(policy, bets)
        if last:
            break

    # The last step can park the process in a rarely seen loop, which only its new occupancy shows.
    for _ in range(MAX_RETREATS):
        drags = (bets.drags(policy) | parked(policy, bets, evaluator))[:, None]
        if not drags.any():
            break
        policy = np.where(drags, logged, policy)
        bets = revalued(policy, bets)
    policy = np.where(bets.advantage(policy)[:, None] > 0, policy, logged)
    policy = policy if bets.worth(policy) > 0 else logged
    leads = bets.leads if shown else model.leads(estimates, sizes)
    chances = chances_to_be_best(leads, logged > 0, credible, sizes.prob_null)
    return Advice.of(policy, replace(bets, occupancy=evaluator.logged_occupancy), chances)


def _credible(visits: Floats) -> Booleans:
    """The pairs with enough rows to be advised.

    One row says nothing of its own spread, and an action that is all but never taken may have been
    kept for cases that the state does not show.
    """
    usual = visits.max(axis=-1, keepdims=True)
    return np.asarray((visits > 0) & (visits >= ROWS_PER_LOG * np.log(np.maximum(usual, 1))))


def _mixed(policy: Floats, logged: Floats, trust: Floats) -> Floats:
    """The policy whose plug-in Q moves with the next states' values as the shrunken Q does."""
    doubted = (1 - trust) * logged
    share = (policy * (1 - trust)).sum(axis=-1) * reciprocal(doubted.sum(axis=-1))
    return np.asarray(policy * trust + share[:, None] * doubted)
