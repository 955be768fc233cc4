"""How a log is to be read: the same keys in Python, on the command line and in the config.

Each key also takes the text of its command-line option, or a list of such texts where the option
repeats, so that the command need parse nothing.
"""

import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from itertools import pairwise
from math import isfinite
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, ValidationError

from dmfp.errors import InputError
from dmfp.schema import Nullable, Section

MAX_BINS = 10_000


def _number(value: Any, expected: str) -> float:
    try:
        if not isinstance(value, bool) and isfinite(number := float(value)):
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"Input should be {expected}, not {value!r}")


def _mapping(value: Any, between: str, example: str) -> dict[Any, Any]:
    """A mapping as it is, or from texts such as "a=1,b=2". `between` matches what parts pairs."""
    if value is None or hasattr(value, "items"):
        return {} if value is None else dict(value.items())
    texts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise ValueError(f"Input should pair names with values, such as {example}")
    pairs = [pair for text in texts for pair in re.split(between, text)]
    return {key.strip(): rest for key, _, rest in (pair.partition("=") for pair in pairs)}


def _columns(value: Any) -> dict[str, str | list[str] | None]:
    def names(name: Any) -> str | list[str] | None:
        if isinstance(name, Iterable) and not isinstance(name, str):
            return [str(each) for each in name] or None
        return None if name in (None, "", "null", "Null", "NULL", "~") else str(name)

    chosen = _mapping(value, r",\s*(?=\w+=)", "state=ward")
    return {str(role): names(name) for role, name in chosen.items()}


def _bins(value: Any) -> dict[str, int | list[float]]:
    def rule(name: str, given: Any) -> int | list[float]:
        expected = f"for {name!r} a list of rising edges, or a number of bins from 2 to {MAX_BINS}"
        if isinstance(given, str) and re.search(r"[,\[]", given):
            given = given.strip("[], ").split(",")
        if isinstance(given, Iterable) and not isinstance(given, str):
            edges = [_number(edge, expected) for edge in given]
            if 0 < len(edges) < MAX_BINS and all(a < b for a, b in pairwise(edges)):
                return edges
        elif (count := _number(given, expected)).is_integer() and 2 <= count <= MAX_BINS:
            return int(count)
        raise ValueError(f"Input should be {expected}; one edge is written [2.5]")

    rules = _mapping(value, r",\s*(?=[^,=]+=)", "score=1,2,4 or age=5")
    return {str(name): rule(name, given) for name, given in rules.items()}


def _rewards(value: Any) -> float | dict[str, float] | None:
    expected = "one number, or a number for each state, such as well=1,ill=0.6"
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        value = value[0]
    if isinstance(value, list) or (isinstance(value, str) and "=" in value):
        texts = ",".join(map(str, value)) if isinstance(value, list) else value
        # A label may itself hold "=" or ",", so a pair ends only at "=number,".
        pair = r"\s*(.+?)(?<![<>])=\s*([-+.\deE]+)\s*(?:,|$)"
        if re.sub(pair, "", texts):
            raise ValueError(f"Input should be {expected}")
        value = {label.strip(): reward for label, reward in re.findall(pair, texts)}
    if hasattr(value, "items"):
        return {_label(label): _number(reward, expected) for label, reward in value.items()}
    return None if value in (None, [], "null") else _number(value, expected)


def _label(label: Any) -> str:
    if isinstance(label, str | Integral):
        return str(label)
    # Imported late, since a config holds no such label, and is checked without NumPy.
    from dmfp.models.space import label_text

    return label_text(label)


def _step(value: Any) -> float | str | None:
    expected = 'a positive number, "row", or a duration such as "30D"'
    if type(value).__name__ == "timedelta64":
        value = value.astype("timedelta64[us]").item()
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():f}s"
    if value is None or (isinstance(value, str) and re.fullmatch(r"[\d. ]*[A-Za-z]+", value)):
        return None if value == "null" else value
    if (number := _number(value, expected)) <= 0:
        raise ValueError(f"Input should be {expected}")
    return number


def option(metavar: str, description: str, repeats: bool = False, **default: Any) -> Any:
    extra: dict[str, Any] = {"metavar": metavar, "repeats": repeats}
    return Field(**default, description=description, json_schema_extra=extra)


class ReadingSettings(Section):
    """The keys that `Belief.from_log`, `dmfp analyse` and a `datasets:` entry share."""

    columns: Annotated[dict[str, str | list[str] | None], BeforeValidator(_columns)] = option(
        "ROLE=NAME",
        "the column of a role, such as time=visit or state=ward,score; ROLE= turns one off",
        repeats=True,
        default_factory=dict,
    )
    bins: Annotated[dict[str, Any], BeforeValidator(_bins)] = option(
        "NAME=EDGES",
        "bins for a measurement: inner edges, as in score=1,2,4, or how many, as in age=5",
        repeats=True,
        default_factory=dict,
    )
    rewards: Annotated[Any, PlainValidator(_rewards)] = option(
        "STATE=R",
        "paid on each step from a state, as in well=1,ill=0.6; or one number for every step",
        repeats=True,
        default=None,
    )
    step: Annotated[Any, PlainValidator(_step)] = option(
        "STEP",
        "where visits are unequally spaced: row, a number in the time column's unit, or 30D",
        default=None,
    )
    date_format: Nullable[str] = option(
        "FORMAT", "of the time column, such as %d/%m/%Y, if it is in doubt", default=None
    )
    decimal: Nullable[Literal[".", ","]] = option(
        "MARK", "'.' or ',', if the log leaves it in doubt", default=None
    )
    encoding: str = option("NAME", "of the files, if not UTF-8", default="utf-8")

    @classmethod
    def checked(cls, settings: Mapping[str, Any]) -> Self:
        """The settings of a call from Python, with an InputError for the first fault."""
        try:
            return cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise InputError(
                    f"{fault['loc'][0]} is no setting; a log is read by {known}"
                ) from None
            message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            raise InputError(f"{fault['loc'][0]} {message}") from None
