"""A study whose code is the user's, named by the key `code` of its block under `studies`.

The code is a function `run(settings) -> Dataset`, or a module that has either `run`, or `tasks`
and `combine`. A module may also have `Settings`, `draw(data)` and `claims(data)`.
"""

from functools import partial
from typing import Any

import xarray as xr

from dmfp.errors import InputError
from dmfp.references import load
from dmfp.studies.shared.tasks import Task, assemble
from dmfp.workflow.own_settings import AnyStudy as Settings
from dmfp.workflow.own_settings import settings_class


def tasks(settings: Settings) -> list[Task]:
    study, own = _loaded(settings)
    if hasattr(study, "tasks"):
        return list(study.tasks(own))
    return [Task({}, partial(_checked, settings, getattr(study, "run", study), own))]


def combine(settings: Settings, results: list[xr.Dataset]) -> xr.Dataset:
    study, own = _loaded(settings)
    sharded = hasattr(study, "tasks")
    data = _checked(settings, study.combine, own, results) if sharded else assemble(results)
    for name in data.variables:
        data[name].attrs.setdefault("long_name", str(name).replace("_", " "))
    return data


def _loaded(settings: Settings) -> tuple[Any, Any]:
    """The user's module or function, and the settings in the class that it declares."""
    own = settings_class(settings.code).model_validate_json(settings.model_dump_json())
    return load(settings.code), own


def _checked(settings: Settings, function: Any, *arguments: Any) -> xr.Dataset:
    data = function(*arguments)
    if not isinstance(data, xr.Dataset):
        raise InputError(
            f"{settings.code} must return an xarray Dataset, not {type(data).__name__}"
        )
    return data
