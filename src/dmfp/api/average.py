"""What `solve` and `posterior` return for discount="average"."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.aliases import BeliefPolicy, PolicyLike
from dmfp.api.arguments import checked_objective, checked_sampling, described
from dmfp.api.results import labelled, sampled_arrays
from dmfp.api.step_policy import with_terminal_rows
from dmfp.api.tails import checked_levels, keeping_tails
from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.logs.belief import LogBelief
from dmfp.logs.uncertainty.pair_errors import PairErrors
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.space import Space
from dmfp.sampling.average import average_experiment
from dmfp.sampling.blocks import Progress
from dmfp.solvers.average import average_reward
from dmfp.solvers.bellman import Bellman

GAIN = "long-run average reward per step"


def require_unused(**arguments: object) -> None:
    """Refuse the first argument that is set, among those that the average reward does not take."""
    for name, value in arguments.items():
        if value is not None:
            raise InputError(f'discount="average" does not take {name}; drop it, or give a number')


def solve_average(mdp: MDP, policy: PolicyLike | None, tolerance: float | None) -> xr.Dataset:
    """The gain, relative values and policy of a known MDP."""
    space, objective = mdp.space, checked_objective(mdp, 1.0, None, policy, 0.0)
    solution = average_reward(Bellman.of(mdp, 1.0, objective.reducer(space)), tolerance)
    chosen = with_terminal_rows(solution.policy[0], space)
    settings = described(objective, tolerance=tolerance) | {"discount": "average"}
    result = _dataset(
        space,
        {"q": solution.q[0], "v": solution.v[0], "policy": chosen},
        {"q": solution.q_gain[0], "v": solution.gain[0]},
        settings,
    )
    return result.assign_attrs(error_bound=solution.error)


def average_posterior(
    belief: Belief,
    policy: BeliefPolicy | None,
    method: object,
    quantiles: Sequence[float] | None,
    keep_draws: bool,
    sampling: tuple[int, int, int | None],
    progress: Progress | None,
) -> xr.Dataset:
    """The sampled posterior of the gain and relative values. `sampling` is draws, seed, threads."""
    if method != "sampling":
        raise InputError(
            'discount="average" needs method="sampling"; for the plug-in estimate, use '
            'solve(belief.mean_mdp, discount="average")'
        )
    objective = checked_objective(belief, 1.0, None, policy, 0.0)
    (draws, seed, threads), levels = checked_sampling(*sampling), checked_levels(quantiles)
    settings = described(objective, method=method, draws=draws, seed=seed) | {"discount": "average"}
    if quantiles is not None:
        settings["quantiles"] = levels
    plugin = average_reward(Bellman.of(belief.mean_mdp, 1.0, objective.reducer(belief.space)))
    drawn_from = _widened(belief, plugin.v[0]) if isinstance(belief, LogBelief) else belief
    experiment = average_experiment(drawn_from, objective, plugin, draws, seed, keep_draws)
    sampled = keeping_tails(experiment, levels).run(threads, progress)
    values = sampled_arrays(sampled, levels, keep_draws) | {"prob_optimal": sampled["best"].mean}
    gains = sampled_arrays({"v": sampled["gain"]}, levels, keep_draws)
    for arrays, name in ((values, "q"), (values, "v"), (gains, "v")):
        arrays[f"{name}_sd"] = np.sqrt(arrays[f"{name}_var"])
    if isinstance(belief, LogBelief):
        values["visits"] = belief.evidence.visits
    return _dataset(belief.space, values, gains, settings)


def _widened(log: LogBelief, bias: Floats) -> Belief:
    """A plain belief, whose reward noise gives each pair the variance that its rows call for."""
    reward_sd = np.sqrt(PairErrors(log, bias, 1.0).beyond_dirichlet)
    return Belief(log.space, log.counts, log.prior, log.reward_mean, reward_sd)


def _dataset(
    space: Space,
    values: Mapping[str, Floats],
    gains: Mapping[str, Floats],
    settings: Mapping[str, Any],
) -> xr.Dataset:
    """Label the relative `values`, and the `gains`, which come named as values: v… and q."""
    result = labelled(space, values, settings)
    for variable in result.data_vars.values():
        variable.attrs = {"long_name": variable.long_name.replace(" value ", " relative value ")}
    for name, variable in labelled(space, gains, settings).data_vars.items():
        text = variable.long_name.replace("state value V", GAIN)
        text = text.replace("action value Q", f"{GAIN} after the action")
        renamed = "q_gain" if name == "q" else f"gain{str(name)[1:]}"
        result[renamed] = (variable.dims, variable.values, {"long_name": text})
    return result
