"""Changes to what a log's policy does, as far as the log shows that they gain."""

from typing import Any

import xarray as xr

from dmfp.api.arguments import checked_objective, described, require_log
from dmfp.api.of_logs import checked_recommendation, checked_start, start_rule
from dmfp.api.results import labelled
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.belief import LogBelief


def recommend(
    belief: LogBelief,
    *,
    discount: float,
    horizon: int | None = None,
    temperature: float = 0.0,
    start: Any = None,
    caution: float = DEFAULT_CAUTION,
) -> xr.Dataset:
    """Return changes to the logged policy that are likely to gain, and leave the rest as logged."""
    log = require_log(belief, "recommend, which advises changes to what a log did,")
    objective = checked_objective(log, discount, horizon, None, temperature)
    found = checked_recommendation(log, objective, checked_start(start, log), caution)
    found.baseline.warn()
    settings = described(objective, start=start_rule(log, start), caution=found.caution)
    result = labelled(log.space, vars(found.advice) | {"visits": log.evidence.visits}, settings)
    return result.assign_attrs(withheld=found.withheld)
