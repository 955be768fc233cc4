"""The schema of a block under `studies` that names the user's own code."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, create_model

from dmfp.errors import InputError
from dmfp.references import load
from dmfp.schema import Seeded


def _existing(source: str) -> str:
    if not Path(source).is_file():
        raise ValueError(f"Input should be a file, by its path from {Path.cwd()}")
    return source


class OwnStudy(Seeded):
    code: str
    files: tuple[Annotated[str, AfterValidator(_existing)], ...] = ()  # that the code reads


class AnyStudy(OwnStudy):
    """For code that declares no `Settings`: every key is passed on as it is."""

    model_config = ConfigDict(extra="allow")


@cache
def settings_class(code: str) -> type[OwnStudy]:
    """The module's own `Settings`, with `code`, `files` and `seed` added."""
    study = load(code)
    parts = [hasattr(study, name) for name in ("tasks", "combine")]
    if not all(parts) and (any(parts) or not callable(getattr(study, "run", study))):
        raise InputError(
            f"{code} must define run(settings), or tasks(settings) and combine(settings, results)"
        )
    declared = getattr(study, "Settings", AnyStudy)
    if not (isinstance(declared, type) and issubclass(declared, BaseModel)):
        raise InputError(f"Settings in {code} must inherit from dmfp.schema.Seeded")
    if issubclass(declared, OwnStudy):
        return declared
    return create_model("Settings", __base__=(declared, OwnStudy))  # type: ignore[arg-type]
