"""A log and its policies as one dataset, so that the text is read once for all shards."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from dmfp.logs.log import Log
from dmfp.studies.shared.common import named

ROWS = {
    "state": "position of the state",
    "action": "position of the action",
    "reward": "reward",
    "next_state": "position of the next state",
    "done": "whether the process ends",
    "count": "transitions that the row stands for",
    "episode": "number of the episode",
}
LABELS = {
    "states": "every label of a state",
    "actions": "every label of an action",
    "policy": "name of the policy",
    "supplied": "probability of taking the action",
}


def stored_log(log: Log, policies: Mapping[str, xr.DataArray], facts: dict[str, Any]) -> xr.Dataset:
    rows = {name: ("row", getattr(log, name)) for name in ROWS if getattr(log, name) is not None}
    data = xr.Dataset(rows, {"states": log.states, "actions": log.actions})
    if policies:
        stacked = np.stack([policy.values for policy in policies.values()])
        data["supplied"] = ("policy", "valued", "actions"), stacked
        data["policy"] = np.array(list(policies), object)
    return named(data, ROWS | LABELS).assign_attrs(facts=json.dumps(facts))


def restored_log(data: xr.Dataset) -> tuple[Log, dict[str, Any], dict[str, Any]]:
    """The log, the policies and the facts of the reading."""
    rows = {name: data[name].values for name in ROWS if name in data}
    log = Log(data["states"].values.astype(object), data["actions"].values.astype(object), **rows)
    policies = {}
    if "supplied" in data:
        policies = dict(zip(data["policy"].values.tolist(), data["supplied"].values, strict=True))
    return log, policies, json.loads(data.attrs["facts"])
