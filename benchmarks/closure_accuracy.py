"""Print the tables of docs/closure.md and docs/cavity.md: the theories against sampling.

    python -m benchmarks.closure_accuracy targets limits causes garnets refusals

ICU-Sepsis joins "causes" when DMFP_DATA names a folder with the icu-sepsis package's files.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import xarray as xr

from benchmarks.mixed_beliefs import mixed_reference
from dmfp.errors import ConvergenceError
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
BLIND_SEED = 2  # no formula or limit was chosen on what it gives
FAR_OFF, CLOSE = np.array([0.25, 0.2]), np.array([0.1, 0.1])  # errors of the mean and the sd
ERRORS = ["mean_error", "sd_error"]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def answer(reference: Reference, method: str) -> xr.Dataset:
    """The method's result, or NaN where it refuses."""
    try:
        return reference.estimate(method)
    except ConvergenceError:
        return reference.estimate("plugin") * np.nan


def unguarded_errors(reference: Reference, method: str = "closure") -> xr.Dataset:
    """The errors that the method would have if it refused nothing; NaN if it does not settle."""
    with (
        patch("dmfp.theory.closure.fixed_point.require_within"),
        patch("dmfp.theory.cavity.limits.require_within"),
    ):
        return reference.errors(answer(reference, method))


def with_se(errors: xr.Dataset) -> list[str]:
    return [f"{errors[name]:.3f} ± {errors[f'{name}_se']:.3f}" for name in ERRORS]


def instances(name: str, beliefs: Iterable[Belief], discount: float, draws: int) -> None:
    """The median and the worst error over beliefs, and how many were refused."""
    references = [
        Reference(belief, discount, draws, seed_for(SEED, name, number))
        for number, belief in enumerate(beliefs)
    ]
    errors = xr.concat(
        [each.errors(answer(each, "closure"))[ERRORS] for each in references], "belief"
    )
    solved = errors.dropna("belief")
    count = solved.sizes["belief"]
    cells = [f"{solved[e].median():.3f} / {solved[e].max():.3f}" if count else "" for e in ERRORS]
    row(name, discount, *cells, INSTANCES - count)


def targets() -> None:
    row("N", "A", "α", "β", "mean error", "sd error")
    corners = [(20, actions, 1, discount) for actions, discount in product((2, 10), (0.5, 0.99))]
    for states, actions, alpha, discount in [*corners, (20, 10, 10, 0.99), (50, 2, 1, 0.9)]:
        belief = isotropic_belief(states, actions, rng_for(SEED, states, actions), alpha=alpha)
        errors = unguarded_errors(Reference(belief, discount, 100_000, SEED))
        row(states, actions, alpha, discount, *with_se(errors))
    row("Garnet", "β", "mean error", "sd error", "refused")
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
    row("MDP", "β", "mean error", "sd error", "refused")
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


def garnets() -> None:
    """The cavity method on three beliefs a row: the median and the worst error."""
    row("N × A", "successors", "visits", "noise", "β", *ERRORS, "sampling noise", "DMFP", "refused")
    for *setting, draws in [
        (1000, 4, 5, 20, 1, 0.9, 3000),
        (1000, 4, 5, 20, 0.3, 0.95, 3000),
        (1000, 4, 5, 20, 1, 0.99, 3000),
        (2000, 2, 10, 20, 0, 0.95, 2000),
        (1500, 6, 4, 20, 1, 0.95, 2000),
        (2000, 4, 3, 20, 1, 0.95, 2000),
        (10_000, 4, 5, 20, 1, 0.95, 600),
        (1000, 4, 5, 5, 1, 0.9, 2000),
        (3000, 4, 5, 5, 1, 0.95, 1000),
        (1000, 4, 5, 5, 0.3, 0.99, 2000),
        (1000, 4, 3, 5, 1, 0.99, 1000),
    ]:
        states, actions, branching, visits, noise, discount = setting
        measured = []
        for number in range(3):
            rng = rng_for(BLIND_SEED, str(setting), number)
            mdp = garnet(states, actions, branching, rng)
            belief = learned_belief(mdp, visits, rng, reward_noise=noise)
            reference = Reference(belief, discount, draws, seed_for(BLIND_SEED, number))
            ours, dmfp = (reference.errors(answer(reference, each)) for each in ("cavity", "dmfp"))
            floors = [reference.noise()[f"{name}_floor"] for name in ERRORS]
            measured.append([*(each[name] for each in (ours, dmfp) for name in ERRORS), *floors])
        table = np.array(measured, float)
        middle, answered = np.median(table, axis=0), table[np.isfinite(table[:, 0]), :2]
        cells = [f"{np.median(e):.3f} / {e.max():.3f}" if len(e) else "" for e in answered.T]
        cells += ["{:.3f}, {:.3f}".format(*middle[4:]), "{:.2f}, {:.2f}".format(*middle[2:4])]
        row(f"{states:,} × {actions}", *setting[2:], *cells, 3 - len(answered))


def refusals() -> None:
    """How many far-off answers, and how many close ones, each method refuses."""
    row("method", "states", "did not settle", "far off", "between", "close", "causes")
    for method, large, count in (
        ("closure", False, 280),
        ("cavity", False, 280),
        ("cavity", True, 96),
    ):
        refused, met, causes = Counter(), Counter(), Counter()
        for number in range(count):
            _, reference = mixed_reference(BLIND_SEED, number, large)
            measured = unguarded_errors(reference, method)
            errors = np.array([measured[name] for name in ERRORS])
            grade = (
                "far" if any(errors > FAR_OFF) else "close" if all(errors < CLOSE) else "between"
            )
            grade = "unsettled" if np.isnan(errors).any() else grade
            met[grade] += 1
            try:
                reference.estimate(method)
            except ConvergenceError as error:
                refused[grade] += 1
                causes[" ".join(str(error).split(": ")[1].split()[:4])] += grade == "far"
        shares = [f"{refused[grade]} of {met[grade]}" for grade in ("far", "between", "close")]
        row(method, 500 if large else "to 64", met["unsettled"], *shares, dict(+causes))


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
    row("the closure", *with_se(unguarded_errors(reference)))
    with patch("dmfp.theory.maxima.skewed.LARGEST_SKEW", 0.0):
        row("without skew", *with_se(unguarded_errors(reference)))
    with patch("dmfp.theory.closure.coupling.MAX_PAIRS", 0):
        row("without coupling", *with_se(unguarded_errors(reference)))
    row("a fixed policy", *with_se(unguarded_errors(replace(reference, policy=plugin.policy))))
    normal = replace(reference, belief=with_normal_noise(belief, plugin.solution.v[0], discount))
    row("normal noise", *with_se(unguarded_errors(normal)))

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
    tables = {table.__name__: table for table in (targets, limits, causes, garnets, refusals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    for name in parser.parse_args().tables:
        tables[name]()
