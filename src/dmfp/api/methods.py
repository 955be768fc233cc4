"""The approximations of the posterior by name, and what each of them defines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dmfp.api.exact_ube import exact_ube
from dmfp.errors import InputError
from dmfp.solvers.objective import Objective
from dmfp.theory.closure import closure
from dmfp.theory.mean_field import mean_field, mean_field_iterates
from dmfp.theory.moments import ValueMoments
from dmfp.theory.plugin import plugin, plugin_iterates
from dmfp.theory.uncertainty_bellman import pombu, ube

EVERYTHING = frozenset({"a horizon", "a temperature", "iterates"})


@dataclass(frozen=True)
class Method:
    """`moments(belief, objective, **options)`, and `iterates` with V⁰ as a third argument."""

    moments: Callable[..., ValueMoments]
    iterates: Callable[..., ValueMoments] | None = None
    defines: frozenset[str] = frozenset()  # beyond the fixed point at temperature 0
    options: frozenset[str] = frozenset()
    samples: bool = False  # `moments` also takes draws, seed, threads and progress


APPROXIMATIONS = {
    "plugin": Method(plugin, plugin_iterates, EVERYTHING),
    "dmfp": Method(mean_field, mean_field_iterates, EVERYTHING, frozenset({"maximum"})),
    "closure": Method(closure),
    "ube": Method(ube),
    "pombu": Method(pombu),
    "exact_ube": Method(exact_ube, options=frozenset({"u_min"}), samples=True),
}


def checked_method(
    name: str, objective: Objective, options: Mapping[str, Any], iterates: bool = False
) -> Method | None:
    """The approximation of that name, or None for sampling."""
    if name != "sampling" and name not in APPROXIMATIONS:
        raise InputError(f"method is {name!r}; choose from sampling, {', '.join(APPROXIMATIONS)}")
    method = APPROXIMATIONS.get(name)
    for option in options.keys() - (method.options if method else set()):
        takers = [other for other, known in APPROXIMATIONS.items() if option in known.options]
        hint = f"it belongs to {', '.join(takers)}" if takers else "check its spelling"
        raise InputError(f"method {name!r} has no option {option!r}; {hint}")
    asked = {
        "iterates": iterates,
        "a horizon": objective.horizon is not None,
        "a temperature": objective.temperature > 0,
    }
    needed = [feature for feature, wanted in asked.items() if wanted]
    for feature in needed:
        if method is not None and feature not in method.defines:
            able = [other for other, known in APPROXIMATIONS.items() if known.defines >= {*needed}]
            raise InputError(
                f"method {name!r} does not define {feature}; use sampling, {', '.join(able)}"
            )
    return method
