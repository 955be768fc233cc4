"""A log's settings: the keys of a `datasets:` entry, and the command's options."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from dmfp.logs.reading.settings import ReadingSettings, option
from dmfp.schema import Count, Draws, NonNegative, Nullable, Number, Section, Seeded, Whole

MAX_DRAWS = 10_000_000
MAX_HORIZON = 1_000_000
OWN_POLICIES = ("logged", "recommended")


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
    for name in policies.keys() & OWN_POLICIES:
        raise ValueError(f"the results already have a policy called {name!r}; choose another name")
    return policies


Text = Annotated[str, BeforeValidator(_as_text)]
Filled = Annotated[Text, Field(min_length=1)]
Name = Annotated[Text, AfterValidator(_folder_name)]
PriorSetting = Annotated[Literal["weak", "flat"] | float, BeforeValidator(_prior)]


class AssumptionSettings(Section):
    """What is assumed where the log is silent."""

    dead_ends: Nullable[Literal["terminal", "unknown"]] = option(
        "HOW", "a state that is never left is terminal, or unknown (cut off)", default=None
    )
    prior: Nullable[PriorSetting] = option(
        "PRIOR", "weak, flat or a number, on transitions never seen", default=None
    )


class AnalysisSettings(AssumptionSettings, Seeded):
    """What is asked of a log, as opposed to how it is read."""

    discount: Annotated[Number, Field(ge=0, le=1)] = option(
        "B", "from 0 to 1; 1 needs episodes that end, or a horizon"
    )
    horizon: Nullable[Annotated[Count, Field(le=MAX_HORIZON)]] = option(
        "STEPS", "value this many steps only", default=None
    )
    start: Annotated[dict[Text, NonNegative] | None, BeforeValidator(_weighted)] = option(
        "STATE", "a state to value the policies from", repeats=True, default=None
    )
    caution: Nullable[NonNegative] = option(
        "C", "more gives fewer and safer changes (default: as in dmfp.recommend)", default=None
    )
    temperature: NonNegative = option(
        "T", "weight of the policy's entropy in each reward", default=0.0
    )
    method: str = option(
        "NAME",
        "for the optimal values: sampling, or such as closure, cavity or dmfp",
        default="sampling",
    )
    draws: Annotated[Draws, Field(le=MAX_DRAWS)] = option(
        "N", "how many MDPs to draw", default=2000
    )
    seed: Whole = option("N", "of the random numbers", default=0)


class DatasetSettings(ReadingSettings, AnalysisSettings):
    """Each key but `log` is an argument of `dmfp.analyse`.

    Users add entries of their own, so the defaults stand here and not in the config.
    """

    log: Filled
    policies: Annotated[dict[Filled, Filled], AfterValidator(_own_names)] = Field(
        default_factory=dict
    )
