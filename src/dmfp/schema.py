"""The building blocks of the configuration's schema."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")

# A leading zero or an underscore marks a label, such as 010 or 2024_01.
NUMERAL = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")


def typed_value(value: Any) -> Any:
    """For a setting of no declared type: numbers and flags that came as text, at any depth.

    1e-3 is text in YAML, and so is every value after --config.

    >>> typed_value({"rate": "1e-3", "labels": ["7", "010", "true"]})
    {'rate': 0.001, 'labels': [7, '010', True]}
    """
    if isinstance(value, dict):
        return {key: typed_value(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(typed_value, value))
    if isinstance(value, str) and NUMERAL.fullmatch(value):
        return int(value) if value.lstrip("+-").isdecimal() else float(value)
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    return value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _whole(value: Any) -> Any:
    """YAML reads 1e2 as text."""
    exponent = isinstance(value, str) and re.fullmatch(r"\d+\.?\d*[eE]\+?\d+", value)
    return float(value) if exponent else _not_a_flag(value)


def _null(value: Any) -> Any:
    """Snakemake reads every value inside a block of --config as text."""
    return None if value in ("null", "Null", "NULL", "~") else value


def _ascending(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("Input should not repeat a value")
    return sorted(values)


Label = str | int | float  # of a coordinate
Nullable = Annotated[T | None, BeforeValidator(_null)]
Whole = Annotated[int, BeforeValidator(_whole), Field(ge=0)]
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Count = Annotated[Whole, Field(ge=1)]
Draws = Annotated[Whole, Field(ge=2)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Discount = Annotated[Number, Field(ge=0, lt=1)]
Axis = Annotated[list[T], Field(min_length=1), AfterValidator(_ascending)]


class Section(BaseModel):
    """A block of the config. Unknown keys are errors, and numbers may arrive as text."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Seeded(Section):
    """A block that draws random numbers. Its seed defaults to the config's own."""

    seed: Whole
