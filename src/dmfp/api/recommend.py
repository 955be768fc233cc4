"""Changes to what a log's policy does, as far as the log shows that they gain."""

from typing import Any

import xarray as xr

from dmfp.api.arguments import checked_objective, described
from dmfp.api.compare import checked_start, start_rule
from dmfp.api.results import labelled
from dmfp.arrays import as_number
from dmfp.errors import InputError
from dmfp.logs.advice import DEFAULT_CAUTION, advise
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
    if not isinstance(belief, LogBelief):
        raise InputError(
            "recommend needs a belief from Belief.from_log, since it advises changes to what the "
            "log did; for a known MDP use solve"
        )
    objective = checked_objective(belief, discount, horizon, None, temperature)
    caution = as_number("caution", caution)
    advice = advise(belief, objective, checked_start(start, belief).mean, caution)
    settings = described(objective, start=start_rule(belief, start), caution=caution)
    return labelled(belief.space, vars(advice) | {"visits": belief.evidence.visits}, settings)
