"""The moment closure: self-consistent means and variances of the values, for any belief.

Each state adds independent noise ζ of variance d, which spreads as δV = G ζ. The unknowns are the
mean values m, the policy π behind G, and d. docs/closure.md derives their equations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError, InputError
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.closure.cavity import ActionMoments, Choice, action_moments, chosen, followed
from dmfp.theory.closure.coupling import coupled_response
from dmfp.theory.closure.response import Response
from dmfp.theory.moments import ValueMoments

MAX_STATES = 5000  # G is dense: 200 MB a copy, and several seconds a step
TOLERANCE = 1e-4  # in standard deviations; a hundredth of the closure's own error
MAX_STEPS = 300
PATIENCE = 20  # steps
MIN_DAMPING = 0.1
MAX_COUPLING = 4  # times the variance without it; beyond, the sd was always 30% off or more


@dataclass(frozen=True, eq=False)
class Settled:
    """A fixed point of the closure. Its costly variances are computed when first asked for."""

    response: Response
    resolvent: Floats
    pair: ActionMoments
    choice: Choice
    v_mean: Floats

    @cached_property
    def q_mean(self) -> Floats:
        """The posterior mean of Q [state, action].

        ȳ, plus the reaction: a pair's noise changes how often the pair is met again.
        """
        reaction = self.choice.policy * self.resolvent.diagonal()[:, None] * self.pair.reaction
        return self.response.backup(self.v_mean) + reaction

    @cached_property
    def moments(self) -> ValueMoments:
        """The posterior means and variances of Q and V.

        Var Q = u + β² W diag(d) Wᵀ + 2β W[s] Cov(ξ, ζ_s), with W = P̄G, and the coupling.
        """
        response, resolvent, pair, choice = self.response, self.resolvent, self.pair, self.choice
        discount, policy, visits = response.discount, choice.policy, resolvent.diagonal()[:, None]
        independent = resolvent * choice.noise
        coupled = independent + coupled_response(response, resolvent, pair, choice)
        onward = np.zeros(policy.size)
        for (pairs, rows), (_, weighted) in zip(
            *map(response.onward, (resolvent, coupled)), strict=True
        ):
            onward[pairs] = _corrected(np.vecdot(rows, weighted), rows**2 @ choice.noise)
        leading = np.vecdot(resolvent, independent)
        v_var = _corrected(np.vecdot(resolvent, coupled), leading)
        if v_var.sum() > MAX_COUPLING * leading.sum():
            raise ConvergenceError(
                "the closure's series does not converge: its correction for states that switch "
                f"actions together multiplies the variance by {v_var.sum() / leading.sum():.2g}. "
                'Loops of nearly tied actions do this; use method="sampling"'
            )

        # A maximum cuts off a long lower tail, and then ζ follows ξ less closely than π says.
        linear = (policy**2 * pair.own_variance).sum(axis=-1)
        closeness = np.sqrt(np.minimum(choice.noise * reciprocal(linear), 1))[:, None]
        echo = 2 * pair.return_probability * visits * closeness * policy * pair.own_variance
        q_var = pair.own_variance + echo + discount**2 * onward.reshape(policy.shape)
        return ValueMoments(self.q_mean, q_var, self.v_mean, v_var)


def closure(belief: Belief, objective: Objective) -> ValueMoments:
    """The posterior means and variances of Q and V, by the moment closure."""
    return settle(belief, objective).moments


def settle(
    belief: Belief, objective: Objective, start: Settled | None = None, tolerance: float = TOLERANCE
) -> Settled:
    """Take Newton steps until no mean or sd moves by `tolerance` standard deviations.

    They begin at the plug-in solution, or at `start`, that of a similar belief.
    """
    states = belief.space.shape[0]
    if states > MAX_STATES:
        raise InputError(
            f'method "closure" takes at most {MAX_STATES:,} states, and this belief has '
            f"{states:,}; use sampling, dmfp or pombu"
        )
    plugin = Solver.of(belief.mean_mdp, objective)
    if start is None:
        values, policy, passed = plugin.solution.v[0], plugin.policy, np.zeros(states)
    else:
        values, policy, passed = start.v_mean, start.choice.policy, start.choice.passed
    response = Response(belief, objective.discount)
    resolvent = response.resolvent(policy)
    sd, changes, widest = np.sqrt(resolvent**2 @ passed), [], []
    # Undiscounted, a share of the last policy keeps the next one from never ending.
    may_loop = objective.discount == 1 and objective.policy is None and plugin.graph.looping.any()
    damping = most_damping = 0.8 if may_loop else 1.0
    for steps in range(1, MAX_STEPS + 1):
        pair = action_moments(response, resolvent, values, passed)
        if objective.policy is None:
            choice = chosen(response, pair, values, policy)
            policy = policy + damping * (choice.policy - policy)
            resolvent = response.resolvent(policy)
        else:
            choice = followed(pair, resolvent.diagonal(), objective.policy, objective.policy_counts)
        shift = resolvent @ choice.residual
        values = values + damping * shift
        passed = passed + damping * (choice.passed - passed)
        last_sd, sd = sd, np.sqrt(resolvent**2 @ choice.passed)
        rounding = np.abs(values).max() * min(1e-11 * resolvent.sum(axis=-1).max(), 1e-6) + 1e-90
        moved = np.maximum(np.abs(shift), np.abs(sd - last_sd) / damping) - rounding
        change = float((moved / (sd + 0.1 * sd.max() + rounding)).max())
        if change <= tolerance:
            return Settled(response, resolvent, pair, choice, values)
        changes.append(change)
        widest.append(float(sd.max()))
        if _running_away(changes, widest):
            break
        faster = steps < 3 or change < changes[-2]
        damping = np.clip(damping * (1.1 if faster else 0.6), MIN_DAMPING, most_damping)
    raise ConvergenceError(
        f"the closure did not settle: step {steps} moved it by {change:.2g} standard deviations, "
        f"where {tolerance:g} was wanted, and the largest sd went from {widest[0]:.3g} to "
        f'{widest[-1]:.3g}. Loops that few counts leave can do this; use method="sampling"'
    )


def _running_away(changes: list[float], widest: list[float]) -> bool:
    """Whether the largest sd has exploded, or keeps doubling while the steps get no shorter."""
    if len(widest) > PATIENCE + 5:
        earlier = -1 - PATIENCE
        if widest[-1] > 2 * widest[earlier] and changes[-1] > changes[earlier] / 2:
            return True
    return not widest[-1] <= 1e4 * max(widest[:3])


def _corrected(coupled: Floats, independent: Floats) -> Floats:
    """The coupling is one term of a series, so it may take away half of a variance at most."""
    return np.maximum(coupled, independent / 2)
