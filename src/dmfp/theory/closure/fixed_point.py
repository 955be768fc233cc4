"""The moment closure: self-consistent means and variances of the values, for any belief.

Each state adds independent noise ζ of variance d, which spreads as δV = G ζ. The unknowns are the
mean values m, the policy π behind G, and d. docs/closure.md derives their equations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.models.transitions import reciprocal
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.choice import ActionMoments, Choice, followed
from dmfp.theory.closure.actions import action_moments, best_choice, return_variance
from dmfp.theory.closure.coupling import coupled_response
from dmfp.theory.closure.response import Response
from dmfp.theory.moments import ValueMoments
from dmfp.theory.refusal import Limit, require_within
from dmfp.theory.settling import Settling

MAX_STATES = 5000  # G is dense: 200 MB a copy, and several seconds a step
TOLERANCE = 1e-4  # in standard deviations; a hundredth of the closure's own error
MAX_STEPS = 300

# docs/closure.md measures what these catch.
COUPLED_CHOICES = Limit(
    4,
    "states that switch actions together multiply the variance by {}",
    "Loops of nearly tied actions do this",
)
TIED_LOOPS = Limit(
    0.15,
    "noise that it cannot assign to one state would move the means by {} standard deviations",
    "Loops of nearly tied actions do this",
)
UNCERTAIN_LOOPS = Limit(
    0.12,
    "the number of returns to a state has a relative variance of {}",
    "Loops that few counts leave do this",
)


@dataclass(frozen=True, eq=False)
class Settled:
    """A fixed point of the closure. Its costly variances are computed when first asked for."""

    response: Response
    resolvent: Floats
    pair: ActionMoments
    choice: Choice
    v_mean: Floats
    optimal: bool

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
        It raises `ConvergenceError` at a sign that they are far off.
        """
        response, resolvent, pair, choice = self.response, self.resolvent, self.pair, self.choice
        discount, policy, visits = response.discount, choice.policy, resolvent.diagonal()[:, None]
        independent = resolvent * choice.noise
        coupled = independent + coupled_response(response, resolvent, pair, choice)
        onward, squared = np.zeros(policy.size), np.zeros(len(policy))
        for (pairs, rows), (_, weighted) in zip(
            *map(response.onward, (resolvent, coupled)), strict=True
        ):
            squares = rows**2
            onward[pairs] = _corrected(np.vecdot(rows, weighted), squares @ choice.noise)
            squared += squares.sum(axis=0)
        leading = np.vecdot(resolvent, independent)
        v_var = _corrected(np.vecdot(resolvent, coupled), leading)

        # A maximum cuts off a long lower tail, and then ζ follows ξ less closely than π says.
        linear = (policy**2 * pair.own_variance).sum(axis=-1)
        closeness = np.sqrt(np.minimum(choice.noise * reciprocal(linear), 1))[:, None]
        echo = 2 * pair.return_probability * visits * closeness * policy * pair.own_variance
        q_var = pair.own_variance + echo + discount**2 * onward.reshape(policy.shape)
        live = response.belief.space.live
        rounding = max((1e-11 * np.abs(self.v_mean).max()) ** 2, 1e-190)
        if (uncertain := live & (q_var > max(1e-12 * q_var.max(), rounding))).any():
            looping = discount**2 * squared @ (choice.noise * self._relative_visit_variance())
            doubt = self._doubt_in_means()[uncertain] ** 2 / q_var[uncertain]
            sizes = {
                COUPLED_CHOICES: v_var.sum() / max(leading.sum(), rounding),
                TIED_LOOPS: np.sqrt(doubt.mean()),
                UNCERTAIN_LOOPS: looping / q_var[live].sum(),
            }
            require_within("the closure", sizes)
        return ValueMoments(self.q_mean, q_var, self.v_mean, v_var)

    def _relative_visit_variance(self) -> Floats:
        """Var G_ss / G_ss² [state], to first order in the noise of the state's own rows."""
        policy = self.choice.policy
        weights = (policy * self.resolvent.diagonal()[:, None]) ** 2
        if self.optimal:  # the winner is repeated
            weights = policy * reciprocal((1 - self.pair.return_probability) * (policy > 0)) ** 2
        return np.asarray((weights * return_variance(self.response, self.resolvent)).sum(axis=-1))

    def _doubt_in_means(self) -> Floats:
        """How far Q would move if other states' choices saw all of d, and not the passed part."""
        response, resolvent, choice = self.response, self.resolvent, self.choice
        if np.array_equal(choice.noise, choice.passed):
            return np.zeros(choice.policy.shape)
        pair = action_moments(response, resolvent, self.v_mean, choice.noise)
        gain = best_choice(response, pair, self.v_mean, choice.policy).residual - choice.residual
        return response.discount * response.expect(resolvent @ gain)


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
            f"{states:,}; use cavity, sampling, dmfp or pombu"
        )
    plugin = Solver.of(belief.mean_mdp, objective)
    if start is None:
        values, policy, passed = plugin.solution.v[0], plugin.policy, np.zeros(states)
    else:
        values, policy, passed = start.v_mean, start.choice.policy, start.choice.passed
    response = Response(belief, objective.discount)
    resolvent = response.resolvent(policy)
    sd = np.sqrt(resolvent**2 @ passed)
    settling = Settling("the closure", plugin, tolerance, MAX_STEPS)
    while True:
        pair, damping = action_moments(response, resolvent, values, passed), settling.damping
        if objective.policy is None:
            choice = best_choice(response, pair, values, policy)
            policy = policy + damping * (choice.policy - policy)
            resolvent = response.resolvent(policy)
        else:
            choice = followed(pair, resolvent.diagonal(), objective.policy, objective.policy_counts)
        shift = resolvent @ choice.residual
        values = values + damping * shift
        passed = passed + damping * (choice.passed - passed)
        last_sd, sd = sd, np.sqrt(resolvent**2 @ choice.passed)
        moves = settling.moves(values, shift, sd, last_sd, resolvent.sum(axis=-1).max())
        if settling.is_done(moves.max(), sd):
            return Settled(response, resolvent, pair, choice, values, objective.policy is None)


def _corrected(coupled: Floats, independent: Floats) -> Floats:
    """The coupling is one term of a series, so it may take away half of a variance at most."""
    return np.maximum(coupled, independent / 2)
