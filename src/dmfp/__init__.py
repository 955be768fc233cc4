"""The posterior of an MDP's values, by sampling and by dynamic mean field programming."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dmfp.api.check import check as check
    from dmfp.api.compare import compare as compare
    from dmfp.api.expected_max import expected_max as expected_max
    from dmfp.api.iterates import iterates as iterates
    from dmfp.api.occupancy import occupancy as occupancy
    from dmfp.api.posterior import posterior as posterior
    from dmfp.api.recommend import recommend as recommend
    from dmfp.api.solve import solve as solve
    from dmfp.api.to_arviz import to_arviz as to_arviz
    from dmfp.errors import ConvergenceError as ConvergenceError
    from dmfp.errors import DataWarning as DataWarning
    from dmfp.errors import InputError as InputError
    from dmfp.errors import NeverEndsError as NeverEndsError
    from dmfp.logs.analysis import analyse as analyse
    from dmfp.models.belief import Belief as Belief
    from dmfp.models.mdp import MDP as MDP

__version__ = "0.2.0"

# Loaded on first use, so that a workflow job imports only the code that it runs.
_HOMES = {
    "MDP": "models.mdp",
    "Belief": "models.belief",
    "solve": "api.solve",
    "occupancy": "api.occupancy",
    "posterior": "api.posterior",
    "iterates": "api.iterates",
    "check": "api.check",
    "compare": "api.compare",
    "recommend": "api.recommend",
    "analyse": "logs.analysis",
    "expected_max": "api.expected_max",
    "to_arviz": "api.to_arviz",
    "InputError": "errors",
    "NeverEndsError": "errors",
    "ConvergenceError": "errors",
    "DataWarning": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dmfp' has no attribute {name!r}")
    return getattr(import_module(f"dmfp.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
