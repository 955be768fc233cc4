"""The first step of a `datasets:` entry: read its log and its policies."""

from dataclasses import asdict

import xarray as xr

from dmfp.io.tables.columns import listed
from dmfp.logs.belief import belief_from_log
from dmfp.logs.reading.policies import read_policy
from dmfp.logs.reading.reader import read_log
from dmfp.logs.settings import ReadSettings as Settings
from dmfp.logs.stored_log import stored_log
from dmfp.workflow.sources import located


def run(settings: Settings) -> xr.Dataset:
    log = read_log(
        located(settings.log), **settings.model_dump(exclude={"log", "policies", "prior"})
    )
    policies, facts = {}, asdict(log.reading)
    if settings.policies:
        space = belief_from_log(log, dead_ends=settings.dead_ends, prior=settings.prior).space
        for name, source in settings.policies.items():
            policies[name], strangers = read_policy(located(source), space, settings.encoding)
            if strangers:
                facts["notes"].append(
                    f"policy {name!r} also lists states that have no value here: "
                    + listed(strangers, 3)
                )
    return stored_log(log, policies, facts)
