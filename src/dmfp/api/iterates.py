"""The posterior of the Bellman iterates under a belief."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from dmfp.api.aliases import BeliefPolicy, Labelled
from dmfp.api.arguments import (
    checked_objective,
    checked_sampling,
    checked_threads,
    described,
    require_kind,
)
from dmfp.api.methods import checked_method, method_settings
from dmfp.api.of_logs import calibrated
from dmfp.api.own_method import OwnMethod
from dmfp.api.posterior import DEFAULT_DRAWS
from dmfp.api.results import labelled, sampled_arrays
from dmfp.arrays import Floats, as_count, require
from dmfp.errors import InputError
from dmfp.models.alignment import aligned
from dmfp.models.belief import Belief
from dmfp.sampling.iterates import iterate_experiment


def iterates(
    belief: Belief,
    *,
    discount: float,
    iterations: int,
    policy: BeliefPolicy | None = None,
    temperature: float = 0.0,
    initial: ArrayLike | Labelled | None = None,
    method: str | OwnMethod = "sampling",
    draws: int = DEFAULT_DRAWS,
    seed: int = 0,
    keep_draws: bool = False,
    threads: int | None = None,
    **options: Any,
) -> xr.Dataset:
    """Return the posterior moments of the Bellman iterates Qᵏ and Vᵏ, for k = 1 to `iterations`.

    Parameters
    ----------
    belief : Belief
        What is known of the MDP.
    discount, temperature
        As in `solve`.
    iterations : int
        The last iterate, 1 or more.
    policy : optional
        One rule for all steps, in any form that `posterior` takes; by default the optimum.
    initial : float or array [state, action], optional
        Q⁰. By default V⁰ = 0, so that iteration k holds the values with k steps to go. That differs
        from Q⁰ = 0 only at a temperature, where the latter earns entropy.
    method, draws, seed, keep_draws, threads, **options
        As in `posterior`. The method must define iterates, as "sampling", "plugin", "dmfp" and
        "cavity" do.

    Returns
    -------
    xarray.Dataset
        `q_mean` and `q_var` on (iteration, state, action), and the same for `v` on (iteration,
        state). Sampling adds their Monte Carlo errors.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(alpha=1, reward_mean=[[1.0]], reward_sd=0.1)
    >>> dmfp.iterates(belief, discount=0.5, iterations=3, method="dmfp").v_mean.values.ravel()
    array([1.  , 1.5 , 1.75])
    """
    require_kind(belief, Belief, "iterates")
    iterations = as_count("iterations", iterations, least=1)
    objective = checked_objective(belief, discount, iterations, policy, temperature)
    if objective.schedule is not None:
        raise InputError(
            "iterates takes one rule for all steps, such as policy.sel(step=0); for a policy that "
            "changes with the step, use posterior with a horizon"
        )
    approximation = checked_method(method, objective, options, iterates=True)
    space = belief.space
    settings = described(objective, initial=None) | method_settings(method, options)
    values: Floats | float = 0.0
    if initial is not None:
        start = np.full(space.shape, initial) if np.isscalar(initial) else initial
        start = np.where(space.available, aligned("initial", start, space, ("state", "action")), 0)
        require("initial", start, np.isfinite(start), "finite")
        values = objective.reducer(space).values(start)
        settings["initial"] = float(start[space.available][0]) if np.isscalar(initial) else "given"
    if approximation is not None and approximation.iterates is not None:
        if approximation.samples:
            settings |= {"draws": draws, "seed": seed}
            options |= {"draws": draws, "seed": seed, "threads": threads}
        elif approximation.threaded:
            options["threads"] = checked_threads(threads)
        seen = belief if approximation.own else calibrated(belief, objective)
        moments = approximation.iterates(seen, objective, values, **options)
        return labelled(space, moments._asdict(), settings, objective.steps)
    draws, seed, threads = checked_sampling(draws, seed, threads)
    sampled = iterate_experiment(
        calibrated(belief, objective), objective, values, draws, seed, keep_draws
    ).run(threads)
    arrays = sampled_arrays(sampled, keep_draws=keep_draws)
    return labelled(space, arrays, settings | {"draws": draws, "seed": seed}, objective.steps)
