"""The building blocks of the configuration's schema."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")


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
