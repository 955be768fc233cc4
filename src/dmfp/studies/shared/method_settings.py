"""How a config names a method of `dmfp.posterior`, with its options."""

from collections.abc import Mapping
from inspect import signature
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, model_validator

from dmfp.references import load, split
from dmfp.schema import Nullable, Section, typed_value

# The library's own, listed again so that a config is checked without NumPy. A test compares them.
METHODS: dict[str, set[str]] = {
    "sampling": {"draws", "control_variate"},
    "plugin": set(),
    "dmfp": {"maximum"},
    "isotropic": set(),
    "weak_noise": set(),
    "closure": set(),
    "cavity": set(),
    "ube": set(),
    "pombu": set(),
    "exact_ube": {"draws", "u_min"},
}
MAXIMA = ("exact", "clark", "gumbel", "penultimate", "aven", "bertsimas", "jensen")
SHARED = {"belief", "discount", "horizon", "temperature", "policy", "seed", "threads", "progress"}


def short_name(choice: str) -> str:
    """A built-in name as it is, and "mine.py:my_method" as "my_method"."""
    return split(choice)[1] or choice


def resolved(choice: Any) -> Any:
    """A built-in name as it is, and a reference as its function."""
    return load(choice) if isinstance(choice, str) and ":" in choice else choice


def _require_known(kind: str, choice: Any, names: Any) -> str:
    if choice not in [*names] and not callable(resolved(choice)):
        raise ValueError(
            f"there is no {kind} {choice!r}; choose from {', '.join(names)}, "
            f'or name a function as in "mine.py:my_{kind}"'
        )
    return str(choice)


MaximumName = Annotated[
    str, AfterValidator(lambda choice: _require_known("maximum", choice, MAXIMA))
]


class MethodSpec(Section):
    """A method, its `name` in the results, and as any other key one of its options."""

    model_config = ConfigDict(extra="allow")

    method: str
    name: Nullable[str] = None

    @model_validator(mode="after")
    def _known(self) -> Self:
        _require_known("method", self.method, METHODS)
        for key, value in self.options.items():
            self.require_option(key, value)
        return self

    @property
    def options(self) -> dict[str, Any]:
        return dict(typed_value(self.model_extra or {}))

    @property
    def label(self) -> str:
        """Its name on the `estimator` dimension."""
        parts = [self.method, *filter(None, [self.options.get("maximum")])]
        return self.name or "_".join(map(short_name, parts))

    def named_options(self) -> set[str]:
        """The options that it has been given, or that its function names."""
        if self.method in METHODS:
            return METHODS[self.method]
        parameters = list(signature(load(self.method)).parameters.values())[1:]
        named = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
        return (named | self.options.keys()) - SHARED

    def require_option(self, key: str, value: Any) -> None:
        if key not in self.named_options():
            raise ValueError(f"method {self.method} has no option {key}")
        if key == "maximum":
            _require_known("maximum", value, MAXIMA)

    def arguments(self, **changes: Any) -> dict[str, Any]:
        """For `dmfp.posterior` or `dmfp.iterates`, with the user's functions loaded."""
        given = {"method": self.method, **self.options, **changes}
        return given | {key: resolved(given[key]) for key in given.keys() & {"method", "maximum"}}


def _spelt_out(method: Any) -> Any:
    return method if isinstance(method, Mapping | MethodSpec) else {"method": method}


def _distinct(methods: list[MethodSpec]) -> list[MethodSpec]:
    labels = [method.label for method in methods]
    for label in {label for label in labels if labels.count(label) > 1}:
        raise ValueError(f"two methods are called {label}; give one of them a name")
    return methods


Methods = Annotated[
    list[Annotated[MethodSpec, BeforeValidator(_spelt_out)]], AfterValidator(_distinct)
]
