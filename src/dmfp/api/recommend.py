"""Changes to what a log's policy does, as far as the log shows that they gain."""

import xarray as xr

from dmfp.api.aliases import StartLike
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
    start: StartLike | None = None,
    caution: float = DEFAULT_CAUTION,
) -> xr.Dataset:
    """Advise changes to what a log did, as far as it shows that they gain.

    Parameters
    ----------
    belief : Belief
        From `Belief.from_log`.
    discount : float
        β, from 0 to 1. At 1 it needs a horizon, or a logged policy that ends.
    horizon : int, optional
        The number of steps. The advice is one rule for all of them.
    temperature : float, default 0
        Adds this multiple of the policy's entropy to each reward.
    start : state, list of states, mapping to weights or array [state], optional
        Where the gain is measured from. By default, where the log's episodes start.
    caution : float, default 2
        The advice maximises the gain's mean less this many standard deviations. More is safer
        and changes less; 0 takes every lead that is expected to gain.

    Returns
    -------
    xarray.Dataset
        On (state, action). `change` is the share of the state's visits that is moved to the action,
        and `policy` the same with the logged frequencies filled in. `gain` and `gain_sd` are each
        change's expected part of the gain; for the whole gain with an honest interval, use
        `compare` with "recommended". `prob_optimal` is the chance that the action is the state's
        best, and `visits` its rows. The attribute `withheld` says why, if a failed check held the
        advice back.

    Raises
    ------
    NeverEndsError
        If the discount is 1 with no horizon, and the logged policy never ends.

    Warns
    -----
    DataWarning
        If the log fails a check.

    Examples
    --------
    >>> import pandas as pd
    >>> import dmfp
    >>> log = pd.DataFrame(
    ...     {"action": ["post", "post", "van", "van"], "reward": [0, 1, 0, 1]}
    ... ).assign(state="late", next_state="late", done=True, count=[300, 300, 40, 80])
    >>> dmfp.recommend(dmfp.Belief.from_log(log), discount=1)["change"].to_pandas()
    action  post  van
    state
    late     0.0  1.0
    """
    log = require_log(belief, "recommend, which advises changes to what a log did,")
    objective = checked_objective(log, discount, horizon, None, temperature)
    found = checked_recommendation(log, objective, checked_start(start, log), caution)
    found.baseline.warn()
    settings = described(objective, start=start_rule(log, start), caution=found.caution)
    result = labelled(log.space, vars(found.advice) | {"visits": log.evidence.visits}, settings)
    return result.assign_attrs(withheld=found.withheld)
