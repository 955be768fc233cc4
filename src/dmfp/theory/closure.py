"""The moment closure: self-consistent means and covariances of Q, for any belief."""

from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.clark import clark
from dmfp.theory.moments import ValueMoments
from dmfp.theory.response import Response

TOLERANCE = 1e-5
MOST_STEPS = 300


class Settled(NamedTuple):
    moments: ValueMoments
    covariance: Floats
    scatter: Floats


def closure(belief: Belief, objective: Objective) -> ValueMoments:
    return settle(belief, objective).moments


def settle(
    belief: Belief, objective: Objective, start: Settled | None = None, tolerance: float = TOLERANCE
) -> Settled:
    """Solve the closure to `tolerance`, in standard deviations, from a similar belief's `start`."""
    space, discount, counts = belief.space, objective.discount, belief.counts
    mdp, response = belief.mean_mdp, Response(belief, discount)
    own, share = np.eye(space.shape[1]), 1 / (belief.concentration + 1)
    if start is None:
        plugin = Solver.of(mdp, objective).solution
        mean, scatter = plugin.q[0], np.zeros(space.shape)
        covariance = belief.step_variance(plugin.v[0], discount)[..., None] * own
    else:
        mean, covariance, scatter = start.moments.q_mean, start.covariance, start.scatter
    for _ in range(MOST_STEPS):
        q_var = np.einsum("saa->sa", covariance)
        if objective.policy is None:
            apart = np.maximum(q_var + q_var.mean(-1, keepdims=True) - 2 * covariance.mean(-1), 0)
            apart = np.maximum(apart - apart.mean(-1, keepdims=True) / 2, 0)
            apart *= len(own) / max(len(own) - 1, 1)
            barred = ~space.available & ~space.terminal[:, None]
            values, top, policy = clark(np.where(barred, -np.inf, mean), np.sqrt(apart))
            values, policy = values * ~space.terminal, policy * space.live
            kink = np.maximum(top - (policy**2 * apart).sum(-1), 0) * ~space.terminal
        else:
            policy, kink = objective.policy, np.zeros(len(mean))
            values = (policy * mean).sum(-1)
        green = response.green(policy)
        local = belief.step_variance(values, discount) + scatter
        noise = (policy**2 * local).sum(-1) + kink
        v_var = green**2 @ noise
        onward = response.covariance(green, noise)
        second = mdp.transitions.expect(v_var[None])[0]
        scatter = discount**2 * share * np.maximum(second - np.einsum("saa->sa", onward), 0)
        backup = mdp.rewards + discount * mdp.transitions.expect(values[None])[0]
        state = counts.pair // len(own)
        back = green[np.minimum(counts.next_state, len(green) - 1), state] * ~counts.ends
        back *= counts.weight / counts.of_pair(belief.concentration)
        returns = counts.total(back) + response.uniform * green.sum(axis=0)[:, None]
        joint = counts.total(back * counts.returns(values, discount))
        joint += response.uniform * (discount * values @ green)[:, None]
        reaction = discount * policy * share * (joint - returns * (backup - belief.reward_mean))
        echo = discount * (policy * local)[..., None] * returns[:, None]
        covariance = local[..., None] * own + discount**2 * onward + echo + echo.swapaxes(1, 2)
        residual = (backup + reaction - mean) * space.live
        shift = green @ (policy * residual).sum(-1)
        step = residual + discount * mdp.transitions.expect(shift[None])[0]
        mean, variance = mean + step, np.einsum("saa->sa", covariance)
        sd = np.sqrt(variance)
        change = max(np.abs(step).max(), np.abs(sd - np.sqrt(q_var)).max())
        if change <= tolerance * sd.max() + 1e-10 * np.abs(mean).max():
            return Settled(ValueMoments(mean, variance, values + shift, v_var), covariance, scatter)
    raise ConvergenceError(f"the closure still moved by {change:.3g} after {MOST_STEPS} steps")
