"""The advice as it is handed over: its changes, what each gains, and how sure the log is."""

from dataclasses import dataclass

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.logs.advice.shares import Bets
from dmfp.logs.advice.shrinkage import Leads
from dmfp.models.transitions import reciprocal
from dmfp.theory.maxima import maximum

NEGLIGIBLE_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class Advice:
    """Arrays [state, action], which are 0 at pairs that the log lacks."""

    change: Floats  # the share of the state's visits moved to the action; the rest stay as logged
    policy: Floats  # the same, with the logged frequencies filled in
    gain: Floats  # each change's expected part of the gain from the start
    gain_sd: Floats
    prob_optimal: Floats

    @classmethod
    def of(cls, policy: Floats, bets: Bets, prob_optimal: Floats) -> "Advice":
        """The least changes that make `policy`. Those of one state split its gain by their shares.

        With the logged policy's occupancy in `bets`, the parts sum exactly to the gain.
        """
        logged, leads = bets.logged, bets.leads
        kept = (policy * reciprocal(logged)).min(axis=-1, where=logged > 0, initial=1)
        change = policy - kept[:, None] * logged
        change[change < NEGLIGIBLE_SHARE] = 0
        moved = change.sum(axis=-1, keepdims=True)
        parts = change * reciprocal(moved)
        whole = moved > 1 - NEGLIGIBLE_SHARE
        change = np.where(whole, parts, change)
        policy = np.where(whole, change, change + (1 - moved) * logged)

        loadings = leads.loadings(policy - logged)
        shared = ((loadings @ leads.covariance) * loadings).sum(axis=-1)
        sd = np.sqrt(np.maximum(leads.local_variance(policy - logged) + shared, 0))
        gain, gain_sd = (
            parts * (bets.occupancy * per_visit)[:, None]
            for per_visit in (bets.advantage(policy), sd)
        )
        return cls(change, policy, gain, gain_sd, prob_optimal)


def chances_to_be_best(
    leads: Leads, live: Booleans, credible: Booleans, prob_null: float
) -> Floats:
    """Where no action matters, all tie. A pair too rare to be `credible` can at best tie."""
    best = leads.mean.max(axis=-1, keepdims=True, where=credible, initial=leads.mean.min())
    mean = np.where(live, np.minimum(leads.mean, best), -np.inf)
    chances = maximum(mean, np.sqrt(leads.marginal_variance())).chances
    tied = live * reciprocal(live.sum(axis=-1, keepdims=True))
    return np.asarray((1 - prob_null) * chances + prob_null * tied)
