"""Reward noise that makes the intervals of a logged belief honest at few visits, and its limits."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.logs.belief import LogBelief
from dmfp.models.outcomes import Outcomes
from dmfp.models.transitions import DenseTransitions, Transitions, reciprocal


def widened(belief: LogBelief, values: Floats, discount: float, optimal: bool = False) -> LogBelief:
    """Bring each pair's variance to (SS + (2 SS + τ²) / n) / (n² - n + 1), at plug-in `values`.

    SS sums the squared deviations of r + βV(s') over the pair's n rows, and τ² pools them over all
    pairs. A cut-off row counts for the reward only. A belief with no log is returned as it is.

    An unseen outcome would also end a stay in one state, so it cannot pay at every step of a stay
    that is longer than the pair has rows. An `optimal` policy would farm that, so it is damped.
    """
    live, rows, moves = belief.space.live, belief.evidence.visits, belief.concentration
    between = belief.return_moment(values, discount)
    of_moves, of_rewards = between * moves, belief.evidence.reward_scatter
    repeats = np.maximum(moves - 1, 0)[live].sum()
    if repeats:
        damping = _stay_damping(belief, discount) if optimal else 1.0
        pooled = (of_moves[live].sum() * damping**2 + of_rewards[live].sum()) / repeats
    else:  # no pair was tried twice, so only the spread between pairs gives a scale
        pooled = belief.counts.returns(values, discount) + belief.counts.of_pair(belief.reward_mean)
        pooled = pooled.var()
    wanted = _variance_of_mean(of_moves, pooled, moves) + _variance_of_mean(of_rewards, 0.0, rows)
    noise = np.maximum(wanted - between / (moves + 1), 0)
    return replace(belief, reward_sd=np.sqrt(noise) * live)


def _variance_of_mean(scatter: Floats, pooled: Floats | float, rows: Floats) -> Floats:
    """The term 2 SS / n allows for the error of SS itself, as Student's t does to first order."""
    return np.asarray((scatter + (2 * scatter + pooled) * reciprocal(rows)) / (rows**2 - rows + 1))


def self_loops(counts: Outcomes) -> Booleans:
    """The outcomes that lead back to their own state."""
    return counts.next_state == counts.pair // counts.shape[1]


def _stay_damping(belief: LogBelief, discount: float) -> Floats:
    """The length of a stay if one more row left the state, over its length in the plug-in model."""
    counts, moves = belief.counts, belief.concentration
    staying = discount * counts.total(counts.weight * self_loops(counts))
    return np.asarray((1 - staying * reciprocal(moves)) / (1 - staying / (moves + 1)))


def stay_bias(belief: LogBelief, values: Floats, policy: Floats, discount: float) -> Floats:
    """The reward [state, action] that drawn stays add on average, to second order.

    The length of a stay, 1 / (1 - βp), is convex in p, so drawn stays outlast the logged ones.
    Along a slow chain that outgrows the error. It is β π G(s, s) Cov(1[s' = s], y) over
    n + 1, with y = r + βV(s') and G(s, s) the length of a stay under the `policy`.
    """
    counts, share = belief.counts, reciprocal(belief.concentration)
    staying, returns = counts.weight * self_loops(counts), counts.returns(values, discount)
    lead = returns - counts.of_pair(counts.total(counts.weight * returns) * share)
    chance = (policy * counts.total(staying) * share).sum(axis=-1, keepdims=True)
    length = reciprocal(np.maximum(1 - discount * chance, 0))
    covariance = counts.total(staying * lead) * share
    return np.asarray(discount * policy * length * covariance / (belief.concentration + 1))


def stay_chances(transitions: Transitions, pairs: Integers) -> Floats:
    """P(s | s, a) [draw, pair], for `pairs` numbered state * actions + action."""
    draws, states, actions = transitions.scale.shape
    state, action = np.divmod(pairs, actions)
    if isinstance(transitions, DenseTransitions):
        weights = transitions.weights[:, state, action, state]
    else:
        first = states * np.arange(draws)[:, None]
        rows, columns = (first * actions + pairs).ravel(), (first + state).ravel()
        weights = np.reshape(sum(part[rows, columns] for part in transitions.parts), (draws, -1))
    return np.asarray(weights * transitions.scale[:, state, action])


def value_range(
    belief: LogBelief, discount: float, horizon: int | None, temperature: float
) -> tuple[float, float]:
    """The least and greatest return that the logged rewards allow; unbounded without a log.

    An episode collects rewards that go on, and at most one that ends. The return is monotone in
    its length, so the extremes are the shortest and the longest.
    """
    if horizon == 0:
        return -np.inf, np.inf
    entropy = temperature * np.log(belief.space.shape[1])
    going_on, ending = belief.evidence.reward_range + np.array([0, entropy])
    steps = np.inf if horizon is None else horizon

    def collected(steps: float) -> Floats:
        weight = steps if discount == 1 else (1 - discount**steps) / (1 - discount)
        return np.asarray(going_on * np.where(going_on == 0, 0, weight))

    returns = [ending, collected(steps - 1) + discount ** (steps - 1) * ending]
    if horizon is not None or discount < 1:
        returns.append(collected(steps))
    least, greatest = np.transpose(returns)
    if np.isnan(least).all():  # it never ends, which the solver reports
        return -np.inf, np.inf
    return float(np.nanmin(least)), float(np.nanmax(greatest))
