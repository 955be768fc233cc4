"""The iterates that theory predicts for the belief."""

import xarray as xr

from dmfp.api.results import labelled
from dmfp.solvers.objective import Objective
from dmfp.studies.paper.belief import stored_belief
from dmfp.studies.paper.settings import IterateSettings as Settings
from dmfp.studies.shared.common import along
from dmfp.theory.isotropic import isotropic_iterates
from dmfp.theory.mean_field import mean_field_iterates
from dmfp.theory.plugin import plugin_iterates


def run(settings: Settings, stored: xr.Dataset) -> xr.Dataset:
    belief = stored_belief(stored)

    def predicted(discount: float) -> xr.Dataset:
        objective = Objective(discount, settings.iterations)
        paths = {
            "dmfp": mean_field_iterates(belief, objective, 0.0),
            "plugin": plugin_iterates(belief, objective, 0.0),
            "isotropic": isotropic_iterates(belief, objective),
        }
        datasets = [
            labelled(belief.space, path._asdict(), {}, objective.steps) for path in paths.values()
        ]
        return along("estimator", list(paths), datasets)

    return along("discount", settings.discounts, list(map(predicted, settings.discounts)))
