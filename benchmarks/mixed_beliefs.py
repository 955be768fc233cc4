"""Beliefs and questions of many kinds, on some of which the theories are far off."""

from dataclasses import replace

import numpy as np

from dmfp.models.environments import garnet, grid, replacement_chain, river_swim
from dmfp.models.learned import learned_belief
from dmfp.models.mdp import MDP
from dmfp.models.outcomes import Outcomes
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.common import rng_for, seed_for


def rewired(mdp, next_state):
    """The same MDP, with the successors that `next_state(state, successor)` gives."""
    old = mdp.outcomes
    moved = next_state(old.pair // old.shape[1], old.next_state)
    new = Outcomes.create(old.shape, old.pair, moved, old.weight, old.reward)
    return MDP.from_outcomes(mdp.space, new, mdp.start)


def lazy(mdp, rng):
    """Three in ten outcomes stay where they are."""
    return rewired(mdp, lambda own, to: np.where(rng.random(len(to)) < 0.3, own, to))


def episodic(mdp, rng):
    """Three in ten outcomes end the episode."""
    return rewired(mdp, lambda _, to: np.where(rng.random(len(to)) < 0.3, len(mdp.rewards), to))


def clustered(mdp, rng):
    """Nine in ten outcomes stay within a group of ten states."""
    return rewired(
        mdp, lambda own, to: np.where(rng.random(len(to)) < 0.9, own // 10 * 10 + to % 10, to)
    )


def world(kind, states, rng):
    if kind == "grid":
        return grid(int(rng.integers(4, 9)))
    if kind == "RiverSwim":
        return river_swim(int(rng.integers(5, 13)))
    if kind == "replacement":
        return replacement_chain()
    mdp = garnet(states, int(rng.choice([2, 4])), int(rng.choice([2, 3, 5, 10])), rng)
    changes = {"lazy": lazy, "episodic": episodic, "clustered": clustered}
    return changes[kind](mdp, rng) if kind in changes else mdp


SMALL = ["Garnet", "grid", "RiverSwim", "lazy", "grid", "replacement", "clustered", "episodic"]
LARGE = ["Garnet", "lazy", "Garnet", "clustered", "Garnet", "episodic"]


def mixed_reference(seed, number, large, draws=1000):
    """A kind, and a random question about a belief of that kind, with 500 states if `large`."""
    rng, kinds = rng_for(seed, number, int(large)), LARGE if large else SMALL
    kind = kinds[number % len(kinds)]
    mdp = world(kind, 500 if large else int(rng.choice([20, 50])), rng)
    visits, noise = int(rng.choice([3, 5, 20, 100])), float(rng.choice([0, 0.3, 1]))
    belief = learned_belief(mdp, visits, rng, reward_noise=noise)
    discount = float(rng.choice([0.9, 0.95, 0.99]))
    reference = Reference(belief, discount, draws, seed_for(seed, number))
    if rng.random() < 0.25:
        reference = replace(
            reference, policy=Solver.of(belief.mean_mdp, Objective(discount)).policy
        )
    return kind, reference
