"""The approximations of the posterior, by name or as a function, and what each of them defines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

from dmfp.api.exact_ube import exact_ube
from dmfp.api.own_method import OwnMethod, name_of, own_iterates, own_moments, sampling_arguments
from dmfp.errors import InputError
from dmfp.solvers.objective import Objective
from dmfp.theory.cavity import cavity, cavity_iterates
from dmfp.theory.closure import closure
from dmfp.theory.isotropic import isotropic, isotropic_iterates
from dmfp.theory.mean_field import mean_field, mean_field_iterates
from dmfp.theory.moments import ValueMoments
from dmfp.theory.perturbation import weak_noise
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
    threaded: bool = False  # both also take threads
    own: bool = False  # a user's function, which gets the belief just as it was given


APPROXIMATIONS = {
    "plugin": Method(plugin, plugin_iterates, EVERYTHING),
    "dmfp": Method(mean_field, mean_field_iterates, EVERYTHING, frozenset({"maximum"})),
    "isotropic": Method(isotropic, isotropic_iterates, EVERYTHING - {"a temperature"}),
    "weak_noise": Method(weak_noise, defines=frozenset({"a temperature"})),
    "closure": Method(closure),
    "cavity": Method(cavity, cavity_iterates, EVERYTHING, threaded=True),
    "ube": Method(ube),
    "pombu": Method(pombu),
    "exact_ube": Method(exact_ube, options=frozenset({"u_min"}), samples=True),
}


def checked_method(
    name: str | OwnMethod, objective: Objective, options: Mapping[str, Any], iterates: bool = False
) -> Method | None:
    """The approximation that a name or a function stands for, or None for sampling."""
    if callable(name):
        moments, path = partial(own_moments, name), partial(own_iterates, name)
        return Method(moments, path, EVERYTHING, samples=bool(sampling_arguments(name)), own=True)
    if name not in ("sampling", *APPROXIMATIONS):
        raise InputError(
            f"method is {name!r}; choose from sampling, {', '.join(APPROXIMATIONS)}, or a function"
        )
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


def method_settings(method: str | OwnMethod, options: Mapping[str, Any]) -> dict[str, Any]:
    """The method and its options as plain values, for a result to record."""

    def plain(value: Any) -> Any:
        if callable(value):
            return name_of(value)
        return value if isinstance(value, str | Real | None) else "given"

    return {key: plain(value) for key, value in {"method": method, **options}.items()}
