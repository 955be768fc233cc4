"""The schema of a block under `studies` that names the user's own code."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model, model_validator

from dmfp.errors import InputError
from dmfp.references import load
from dmfp.schema import Seeded, typed_value


def _existing(source: str) -> str:
    if not Path(source).is_file():
        raise ValueError(f"Input should be a file, by its path from {Path.cwd()}")
    return source


class OwnStudy(Seeded):
    """Where the code is, and which data files it reads."""

    code: str
    files: list[Annotated[str, AfterValidator(_existing)]] = Field(default_factory=list)


class AnyStudy(OwnStudy):
    """Carries any study's block to its job, unchanged."""

    model_config = ConfigDict(extra="allow", ser_json_inf_nan="constants")


class Undeclared(AnyStudy):
    """The settings of code that has no `Settings`."""

    @model_validator(mode="before")
    @classmethod
    def _typed(cls, block: Any) -> Any:
        return typed_value(block)


@cache
def settings_class(code: str) -> type[OwnStudy]:
    """The module's own `Settings`, with `code`, `files` and `seed` added."""
    study = load(code)
    parts = [hasattr(study, name) for name in ("tasks", "combine")]
    if not all(parts) and (any(parts) or not callable(getattr(study, "run", study))):
        raise InputError(
            f"{code} must define run(settings), or tasks(settings) and combine(settings, results)"
        )
    declared = getattr(study, "Settings", Undeclared)
    if not (isinstance(declared, type) and issubclass(declared, BaseModel)):
        raise InputError(f"Settings in {code} must inherit from dmfp.schema.Seeded")
    if issubclass(declared, OwnStudy):
        return declared
    return create_model("Settings", __base__=(declared, OwnStudy))  # type: ignore[arg-type]
