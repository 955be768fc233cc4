"""The whole configuration, checked before any job runs."""

import os
import pkgutil
import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Self, get_args

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from dmfp import studies
from dmfp.errors import InputError
from dmfp.logs.settings import DatasetSettings, Name
from dmfp.paths import workflow_root
from dmfp.schema import Count, Nullable, Section, Seeded, Whole
from dmfp.studies.paper.settings import Paper
from dmfp.studies.shared.dependencies import files_named
from dmfp.studies.sweeps.settings import Settings as SweepSettings
from dmfp.workflow.own_settings import OwnStudy, settings_class
from dmfp.workflow.spellings import as_typed

STUDIES_FOLDER = Path(studies.__file__).parent
BUILT_IN_STUDIES: dict[str, type[Seeded]] = {
    module.name: import_module(f"{studies.__name__}.{module.name}.settings").Settings
    for module in pkgutil.iter_modules(studies.__path__)
    if module.name not in ("claims_table", "sweeps")
    and (STUDIES_FOLDER / module.name / "compute.py").is_file()
}

# Targets and data files, which a study of the user's cannot be named after.
RESERVED = {"all", "belief", "claims", "datasets", "default", "paper", "studies", "sweeps"}
RESERVED |= {"figure1", "figure2"}


class Jobs(Section):
    """How a study is split and what each part may use. It never changes a result."""

    shards: Nullable[Count] = None
    mem_mb: Nullable[Count] = None
    runtime: Nullable[Count] = None


class DefaultJobs(Jobs):
    shards: Count


class DatasetBlock(DatasetSettings):
    jobs: Jobs = Jobs()


class SweepBlock(SweepSettings):
    jobs: Jobs = Jobs()


def _by_name(title: str, fields: Mapping[str, Any]) -> Any:
    return create_model(title, __base__=Section, **fields)


Studies = _by_name(
    "Studies",
    {name: (Nullable[kind], None) for name, kind in BUILT_IN_STUDIES.items()},  # type: ignore[misc, valid-type]
)
JobsByStudy = _by_name(
    "JobsByStudy", {"default": DefaultJobs, **dict.fromkeys(BUILT_IN_STUDIES, (Jobs, Jobs()))}
)


def _folder(path: Any) -> str:
    if not isinstance(path, str | Path):
        raise ValueError("Input should be a folder; write a name that is a number as in ./2024")
    if not str(path).strip() or any(mark in str(path) for mark in "{}<>"):
        raise ValueError("Input should be the path of a folder, without any of { } < >")
    folder = Path(os.path.normpath(Path(path).expanduser()))
    if any(each.is_file() for each in (folder, *folder.parents)):
        raise ValueError("Input should be a folder and not a file")
    if folder == Path():
        raise ValueError("Input should be a folder of its own, not the working folder")
    return folder.as_posix()


class Config(Section):
    results: Annotated[str, BeforeValidator(_folder)] = "results"
    seed: Whole
    paper: Paper
    studies: Studies  # type: ignore[valid-type]
    sweeps: dict[str, Nullable[SweepBlock]] = Field(default_factory=dict)
    datasets: dict[Name, Nullable[DatasetBlock]] = Field(default_factory=dict)
    jobs: JobsByStudy  # type: ignore[valid-type]

    @model_validator(mode="before")
    @classmethod
    def _share_seed(cls, config: dict[str, Any]) -> dict[str, Any]:
        def seeded(block: Any) -> Any:
            return {"seed": config.get("seed"), **block} if isinstance(block, Mapping) else block

        shared: dict[str, Any] = {"paper": seeded(config.get("paper"))}
        for family in ("studies", "sweeps", "datasets"):
            if isinstance(config.get(family), Mapping):
                shared[family] = {name: seeded(block) for name, block in config[family].items()}
        return config | shared

    @model_validator(mode="after")
    def _free_names(self) -> Self:
        """A sweep's name is that of a target and of files, whose case a disk may ignore."""
        taken = {*RESERVED, *map(str.lower, vars(self.studies))}
        for name in self.sweeps:
            if name.lower() in taken or not re.fullmatch("[A-Za-z][A-Za-z0-9_-]*", name):
                raise ValueError(
                    f"sweeps.{name} needs another name, of letters, digits, _ and -, "
                    "that no study, sweep or target has"
                )
            taken.add(name.lower())
        return self

    @model_validator(mode="after")
    def _belief_is_no_output(self) -> Self:
        """Snakemake deletes a job's output before the job starts."""
        output = Path(self.results, "paper", "belief.nc").resolve()
        if output in (path.resolve() for path in files_named(self.paper)):
            raise ValueError(
                "paper.belief.path is the file that this run would replace; "
                "copy it elsewhere, or choose another results folder"
            )
        return self

    def jobs_of(self, own: Jobs) -> Jobs:
        """`own`, completed from jobs.default."""
        default: Jobs = vars(self.jobs)["default"]
        return default.model_copy(update=own.model_dump(exclude_none=True))


def checked_config(config: Mapping[str, Any], files: Sequence[Path] = ()) -> Config:
    """The defaults overlaid with `config`, which Snakemake has read from the YAML `files`.

    Raises InputError with one line that names the first wrong key.
    """
    defaults = workflow_root() / "config" / "config.yaml"
    files = [Path(file) for file in files if Path(file).is_file()]  # a pipe has been emptied
    typed = [file for file in files if file.suffix != ".json" and file != defaults]
    config = as_typed(config, typed)
    if defaults not in files:  # Snakemake skips the config file of a module
        config = _overlaid(yaml.safe_load(defaults.read_bytes()), config)
    schema = _with_own_studies([*(yaml.safe_load(file.read_bytes()) for file in typed), config])
    try:
        return schema.model_validate(config)
    except ValidationError as error:
        raise InputError(_message(schema, error)) from None


def _message(schema: type[Config], error: ValidationError) -> str:
    """One line on the fault that is most likely the cause of the others."""
    # A misspelt key also leaves the right one missing; the misspelling is the cause.
    # A block's key that its belief inherits is wrong in both; the outer one was typed.
    fault = min(error.errors(), key=lambda f: (f["type"] != "extra_forbidden", len(f["loc"])))
    *parents, key = fault["loc"] or ("",)
    if fault["type"] == "extra_forbidden":
        known = _keys_under(schema, parents)
        close = get_close_matches(str(key), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
        problem = f"unknown key; {hint}"
        if parents == ["studies"] and not close:
            problem += "; a study of your own needs `code`"
    else:
        problem = fault["msg"].removeprefix("Value error, ")
        if not isinstance(fault["input"], Mapping):
            problem += f", but it is {fault['input']!r}"
    place = ".".join(map(str, fault["loc"]))
    return ": ".join(filter(None, ["config", place, problem]))


def _overlaid(base: Any, overlay: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(overlay, Mapping)):
        return overlay
    return {**base, **{key: _overlaid(base.get(key), each) for key, each in overlay.items()}}


def _with_own_studies(layers: Sequence[Mapping[str, Any]]) -> type[Config]:
    """The schema, with a block for each study that any layer of the config gives a `code`."""
    named = [each["studies"] for each in layers if isinstance(each.get("studies"), Mapping)]
    codes = {
        name: block["code"]
        for layer in named
        for name, block in layer.items()
        if name not in BUILT_IN_STUDIES and isinstance(block, Mapping) and "code" in block
    }
    blocks: dict[str, Any] = {}
    for name, code in codes.items():
        try:
            if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", str(name)):
                raise InputError("a study's name must be letters, digits and _, from a letter on")
            taken = {*RESERVED, *BUILT_IN_STUDIES, *map(str.lower, blocks)}
            if name.lower() in taken or hasattr(Section, name):  # the name becomes an attribute
                raise InputError("that name is taken; choose another")
            # A study that the last layer turns off needs no working code.
            off = named[-1].get(name) in (None, "null")
            blocks[name] = (Nullable[OwnStudy if off else settings_class(str(code))], None)  # type: ignore[misc]
        except InputError as error:
            raise InputError(f"config: studies.{name}: {error}") from None
    if not blocks:
        return Config
    jobs: dict[str, Any] = dict.fromkeys(blocks, (Jobs, Jobs()))
    return create_model(
        "Config",
        __base__=Config,
        studies=(create_model("Studies", __base__=Studies, **blocks), ...),
        jobs=(create_model("JobsByStudy", __base__=JobsByStudy, **jobs), ...),
    )


def _keys_under(root: type[BaseModel], path: list[int | str]) -> list[str]:
    sections = [root]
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
