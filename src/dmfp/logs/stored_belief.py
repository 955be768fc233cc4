"""Store, restore and extend beliefs. That of a log is built again from the rows that it keeps."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from dmfp.errors import InputError
from dmfp.io.belief_file import array_belief, array_dataset
from dmfp.io.tables.kept import KeptTable
from dmfp.io.tables.table import Source, Table
from dmfp.logs.belief import LogBelief, PriorChoice, belief_from_log
from dmfp.logs.log import Given
from dmfp.logs.reading.reader import log_of, log_table
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw


def belief_dataset(belief: Belief) -> xr.Dataset:
    """The belief's arrays and, for a log, its rows and how they are read."""
    dataset = array_dataset(belief)
    if not isinstance(belief, LogBelief):
        return dataset
    given = _given(belief)
    arguments = {"reading": given.settings, "dead_ends": given.dead_ends, "prior": _prior(belief)}
    attrs = {"long_name": "the log's rows, as an Arrow stream", "arguments": json.dumps(arguments)}
    return dataset.assign(log=("byte", np.frombuffer(given.table.to_bytes(), np.uint8), attrs))


def stored_belief(dataset: xr.Dataset, source: object = "the dataset") -> Belief:
    """The belief that a dataset holds. `source` names it in messages."""
    belief = array_belief(dataset, source)
    if "log" not in dataset:
        return belief
    table = KeptTable.from_bytes(dataset["log"].values.tobytes()).table()
    return _read(table, belief.reward_law, **json.loads(dataset["log"].attrs["arguments"]))


def joined_belief(belief: LogBelief, rows: Source, reading: dict[str, Any]) -> LogBelief:
    """The belief of the log followed by `rows`. `reading` says how their file differs."""
    for key in sorted(reading.keys() - {"columns", "decimal", "encoding"}):
        raise InputError(f"{key} does not apply: the new rows are read as the belief's log was")
    given = _given(belief)
    # The edges that were found, so that the states keep their labels and policies still apply.
    settings = given.settings | {"bins": belief.evidence.log.reading.settings["bins"]}
    table = given.table.followed_by(log_table(rows, ReadingSettings.checked(settings | reading)))
    return _read(table, belief.reward_law, settings, given.dead_ends, _prior(belief))


def _read(
    table: Table, law: RewardLaw, reading: dict[str, Any], dead_ends: str | None, prior: PriorChoice
) -> LogBelief:
    log = log_of(table, ReadingSettings.checked(reading), dead_ends)
    return replace(belief_from_log(log, dead_ends=dead_ends, prior=prior), reward_law=law)


def _given(belief: LogBelief) -> Given:
    if belief.evidence.log.given is None:
        raise InputError("this belief's log was simulated, not read; build it with Belief.from_log")
    return belief.evidence.log.given


def _prior(belief: LogBelief) -> PriorChoice:
    prior = belief.evidence.coverage.prior
    return None if prior == "none" else prior if isinstance(prior, str) else float(prior)
