"""The cavity method's equations, solved for their fixed point or run step by step.

Where a graph has few short cycles, a state's successors are independent but for one common factor.
So each state need only pass on a few numbers. docs/cavity.md derives the equations.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.models.transitions import SparseChain, reciprocal
from dmfp.solvers.linear import BiCGStab, ChainSolver
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.theory.cavity.block import Block
from dmfp.theory.cavity.coupling import coupling
from dmfp.theory.cavity.limits import require_independent, require_trusted
from dmfp.theory.cavity.messages import Messages
from dmfp.theory.cavity.network import Flow, Network
from dmfp.theory.cavity.probes import Probes
from dmfp.theory.moments import ValueMoments
from dmfp.theory.settling import Settling

TOLERANCE = 1e-2  # of the last step, as an RMS in sds; the next would be a fifth as long
MAX_STEPS = 40
USUAL_STEPS = 8  # short cycles are looked for then, so that a large grid is refused soon
FORCING = 0.05  # the share of a Newton step that its linear solve may leave undone
PRECISION = 2e-3  # of the other linear solves, as a share of a typical state's own noise
OCCUPANCY_PRECISION = 0.01  # as a share of the start that each state gets
ROUNDING = 1e-10  # as a share of the right side
NEGLIGIBLE = 1e-12  # a horizon whose last step has less weight is as good as none
QUICK_ITERATIONS = 30  # a chain that needs more mixes slowly, and may be cheap to factorise


def cavity(belief: Belief, objective: Objective, threads: int | None = None) -> ValueMoments:
    """The posterior means and variances of Q and V, by the cavity method."""
    if objective.horizon == 0:
        q, v = np.zeros(belief.space.shape), np.zeros(len(belief.prior))
        return ValueMoments(q, q, v, v)
    endless = objective.horizon is None or (
        objective.schedule is None and objective.discount**objective.horizon < NEGLIGIBLE
    )
    if endless:
        return _fixed_point(belief, replace(objective, horizon=None), threads)
    network = Network(belief, objective, threads)
    (last,) = _path(network, 0.0, first=len(objective.steps))
    return last


def cavity_iterates(
    belief: Belief, objective: Objective, initial: Floats | float, threads: int | None = None
) -> ValueMoments:
    """The cavity method's moments at iterations 1 to the horizon, from V⁰ = `initial`."""
    path = _path(Network(belief, objective, threads), initial, first=1)
    return ValueMoments(*map(np.stack, zip(*path, strict=True)))


def _fixed_point(belief: Belief, objective: Objective, threads: int | None) -> ValueMoments:
    """Newton steps from the plug-in solution, until the means and sds stop moving."""
    messages, settling = _start(belief, objective)
    network, discount = Network(belief, objective, threads), objective.discount

    while True:
        last_sd = np.sqrt(messages.variance)
        messages, shift, flow, curvature = _newton_step(network, messages, settling.damping)
        sd = np.sqrt(messages.variance)
        moves = settling.moves(messages.mean, shift, sd, last_sd, _lifetime(messages, discount))
        if settling.is_done(np.sqrt(np.mean(moves**2)), sd):
            messages = replace(messages, coupling=coupling(network, messages, flow, curvature))
            probes = Probes(len(sd)).settled(network, flow.backward, messages)
            require_trusted(network, messages, probes)
            return _moments(network, messages, messages)
        if settling.steps == USUAL_STEPS:
            require_independent(messages, Probes(len(sd)).settled(network, flow.backward, messages))
        del flow  # at a million states, it holds a third of a gigabyte


def _newton_step(
    network: Network, last: Messages, damping: float
) -> tuple[Messages, Floats, Flow, Floats]:
    """The next messages, the undamped shift of their means, and their flow and curvature."""
    rule, discount = network.objective.policy, network.objective.discount

    def choose(block: Block) -> tuple[Floats, ...]:
        level, staying = last.mean[block.states], discount * block.self_loops
        choice = network.choice(block, block.backup(last), last, level, staying, rule)
        policy = last.policy[block.states]
        policy = policy + damping * (choice.policy - policy)
        stays = reciprocal(1 - (policy * staying).sum(axis=-1))
        third = stays**3 * choice.third_cumulant
        return policy, stays, choice.residual, choice.noise, third, choice.curvature

    policy, stays, residual, noise, third, curvature = network.joined(choose)
    flow, noise = network.flow(policy, stays), last.noise + damping * (noise - last.noise)
    # An error in an equation for the values lasts for a lifetime.
    ones, lifetime, sd = np.ones(len(noise)), _lifetime(last, discount), np.sqrt(noise).mean()
    enough = max(FORCING * np.abs(residual).max(), PRECISION * sd) / lifetime
    shift, occupancy = network.each(
        _solved,
        [
            _Equations(flow.backward, discount, residual, 0 * ones, enough),
            _Equations(flow.forward, discount, ones, last.occupancy, OCCUPANCY_PRECISION),
        ],
    )
    influence, own = _common_factor(occupancy, noise)
    enough, fine = PRECISION * sd / lifetime, PRECISION * own.mean()
    loading, private = network.each(
        _solved,
        [
            _Equations(flow.backward, discount, influence * noise, last.loading, enough),
            _Equations(flow.squared, 1.0, stays**2 * own, last.private_variance, fine),
        ],
    )
    mean, private = last.mean + damping * shift, np.maximum(private, 0)
    messages = Messages(mean, private, third, loading, influence, noise, occupancy, stays, policy)
    return messages, shift, flow, curvature


def _lifetime(messages: Messages, discount: float) -> float:
    """About how many steps count toward a value, even before any occupancy is known."""
    return max(float(messages.occupancy.mean()), 1 / max(1 - discount, 0.01))


def _start(belief: Belief, objective: Objective) -> tuple[Messages, Settling]:
    """The plug-in solution, from a copy of the belief so that what it caches is freed."""
    plugin = Solver.of(replace(belief, counts=replace(belief.counts)).mean_mdp, objective)
    messages = Messages.certain(plugin.solution.v[0], plugin.policy)
    return messages, Settling("the cavity method", plugin, TOLERANCE, MAX_STEPS)


def _path(network: Network, initial: Floats | float, first: int) -> Iterator[ValueMoments]:
    """The moments with `first` steps to go, and so on up to the horizon."""
    objective, discount = network.objective, network.objective.discount
    states, actions = network.belief.space.shape
    last = Messages.certain(np.zeros(states) + initial, np.zeros((states, actions)))
    # The sd of an action's noise summed over a stay, and what uncertainty adds to the best mean.
    amplitude, premium, probes = np.zeros((states, actions)), np.zeros(states), Probes(states)

    def choose(block: Block) -> tuple[Floats, ...]:
        own, backup = block.states, block.backup(last)
        staying = looping = discount * block.self_loops
        variance = backup.own_variance + backup.onward_variance + backup.onward_loading**2
        if rule is not None:  # each return follows the rule again, and not the same action
            looping = (rule[own] * looping).sum(axis=-1, keepdims=True)
            variance = (rule[own] ** 2 * variance).sum(axis=-1, keepdims=True)
        summed = np.sqrt(variance) + looping * amplitude[own]
        staying = staying * np.minimum(amplitude[own] * reciprocal(summed), 1)
        best = backup.mean.max(axis=-1, where=block.live, initial=-np.inf)
        level = np.where(block.live.any(axis=-1), best + premium[own], 0)
        choice = network.choice(block, backup, last, level, staying, rule)
        stays = reciprocal(1 - (choice.policy * staying).sum(axis=-1))
        third = stays**3 * choice.third_cumulant
        passed = choice.residual, choice.noise, third, choice.curvature
        return choice.policy, stays, level, summed, *passed

    for step in objective.steps:
        rule = objective.policy_at(len(objective.steps) - step)
        policy, stays, level, amplitude, residual, noise, third, curvature = network.joined(choose)
        premium += residual
        flow = network.flow(policy, stays)
        occupancy = 1 + discount * _moved(flow.forward, last.occupancy)
        influence, own = _common_factor(occupancy, noise)
        loading = influence * noise + discount * _moved(flow.backward, last.loading)
        private = stays**2 * own + _moved(flow.squared, last.private_variance)
        mean, before = level + residual, last
        last = Messages(mean, private, third, loading, influence, noise, occupancy, stays, policy)
        probes.step(flow.backward, discount, last)
        if step >= first - 1:  # Q takes the coupling of the step before
            last = replace(last, coupling=coupling(network, last, flow, curvature))
        if step >= first:
            require_trusted(network, last, probes)
            yield _moments(network, before, last)


def _moments(network: Network, before: Messages, after: Messages) -> ValueMoments:
    q_mean, q_var = network.joined(lambda block: block.q_moments(block.backup(before), before))
    return ValueMoments(q_mean, q_var, after.mean, after.variance)


def _common_factor(occupancy: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """Each state's influence b on Φ, and the part of its `noise` that Φ does not explain."""
    size = np.sqrt(occupancy**2 @ noise)
    influence = occupancy / size if size else np.zeros(len(noise))
    return influence, noise * np.maximum(1 - influence**2 * noise, 0)


class _Equations(NamedTuple):
    """x = source + discount × chain x, to be solved from a `guess` up to a largest `residual`."""

    chain: SparseChain
    discount: float
    source: Floats
    guess: Floats
    residual: float


def _solved(equations: _Equations) -> Floats:
    chain, discount, source, guess, residual = equations
    rest = (source + discount * _moved(chain, guess) - guess if guess.any() else source)[None]
    residual = max(residual, ROUNDING * np.abs(rest).max())
    quick = BiCGStab(chain, discount, rest, deflate=False)
    if quick.run(QUICK_ITERATIONS, residual):
        return np.asarray(guess + quick.best[0])
    return np.asarray(guess + ChainSolver(discount).solve(chain, rest, residual)[0])


def _moved(chain: SparseChain, values: Floats) -> Floats:
    return np.asarray(chain.expect(values[None])[0])
