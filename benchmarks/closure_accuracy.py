"""Print the tables of docs/closure.md: the closure against sampling, and why it errs.

    python benchmarks/closure_accuracy.py targets limits causes

ICU-Sepsis joins "causes" when DMFP_DATA names a folder with the icu-sepsis package's files.
"""

import argparse
import os
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import xarray as xr

from dmfp.models.belief import Belief
from dmfp.models.environments import garnet, grid, replacement_chain, river_swim
from dmfp.models.learned import isotropic_belief, learned_belief
from dmfp.models.mdp import MDP
from dmfp.solvers.objective import Objective
from dmfp.solvers.solver import Solver
from dmfp.studies.shared.accuracy import Reference
from dmfp.studies.shared.common import rng_for, seed_for

SEED = 0
INSTANCES = 10  # beliefs in each row that is learned from data
ERRORS = ["mean_error", "sd_error"]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def closure_errors(reference: Reference) -> xr.Dataset:
    return reference.errors(reference.settled("closure"))


def with_se(errors: xr.Dataset) -> list[str]:
    return [f"{errors[name]:.3f} ± {errors[f'{name}_se']:.3f}" for name in ERRORS]


def instances(name: str, beliefs: Iterable[Belief], discount: float, draws: int) -> None:
    """The median and the worst error over beliefs, and how many had no solution."""
    references = [
        Reference(belief, discount, draws, seed_for(SEED, name, number))
        for number, belief in enumerate(beliefs)
    ]
    errors = xr.concat([closure_errors(each)[ERRORS] for each in references], "belief")
    solved = errors.dropna("belief")
    count = solved.sizes["belief"]
    cells = [f"{solved[e].median():.3f} / {solved[e].max():.3f}" if count else "" for e in ERRORS]
    row(name, discount, *cells, INSTANCES - count)


def targets() -> None:
    row("N", "A", "α", "β", "mean error", "sd error")
    corners = [(20, actions, 1, discount) for actions, discount in product((2, 10), (0.5, 0.99))]
    for states, actions, alpha, discount in [*corners, (20, 10, 10, 0.99), (50, 2, 1, 0.9)]:
        belief = isotropic_belief(states, actions, rng_for(SEED, states, actions), alpha=alpha)
        errors = closure_errors(Reference(belief, discount, 100_000, SEED))
        row(states, actions, alpha, discount, *with_se(errors))
    row("Garnet", "β", "mean error", "sd error", "no solution")
    for *shape, discount, noise in [
        (50, 4, 5, 0.9, 1),
        (50, 4, 5, 0.99, 1),
        (50, 4, 5, 0.99, 0),
        (50, 10, 5, 0.95, 1),
        (20, 4, 3, 0.95, 1),
        (50, 4, 3, 0.99, 1),
    ]:
        name = "{}×{}, branching {}, noise {}".format(*shape, noise)
        rngs = [rng_for(SEED, name, number) for number in range(INSTANCES)]
        beliefs = [learned_belief(garnet(*shape, r), 20, r, reward_noise=noise) for r in rngs]
        instances(name, beliefs, discount, 20_000)
        if noise:
            instances("with known transitions", map(with_known_rows, beliefs), discount, 20_000)


def limits() -> None:
    row("MDP", "β", "mean error", "sd error", "no solution")
    for label, mdp, visits, noise, discounts in [
        ("7×7 grid", grid(7), 100, 0, [0.95]),
        ("7×7 grid", grid(7), 20, 0, [0.95, 0.99, 0.999]),
        ("7×7 grid", grid(7), 20, 1, [0.95, 0.99]),
        ("7×7 grid", grid(7), 3, 0, [0.95, 0.99]),
        ("RiverSwim", river_swim(), 20, 1, [0.95, 0.99, 0.9999]),
        ("replacement", replacement_chain(), 20, 0, [0.99]),
    ]:
        name = f"{label}, {visits} visits, noise {noise}"
        for discount in discounts:
            rngs = [rng_for(SEED, name, number) for number in range(INSTANCES)]
            beliefs = (learned_belief(mdp, visits, rng, reward_noise=noise) for rng in rngs)
            instances(name, beliefs, discount, 3000)


def causes() -> None:
    rng = rng_for(SEED, "causes")
    diagnose("7×7 grid", learned_belief(grid(7), 20, rng, reward_noise=0), 0.95, 20_000)
    diagnose("Garnet", learned_belief(garnet(20, 4, 3, rng), 20, rng), 0.95, 20_000)
    if "DMFP_DATA" in os.environ:
        mdp = icu_sepsis(Path(os.environ["DMFP_DATA"]) / "icu_sepsis")
        diagnose("ICU-Sepsis", learned_belief(mdp, 75, rng, reward_noise=0), 1.0, 1000)


def diagnose(name: str, belief: Belief, discount: float, draws: int) -> None:
    plugin = Solver.of(belief.mean_mdp, Objective(discount))
    reference = Reference(belief, discount, draws, SEED)
    row(name, "mean error", "sd error")
    row("the closure", *with_se(closure_errors(reference)))
    with patch("dmfp.theory.maxima.skewed.LARGEST_SKEW", 0.0):
        row("without skew", *with_se(closure_errors(reference)))
    with patch("dmfp.theory.closure.coupling.MAX_PAIRS", 0):
        row("without coupling", *with_se(closure_errors(reference)))
    row("a fixed policy", *with_se(closure_errors(replace(reference, policy=plugin.policy))))
    normal = replace(reference, belief=with_normal_noise(belief, plugin.solution.v[0], discount))
    row("normal noise", *with_se(closure_errors(normal)))

    q = reference.estimate("sampling", draws=min(draws, 4000), keep_draws=True).q_draws.values
    contested = np.flatnonzero(belief.space.live.sum(axis=-1) > 1)
    by_state = [q[:, state, belief.space.live[state]] for state in contested]
    true, fitted = np.sum([gains(state_q) for state_q in by_state], axis=0)
    leads = np.concatenate([each - each.mean(axis=0) for each in by_state], axis=1)
    leads = leads[:, leads.std(axis=0) > 1e-9]
    print(f"median skewness of Q: {np.median(np.mean((leads / leads.std(axis=0)) ** 3, 0)):.2f}")
    print(f"gain of a normal maximum with the sampled covariances: {fitted / true:.2f} × true\n")


def gains(q: np.ndarray) -> list[float]:
    """E max Q - max E Q, for draws [draw, action] and for normals with their covariance."""
    rng = rng_for(SEED, "normal")
    normal = rng.multivariate_normal(q.mean(axis=0), np.cov(q.T), 20_000)
    return [each.max(axis=-1).mean() - each.mean(axis=0).max() for each in (q, normal)]


def with_known_rows(belief: Belief) -> Belief:
    return replace(belief, counts=replace(belief.counts, weight=1e12 * belief.counts.weight))


def with_normal_noise(belief: Belief, values: np.ndarray, discount: float) -> Belief:
    """Known transitions, with their noise moved to the rewards, at the same variance."""
    sd = np.sqrt(belief.step_variance(values, discount)) * belief.space.live
    return replace(with_known_rows(belief), reward_sd=sd)


def icu_sepsis(folder: Path) -> MDP:
    dynamics = np.load(folder / "dynamics.npz")
    available = np.zeros(dynamics["expert_policy"].shape, bool)
    lines = (folder / "admissible_actions.txt").read_text().splitlines()[1:]
    for state, line in enumerate(lines):
        available[state, list(map(int, line.split()))] = True
    return MDP.from_arrays(dynamics["tx_mat"], dynamics["r_mat"], available=available)


if __name__ == "__main__":
    tables = {table.__name__: table for table in (targets, limits, causes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    for name in parser.parse_args().tables:
        tables[name]()
