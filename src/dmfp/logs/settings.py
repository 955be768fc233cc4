"""The settings of one log's analysis, and the slice that each of its rules sees."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from dmfp.logs.reading.settings import ReadingSettings
from dmfp.schema import Count, Draws, NonNegative, Nullable, Number, Section, Seeded

MAX_DRAWS = 10_000_000
LONGEST_HORIZON = 1_000_000


def _as_text(value: Any) -> Any:
    if isinstance(value, bool | float):
        raise ValueError("Input should be text, so put it in quotes")
    return str(value) if isinstance(value, int) else value


def _weighted(start: Any) -> Any:
    if start is None or isinstance(start, dict):
        return start
    return dict.fromkeys(map(_as_text, start if isinstance(start, list) else [start]), 1.0)


def _prior(prior: Any) -> Any:
    if prior in ("weak", "flat"):
        return prior
    try:
        if not isinstance(prior, bool) and 0 <= float(prior) < float("inf"):
            return float(prior)
    except (TypeError, ValueError):
        pass
    raise ValueError("Input should be 'weak', 'flat' or a number of at least 0")


def _folder_name(name: str) -> str:
    odd = not name.isprintable() or any(mark in name for mark in "/\\")
    if odd or name != name.strip() or not name.strip(".") or len(name.encode()) > 120:
        raise ValueError("Input should be a short name for a folder, with no slash")
    return name


def _own_names(policies: dict[str, str]) -> dict[str, str]:
    for name in policies.keys() & {"logged", "recommended"}:
        raise ValueError(f"the results already have a policy called {name!r}; choose another name")
    return policies


Text = Annotated[str, BeforeValidator(_as_text)]
Filled = Annotated[Text, Field(min_length=1)]
Name = Annotated[Text, AfterValidator(_folder_name)]


class BeliefSettings(Section):
    dead_ends: Nullable[Literal["terminal", "unknown"]] = None
    prior: Nullable[Annotated[Literal["weak", "flat"] | float, BeforeValidator(_prior)]] = None


class ReadSettings(BeliefSettings, ReadingSettings):
    log: Filled
    policies: Annotated[dict[Filled, Filled], AfterValidator(_own_names)] = Field(
        default_factory=dict
    )


class AnalysisSettings(BeliefSettings, Seeded):
    discount: Annotated[Number, Field(ge=0, le=1)]
    horizon: Nullable[Annotated[Count, Field(le=LONGEST_HORIZON)]] = None
    temperature: NonNegative = 0.0
    method: str = "sampling"
    draws: Annotated[Draws, Field(le=MAX_DRAWS)] = 2000
    start: Annotated[dict[Text, NonNegative] | None, BeforeValidator(_weighted)] = None


class DatasetSettings(ReadSettings, AnalysisSettings):
    """Users add entries of their own, so the defaults stand here and not in the config."""

    def slice(self, kind: type[Section]) -> Any:
        """Only what one rule needs, so that no other setting reruns it."""
        return kind(**self.model_dump(include=set(kind.model_fields)))
