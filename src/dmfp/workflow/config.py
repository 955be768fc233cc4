"""The whole configuration, checked before any job runs."""

import pkgutil
from collections.abc import Mapping
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, ValidationError, create_model, model_validator

from dmfp import studies
from dmfp.errors import InputError
from dmfp.logs.settings import DatasetSettings, Name
from dmfp.schema import Count, Nullable, Section, Seeded, Whole
from dmfp.studies.paper.settings import Paper

FOLDER = Path(studies.__file__).parent
STUDIES: dict[str, type[Seeded]] = {
    module.name: import_module(f"{studies.__name__}.{module.name}.settings").Settings
    for module in pkgutil.iter_modules(studies.__path__)
    if module.name not in ("paper", "shared", "claims_table")
}


class Jobs(Section):
    """How a study is split and what each part may use. It never changes a result."""

    shards: Nullable[Count] = None
    mem_mb: Nullable[Count] = None
    runtime: Nullable[Count] = None


class DefaultJobs(Jobs):
    shards: Count


class Dataset(DatasetSettings):
    jobs: Jobs = Jobs()


def _by_name(title: str, fields: Mapping[str, Any]) -> Any:
    return create_model(title, __base__=Section, **fields)


Studies = _by_name(
    "Studies",
    {name: (Nullable[kind], None) for name, kind in STUDIES.items()},  # type: ignore[misc, valid-type]
)
JobsByStudy = _by_name(
    "JobsByStudy", {"default": DefaultJobs, **dict.fromkeys(STUDIES, (Jobs, Jobs()))}
)


class Config(Section):
    seed: Whole
    paper: Paper
    studies: Studies  # type: ignore[valid-type]
    datasets: dict[Name, Nullable[Dataset]] = Field(default_factory=dict)
    jobs: JobsByStudy  # type: ignore[valid-type]

    @model_validator(mode="before")
    @classmethod
    def _share_seed(cls, config: dict[str, Any]) -> dict[str, Any]:
        def seeded(block: Any) -> Any:
            return {"seed": config.get("seed"), **block} if isinstance(block, Mapping) else block

        shared: dict[str, Any] = {"paper": seeded(config.get("paper"))}
        for family in ("studies", "datasets"):
            if isinstance(config.get(family), Mapping):
                shared[family] = {name: seeded(block) for name, block in config[family].items()}
        return config | shared

    def jobs_of(self, own: Jobs) -> Jobs:
        """`own`, completed from jobs.default."""
        default: Jobs = vars(self.jobs)["default"]
        return default.model_copy(update=own.model_dump(exclude_none=True))


def checked_config(config: Mapping[str, Any]) -> Config:
    """Raise InputError with one line that names the first wrong key."""
    try:
        return Config.model_validate(dict(config))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        *parents, key = fault["loc"] or ("",)
        if fault["type"] == "extra_forbidden":
            known = _keys_under(parents)
            close = get_close_matches(str(key), known, n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            problem = f"unknown key; {hint}"
        else:
            problem = fault["msg"].removeprefix("Value error, ")
            if not isinstance(fault["input"], Mapping):
                problem += f", but it is {fault['input']!r}"
        raise InputError(f"config: {'.'.join(map(str, fault['loc']))}: {problem}") from None


def _keys_under(path: list[int | str]) -> list[str]:
    sections: list[type[BaseModel]] = [Config]
    for key in path:
        # Other keys are the names in a mapping, the places in a list, or the kind of an entry.
        if len(sections) > 1:
            sections = [each for each in sections if key in _kinds(each)] or sections
        elif key in sections[0].model_fields:
            sections = _sections_in(sections[0].model_fields[str(key)].annotation) or sections
    return list(sections[0].model_fields)


def _kinds(section: type[BaseModel]) -> tuple[str, ...]:
    return get_args(section.model_fields["kind"].annotation)


def _sections_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for part in get_args(annotation) for section in _sections_in(part)]
