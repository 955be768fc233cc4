"""The columns that play no role, as a few groups each, for the checks of a log."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dmfp.arrays import Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import is_text, numbers, texts_of
from dmfp.io.tables.columns import name_key
from dmfp.io.tables.table import Column, Table
from dmfp.io.tables.times import AmbiguousDateError, Times, read_times
from dmfp.logs.reading.bins import equally_full
from dmfp.logs.reading.roles import SUBJECT_NAMES

MAX_GROUPS = 30
QUANTILE_GROUPS = 10
SAMPLE = 50_000  # rows from which the quantiles are taken
MAX_PARSED = 200_000  # distinct texts that are tried as numbers or dates
MIN_COVERED = 0.25  # of the rows, by the commonest labels; else they are identifiers


def read_covariates(table: Table, source: Integers) -> dict[str, Integers]:
    """For each unused column that tells rows apart, the group of each of the `source` rows."""
    groups = {column.name: _groups(column) for column in table.others if not column.is_vector}
    taken = {name: codes[source] for name, codes in groups.items() if codes is not None}
    return {name: codes for name, codes in taken.items() if codes.min() < codes.max()}


def _groups(column: Column) -> Integers | None:
    key = name_key(column.name)
    identifier = key in SUBJECT_NAMES or key.endswith(("id", "index")) or key.startswith("unnamed")
    few_texts = is_text(column.cells) and len(column.encoded[0]) <= MAX_GROUPS
    ordered = None if identifier or few_texts else ordered_values(column)
    if ordered is not None and not (np.diff(ordered.values) == 1).all():
        return _by_quantile(ordered.values)
    counts = np.bincount(column.encoded[1])
    common = np.argsort(-counts, kind="stable")[: MAX_GROUPS - 1]
    common = common[counts[common] > 1]
    if counts[common].sum() < MIN_COVERED * len(column) or (
        identifier and len(counts) > MAX_GROUPS
    ):
        return None
    group = np.full(len(counts), len(common), np.int8)
    group[common] = np.arange(len(common))
    return group[column.encoded[1]]


def ordered_values(column: Column) -> Times | None:
    """Numbers or dates, with NaN where one is missing; None for labels."""
    text = is_text(column.cells)
    if not text or (len(column.encoded[0]) <= MAX_PARSED and _has_digits(column)):
        distinct, codes = column.encoded if text else (column.cells, slice(None))
        each = Column(column.name, distinct, replace(column.origin, locate=str))
        with suppress(InputError, pa.ArrowException):
            return Times(numbers(each, gaps=True)[codes])
        with suppress(InputError, pa.ArrowException):
            try:
                times = read_times([each])
            except AmbiguousDateError as doubt:  # either reading shows that they are dates
                times = read_times([each], doubt.likeliest)
            return replace(times, values=times.values[codes])
    return None


def _has_digits(column: Column) -> bool:
    return any(letter.isdigit() for text in texts_of(column, 100) for letter in text)


def _by_quantile(values: Floats) -> Integers:
    sample = values[:: max(1, len(values) // SAMPLE)]
    distinct = np.unique(sample[~np.isnan(sample)])
    few = len(distinct) < MAX_GROUPS
    edges = distinct[:-1] if few else np.array(equally_full(sample, QUANTILE_GROUPS))
    groups = edges.searchsorted(values).astype(np.int8)
    groups[np.isnan(values)] = len(edges) + 1
    return groups
