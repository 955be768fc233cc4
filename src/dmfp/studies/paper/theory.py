"""The iterates that theory predicts for the belief."""

from typing import Any

import xarray as xr

from dmfp.api.iterates import iterates
from dmfp.io.netcdf import settings_of
from dmfp.logs.stored_belief import stored_belief
from dmfp.studies.paper.settings import TheorySettings as Settings
from dmfp.studies.shared.common import along, seed_for
from dmfp.studies.shared.method_settings import MethodSpec
from dmfp.theory.isotropic import is_isotropic


def run(settings: Settings, stored: xr.Dataset) -> xr.Dataset:
    belief, seed = stored_belief(stored), seed_for(settings_of(stored)["seed"], "paper methods")
    methods = {
        "dmfp": MethodSpec.model_validate({"method": "dmfp", "maximum": settings.maximum}),
        "plugin": MethodSpec(method="plugin"),
        **({"isotropic": MethodSpec(method="isotropic")} if is_isotropic(belief) else {}),
    }
    methods |= {each.label: each for each in settings.methods if each.label not in methods}

    def predicted(discount: float) -> xr.Dataset:
        asked: dict[str, Any] = {
            "discount": discount,
            "iterations": settings.iterations,
            "seed": seed,
        }
        paths = [iterates(belief, **asked, **each.arguments()) for each in methods.values()]
        return along("estimator", list(methods), paths)

    return along("discount", settings.discounts, list(map(predicted, settings.discounts)))
