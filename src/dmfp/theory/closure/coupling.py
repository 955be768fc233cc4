"""The variance that comes of states changing their actions together.

The closure takes each state's choice as independent. Yet one uncertain reward sways the choices of
every state that can reach it, which then come to collect it more often. This is the leading
correction for that, of second order in the covariance between the leads of two states' actions.
"""

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.transitions import reciprocal
from dmfp.theory.choice import ActionMoments, Choice
from dmfp.theory.closure.response import Response

MAX_PAIRS = 768  # the work grows as their square; those that sway the values most are kept


def coupled_response(
    response: Response, resolvent: Floats, pair: ActionMoments, choice: Choice
) -> Floats:
    """The correction to the values' covariance for states that switch actions together.

    It is G M [state, state], with G the `resolvent`: Cov V gains the symmetric part of G M Gᵀ.
    """
    actions, leaving = choice.policy.shape[1], 1 - pair.return_probability
    repeats = reciprocal(leaving * (choice.curvature > 0))
    spread = repeats**2 * (pair.downstream_variance + (1 - choice.policy) * pair.own_variance)
    sway = (choice.curvature * spread * np.linalg.norm(resolvent, axis=0)[:, None]).ravel()
    pairs = np.sort(np.argsort(-sway, kind="stable")[:MAX_PAIRS])
    pairs = pairs[sway[pairs] > 1e-6 * sway.max()]
    if not len(pairs):
        return np.zeros(resolvent.shape)
    state, every = pairs // actions, np.arange(len(pairs))

    # An action's lead over its state's average: its response to each ζ, and covariance with each.
    lead = response.discount * response.onward_of(pairs, resolvent) - resolvent[state]
    lead *= repeats.ravel()[pairs, None]
    lead[every, state] = 0
    own = choice.policy * pair.own_variance * repeats
    chances = choice.policy * leaving * resolvent.diagonal()[:, None]
    own = (own - (chances * own).sum(axis=-1, keepdims=True)).ravel()[pairs]
    with_noise = lead * choice.noise
    with_noise[every, state] = own
    through = lead[:, state]
    between = with_noise @ lead.T + through * own  # Cov of two leads in different states
    between[state[:, None] == state] = 0

    curvature = choice.curvature.ravel()[pairs]
    joint = curvature[:, None] * between * curvature
    states, starts = np.unique(state, return_index=True)
    # Switching together changes the mean response to each ζ, and correlates the maxima's kinks.
    coupling = 2 * np.add.reduceat(joint * through, starts) @ with_noise
    kinks = np.add.reduceat(np.add.reduceat(joint * between, starts), starts, axis=1)
    coupling[:, states] += kinks / 2
    return np.asarray(resolvent[:, states] @ coupling)
