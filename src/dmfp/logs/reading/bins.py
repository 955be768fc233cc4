"""Measurements, put in bins that are closed on the right."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from dmfp.arrays import Floats
from dmfp.io.tables.cells import numbers
from dmfp.io.tables.labels import CodedLabels
from dmfp.io.tables.table import Column


def binned(
    columns: Sequence[Column], rule: int | list[float], weight: Floats | None
) -> tuple[CodedLabels, list[float]]:
    """Each row's bin, and the inner edges. A number of bins is filled from the first column."""
    values = [_measurements(column) for column in columns]
    edges = equally_full(values[0], rule, weight) if isinstance(rule, int) else rule
    # In single precision, 0.1 is above the double 0.1, and would miss the bin that it closes.
    codes = [
        np.where(np.isnan(each), -1, np.searchsorted(np.array(edges, each.dtype), each))
        for each in values
    ]
    labels = np.array(bin_labels(columns[0].name, edges), object)
    return CodedLabels(labels, [each.astype(np.int32) for each in codes]), edges


def _measurements(column: Column) -> np.ndarray:
    values = numbers(column, gaps=True)
    return values.astype(np.float32) if column.cells.type == pa.float32() else values


def bin_labels(name: str, edges: Sequence[float]) -> list[str]:
    """Such as "age<=40", "40<age<=60" and "age>60"."""
    texts = [repr(float(edge)).removesuffix(".0") for edge in edges]
    inner = [f"{low}<{name}<={high}" for low, high in pairwise(texts)]
    return [f"{name}<={texts[0]}", *inner, f"{name}>{texts[-1]}"]


def equally_full(values: np.ndarray, bins: int, weight: Floats | None = None) -> list[float]:
    """The inner edges of bins with equal shares of the values. Ties can leave fewer bins."""
    known = ~np.isnan(values)
    if weight is None:
        distinct, counts = np.unique(values[known], return_counts=True)
    else:
        distinct, which = np.unique(values[known & (weight > 0)], return_inverse=True)
        counts = np.bincount(which, weight[known & (weight > 0)])
    if len(distinct) < 2:
        return [float(distinct[0]) if len(distinct) else 0.0]
    running = np.cumsum(counts)
    ranks = (running[-1] - 1) * np.arange(1, bins) // bins
    below = np.unique(np.minimum(running.searchsorted(ranks, "right"), len(distinct) - 2))
    return [_roundest(distinct[i], distinct[i + 1]) for i in below]


def _roundest(low: np.floating, high: np.floating) -> float:
    """The number with the fewest digits from `low` up to, but not including, `high`."""
    for digits in range(1, 17):
        for near in (low, (low + high) / 2):
            edge = float(f"{near:.{digits}g}")
            if low <= type(low)(edge) < high:
                return edge
    return float(low)
