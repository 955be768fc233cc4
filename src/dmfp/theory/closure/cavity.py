"""One state's view of the closure: what each action offers, and what the state then passes on.

Holding V_s fixed splits Q_sa into g V_s, which returns to s, and the rest, X_a. Then
V_s = max_a X_a / (1 - g_a) exactly, and no action's noise echoes through the state's own choice.
docs/closure.md derives the terms.
"""

from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.theory.closure.response import Response
from dmfp.theory.maxima import Maximum, maximum
from dmfp.theory.maxima.skewed import skewed_maximum

NEVER_LEAVES = 1e-10  # an action with 1 - g below this only postpones the choice
ROUNDING = 1e-13  # an sd below this share of the values stands for none


class ActionMoments(NamedTuple):
    """The moments of what each action adds to its state's value. Each is [state, action]."""

    advantage: Floats  # ȳ - m_s, where y = r + β m(s')
    own_variance: Floats  # u, the variance of the pair's own noise ξ
    return_probability: Floats  # g, the discounted chance of coming back to the state
    reaction: Floats  # c, the covariance of ξ with the noise in g
    downstream_variance: Floats  # of the action less the policy's average, due to other states


class Choice(NamedTuple):
    """How each state turns its actions' moments into a policy, and the noise that it passes on."""

    policy: Floats  # [state, action]: π, the slope of V_s in Q_sa
    residual: Floats  # [state]: of the equation for the mean of V
    noise: Floats  # [state]: d, the variance of ζ
    passed: Floats  # [state]: the part of d that other states' choices may take as independent
    curvature: Floats  # [state, action]: how fast the chance to win moves with the action's lead


def action_moments(
    response: Response, resolvent: Floats, values: Floats, noise: Floats
) -> ActionMoments:
    """Each pair's moments, given the mean `values` and the variance of each state's `noise`."""
    belief, discount, going = response.belief, response.discount, response.going
    shape, share, visits = belief.space.shape, 1 / (belief.concentration + 1), resolvent.diagonal()
    backup = response.backup(values)

    # Moments under P̄ of βG[s', s], the visits that an outcome s' pays to the pair's own state.
    back = discount * resolvent[going.next_state, going.pair // shape[1]]
    weighted, uniform = response.chance * back, discount * response.uniform
    first = going.total(weighted) + uniform * resolvent.sum(axis=0)[:, None]
    second = going.total(weighted * back)
    second += uniform * discount * np.einsum("ts,ts->s", resolvent, resolvent)[:, None]
    joint = going.total(weighted * going.returns(values, discount))
    joint += uniform * discount * (values @ resolvent)[:, None]
    reaction = share * (joint - first * (backup - belief.reward_mean)) / visits[:, None]

    onward, apart = np.zeros((2, backup.size))
    scatter = np.zeros(shape)
    if noise.any():
        scaled = resolvent * np.sqrt(noise)
        for pairs, rows in response.onward(scaled):
            state = pairs // shape[1]
            rows *= discount
            onward[pairs] = np.vecdot(rows, rows)
            rows -= scaled[state]
            rows[np.arange(len(pairs)), state] = 0
            apart[pairs] = np.vecdot(rows, rows)
        # The variance over outcomes of βδV(s'). The state's own noise would feed on itself.
        scatter = discount**2 * response.expect(np.vecdot(scaled, scaled)) - onward.reshape(shape)
        scatter -= (second - first**2) * noise[:, None]
    local = belief.step_variance(values, discount) + share * np.maximum(scatter, 0)
    advantage, returning = backup - values[:, None], first / visits[:, None]
    return ActionMoments(
        advantage, local * belief.space.live, returning, reaction, apart.reshape(shape)
    )


def followed(pair: ActionMoments, visits: Floats, policy: Floats, counts: Floats | None) -> Choice:
    """The choice of a fixed `policy`, Dirichlet over its `counts` if any. `visits` is diag G."""
    residual = (policy * (pair.advantage + policy * visits[:, None] * pair.reaction)).sum(axis=-1)
    noise = (policy**2 * pair.own_variance).sum(axis=-1)
    if counts is not None:
        weight = policy / (counts.sum(axis=-1, keepdims=True) + 1)
        lead = pair.advantage - (policy * pair.advantage).sum(axis=-1, keepdims=True)
        noise += (
            weight * (lead**2 + (1 - policy) * pair.own_variance + pair.downstream_variance)
        ).sum(axis=-1)
        residual += visits * (weight * lead * pair.return_probability).sum(axis=-1)
    return Choice(policy, residual, noise, noise, np.zeros(policy.shape))


def chosen(response: Response, pair: ActionMoments, values: Floats, policy: Floats) -> Choice:
    """The choice of the best action, given each `pair`'s moments under the last `policy`."""
    belief = response.belief
    leaving = 1 - pair.return_probability
    open_ = belief.space.live & (leaving > NEVER_LEAVES * (response.discount == 1))
    repeats = reciprocal(leaving * open_)
    mean = repeats * pair.advantage
    # Independent variables with these variances differ as much as the correlated ones do.
    shared = (
        repeats**2 * pair.downstream_variance / np.maximum(1 - _normalised(policy * leaving), 1e-9)
    )
    variance = repeats**2 * pair.own_variance + shared
    sd = np.maximum(np.sqrt(variance), max(ROUNDING * np.abs(values).max(), 1e-100))
    third = belief.return_cumulant(values, response.discount, order=3)
    skew = third * (repeats / sd) ** 3
    # A terminal state has no action; its first action stands in, with no weight in the policy.
    stand_in = ~open_.any(axis=-1, keepdims=True) & (np.arange(policy.shape[1]) == 0)
    best = _best(belief, np.where(open_ | stand_in, mean, -np.inf), sd, skew, repeats)

    slope = best.chances * repeats
    per_visit, policy = reciprocal(slope.sum(axis=-1)), _normalised(slope)
    own = np.maximum(best.variance - (best.chances**2 * shared).sum(axis=-1), 0)
    noise = own * per_visit**2 * (variance > 0).any(axis=-1)
    # By Poincaré's inequality, the state's own parameters account for at most π·u.
    passed = np.minimum(noise, (policy * pair.own_variance).sum(axis=-1))
    # By Stein's lemma, the gain over the average action is the curvature times the spread.
    gain = np.maximum(best.mean - (best.chances * mean).sum(axis=-1), 0)
    spread = (best.chances * (1 - best.chances) * sd**2).sum(axis=-1)
    curvature = (
        best.chances * (per_visit * gain / (spread + 1e-6 * best.variance + 1e-250))[:, None]
    )
    # Only the winner's noise is repeated, so the reaction gives no action a chance to win.
    residual = best.mean * per_visit + (policy * repeats * pair.reaction).sum(axis=-1)
    return Choice(policy, residual, noise, passed, curvature)


def _best(belief: Belief, mean: Floats, sd: Floats, skew: Floats, repeats: Floats) -> Maximum:
    """The maximum by three moments, and by the rewards' own law as far as they are the noise."""
    law = belief.reward_law
    if law.gaussian:
        return skewed_maximum(mean, sd, skew)
    law_skew = np.broadcast_to(
        np.nan_to_num(law.distribution.stats("s"), posinf=0, neginf=0), sd.shape
    )
    share = belief.reward_sd * repeats / sd
    rough = skewed_maximum(mean, sd, skew + law_skew * share**3)
    exact, fitted = maximum(mean, sd, law=law), skewed_maximum(mean, sd, law_skew)
    # What three moments miss begins with the fourth cumulant.
    weight = (rough.chances * share**4).sum(axis=-1)
    return Maximum(
        rough.mean + weight * (exact.mean - fitted.mean),
        rough.variance + weight * (exact.variance - fitted.variance),
        _normalised(
            np.maximum(rough.chances + weight[:, None] * (exact.chances - fitted.chances), 0)
        ),
    )


def _normalised(weights: Floats) -> Floats:
    return weights * reciprocal(weights.sum(axis=-1, keepdims=True))
