"""The labels of states or actions that may have several columns, and bins."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.io.tables.cells import MISSING, is_text
from dmfp.io.tables.columns import listed, named, shown
from dmfp.io.tables.labels import MAX_LABELS, CodedLabels, read_labels
from dmfp.io.tables.spellings import VECTOR
from dmfp.io.tables.table import Column, Table, combined
from dmfp.logs.reading.bins import binned
from dmfp.models.space import BETWEEN_PARTS

Bins = Mapping[str, int | list[float]]


def whole_column(name: str) -> str:
    """The column that a key of `bins` names: "speed[2]" is an entry of the vectors in "speed"."""
    return re.sub(r"(?<=\S)\[\d+\]$", "", name)


def keys_for(column: Column, role: str, bins: Bins) -> list[str]:
    """The keys of `bins` that name the column, an entry of it, or its role."""
    return [
        key
        for key in bins
        if key == role or named([column.name], key) or named([column.name], whole_column(key))
    ]


def unused_bins(table: Table, bins: Bins) -> Iterator[str]:
    columns = [(each, role) for role in ("state", "action") for each in table.roles.get(role, [])]
    used = {key for column, role in columns for key in keys_for(column, role, bins)}
    if "state" in table and (unused := [key for key in bins if key not in used]):
        yield (
            f"bins has {listed(unused)}, but the state and the action are only "
            f"{listed([column.name for column, _ in columns])}; to add a column to the state, list "
            f"them all with the setting columns (state={table['state'].name},{unused[0]})"
        )


def read_role(
    table: Table, roles: Sequence[str], bins: Bins, weight: Floats | None, missing: Collection[str]
) -> tuple[CodedLabels, dict[str, list[float]]]:
    """The labels that the `roles` share, and the edges of each column that was put in bins.

    A state in several columns has a label such as "ward=A & 1<score<=2". Labels are sorted by
    their first part, then their second, and so on.
    """
    edges: dict[str, list[float]] = {}
    parts: list[tuple[str, CodedLabels]] = []
    for columns in zip(*(table.roles[role] for role in roles), strict=True):
        keys = keys_for(columns[0], roles[0], bins)
        if not keys:
            parts.append((f"{columns[0].name}=", read_labels(columns, table.notes, missing)))
            continue
        entries = [_as_vectors(column).parts() for column in columns]
        if len(set(map(len, entries))) > 1:
            raise InputError(f"{table.origin.name}: the state and the next state differ in length")
        for entry in zip(*entries, strict=True):
            name = entry[0].name
            own = [key for key in keys if key == name] or [
                key for key in keys if whole_column(key) == key or name == columns[0].name
            ]
            if own:
                labelled, edges[name] = binned(entry, bins[own[0]], weight)
                parts.append(("", labelled))
            else:
                parts.append((f"{name}=", read_labels(entry, table.notes, MISSING)))
    for (_, part), column in zip(parts, table.roles[roles[0]], strict=False):
        if (part.codes[0] < 0).all():
            column.refuse(part.codes[0] < 0, f"the {roles[0]} needs its values")
    return parts[0][1] if len(parts) == 1 else _joined(parts, table), edges


def _as_vectors(column: Column) -> Column:
    """Text such as "[0.1 2.5]", which is how a vector is saved in a CSV file."""
    if not is_text(column.cells):
        return column
    cells = pc.utf8_trim_whitespace(column.cells.cast(pa.string()).fill_null(""))
    filled = cells.filter(pc.not_equal(cells, ""))
    if not (len(filled) and VECTOR.fullmatch(filled[0].as_py())):
        return column
    lists = pc.split_pattern_regex(pc.utf8_trim(cells, "()[]ary, "), r"[,\s]+")
    lengths, blank = np.asarray(pc.list_value_length(lists)), np.asarray(pc.equal(cells, ""))
    size = int(lengths[~blank][0])
    column.refuse((lengths != size) & ~blank, f"write {size} numbers, as in the first row")
    lists = pc.if_else(blank, None, lists)
    return replace(column, cells=lists.cast(pa.list_(pa.string(), size)))


def _joined(parts: Sequence[tuple[str, CodedLabels]], table: Table) -> CodedLabels:
    """One label for each combination that occurs."""
    stacked = [np.concatenate(part.codes) for _, part in parts]
    codes, firsts = combined(stacked)
    if len(firsts) > MAX_LABELS:
        raise InputError(
            f"{table.origin.name}: the columns make {len(firsts):,} different labels, and the "
            f"limit is {MAX_LABELS:,}; take fewer columns, or fewer values with the setting bins"
        )
    combinations = np.stack([part[firsts] for part in stacked], axis=1)
    order = np.lexsort(combinations.T[::-1])
    order = order[_are_states(combinations)[order]]
    position = np.full(len(firsts), -1, np.int32)
    position[order] = np.arange(len(order))
    texts = [[f"{prefix}{label}" for label in part.labels] for prefix, part in parts]
    labels = [
        BETWEEN_PARTS.join(part[code] for part, code in zip(texts, row, strict=True) if code >= 0)
        for row in combinations[order].tolist()
    ]
    if len(set(labels)) < len(labels):
        raise InputError(
            f"{table.origin.name}: some labels hold {shown(BETWEEN_PARTS)} and a column's name, so "
            "that two states would be spelt alike; rename the column"
        )
    return CodedLabels(np.array(labels, object), np.split(position[codes], len(parts[0][1].codes)))


def _are_states(combinations: np.ndarray) -> np.ndarray:
    """A combination with a part missing is a missing state, unless that part never applies to it.

    A dead patient has no score, and is no gap in the record.
    """
    present = combinations >= 0
    complete = np.asarray(present.all(axis=1))
    known = complete.copy()
    for pattern in np.unique(present[~complete & present.any(axis=1)], axis=0):
        codes, firsts = combined(list(combinations[:, pattern].T))
        completed = np.bincount(codes[complete], minlength=len(firsts)) > 0
        known |= (present == pattern).all(axis=1) & ~completed[codes]
    return known
