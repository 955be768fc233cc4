"""Policy iteration on shrunken leads, which changes the logged policy only as far as is safe."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import entr

from dmfp.arrays import Floats
from dmfp.logs.advice.estimates import Estimator
from dmfp.logs.advice.evaluation import Evaluator
from dmfp.logs.advice.shares import Bets
from dmfp.logs.advice.shrinkage import LeadModel, Leads
from dmfp.logs.belief import LogBelief, logged_policy
from dmfp.models.transitions import reciprocal
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective
from dmfp.theory.maxima import maximum

DEFAULT_CAUTION = 2.0
ITERATIONS = 4
REFITS = 2
OWN_OCCUPANCY = 0.5
MAX_NULL = 0.2
MIN_EXIT_SHARE = 0.5  # at β = 1, some way out keeps this much of its logged frequency
NEGLIGIBLE_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class Advice:
    """Arrays [state, action], which are 0 at pairs that the log lacks."""

    change: Floats  # the share of the state's visits moved to the action; the rest stay as logged
    policy: Floats  # the same, with the logged frequencies filled in
    gain: Floats  # each change's expected part of the gain from the start
    gain_sd: Floats
    prob_optimal: Floats


def advise(
    belief: LogBelief, objective: Objective, start: Floats, caution: float = DEFAULT_CAUTION
) -> Advice:
    """The changes whose gain from `start` has the greatest mean less `caution` sds."""
    mdp, live, temperature = belief.mean_mdp, belief.space.live, objective.temperature
    logged, visits = logged_policy(belief)
    graph = Graph(mdp) if objective.discount == 1 and objective.horizon is None else None
    if graph:
        graph.require_ending(logged, "the logged policy")
    evaluator = Evaluator.of(mdp, objective.discount, objective.horizon, logged, start)
    estimator, model = Estimator(belief, logged, evaluator.discount), LeadModel(visits, live)
    frequencies = visits.sum(axis=-1) / (visits.sum() or 1)

    free = live & (live.sum(axis=-1, keepdims=True) > 1)
    policy = mixed = logged
    bonus, occupancy = temperature * entr(logged).sum(axis=-1), evaluator.logged_occupancy
    for iteration in range(ITERATIONS + 1):
        q, values = evaluator.values(mixed, bonus)
        estimates = estimator.estimates(q, values, mixed)
        if iteration < REFITS:
            sizes = model.sizes(estimates)
            if not iteration:
                prob_null = sizes.prob_null
        leads = model.leads(estimates, sizes)
        weights = OWN_OCCUPANCY * occupancy + (1 - OWN_OCCUPANCY) * occupancy.sum() * frequencies
        bets = Bets(leads, logged, free, weights, temperature, caution)
        if iteration == ITERATIONS:
            break
        policy = bets.improved(policy if iteration else None)
        if iteration == ITERATIONS - 1:
            policy = bets.simplified(policy)
        if graph:
            trapped = graph.trapped(live & (policy >= MIN_EXIT_SHARE * logged))[:, None]
            policy, free = np.where(trapped, logged, policy), free & ~trapped
        mixed = _mixed(policy, logged, leads)
        bonus = bets.advantage(policy) - ((mixed - logged) * estimates.deviation).sum(axis=-1)
        bonus += temperature * entr(logged).sum(axis=-1)
        occupancy = evaluator.occupancy(mixed)

    sure = weights @ bets.advantage(policy) > caution * bets.risk(policy)[0]
    if not sure or (prob_null > MAX_NULL and not temperature):
        policy = logged
    return _advice(replace(bets, occupancy=evaluator.logged_occupancy), policy, prob_null)


def _mixed(policy: Floats, logged: Floats, leads: Leads) -> Floats:
    """The policy whose plug-in value moves with the next states' values as the shrunken one does."""
    doubted = (1 - leads.trust) * logged
    share = (policy * (1 - leads.trust)).sum(axis=-1) * reciprocal(doubted.sum(axis=-1))
    return np.asarray(policy * leads.trust + share[:, None] * doubted)


def _advice(bets: Bets, policy: Floats, prob_null: float) -> Advice:
    logged, leads, live = bets.logged, bets.leads, bets.logged > 0
    kept = np.where(live, policy * reciprocal(logged), 1).min(axis=-1, keepdims=True)
    change = policy - kept * logged
    change[change < NEGLIGIBLE_SHARE] = 0
    moved = change.sum(axis=-1, keepdims=True)
    policy = change + np.where(moved > 1 - NEGLIGIBLE_SHARE, 0, 1 - moved) * logged

    parts = change * reciprocal(moved)
    own, shared = leads.variances(policy - logged)
    gain = bets.occupancy * bets.advantage(policy)
    gain_sd = bets.occupancy * np.sqrt(own + (shared**2).sum(axis=-1))

    variance = leads.own_variance + (leads.shared_loading**2).sum(axis=-1)
    chances = maximum(np.where(live, leads.mean, -np.inf), np.sqrt(variance)).chances
    tied = live * reciprocal(live.sum(axis=-1, keepdims=True))
    prob_optimal = (1 - prob_null) * chances + prob_null * tied
    return Advice(change, policy, parts * gain[:, None], parts * gain_sd[:, None], prob_optimal)
