"""The rows of a log while they are being put in order and paired."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.io.tables.table import Column


@dataclass(frozen=True, eq=False)
class TableRows:
    """One entry per row. Labels are positions, with -1 for a missing one."""

    source: Integers  # the row of the user's table
    state: Integers
    action: Integers
    reward: Floats  # NaN where it is missing
    next_state: Integers
    cut: Booleans  # the recording stops here, and the process does not
    done: Booleans | None = None
    count: Floats | None = None
    subject: Integers | None = None  # the label in the episode column
    episode: Integers | None = None
    starts: Floats | None = None  # how many runs begin here, where episodes cannot say
    time: Floats | None = None

    def __len__(self) -> int:
        return len(self.state)

    def take(self, chosen: Any) -> Self:
        """The rows that a mask or an array of positions selects."""
        held = {name: rows[chosen] for name, rows in vars(self).items() if rows is not None}
        return replace(self, **held)

    def refuse(self, column: Column, wrong: Booleans, remedy: str) -> None:
        """Raise InputError for the first of the user's rows that is `wrong`, if there is one."""
        column.refuse(occurring(self.source[wrong], len(column))[:-1], remedy)

    @property
    def weight(self) -> Floats:
        """How many steps each row stands for."""
        return np.ones(len(self)) if self.count is None else self.count

    @property
    def ends(self) -> Booleans:
        """Where the process ends."""
        return np.zeros(len(self), bool) if self.done is None else self.done

    @property
    def stops(self) -> Booleans:
        """Where the process or its recording ends."""
        return self.ends | self.cut


def firsts_of(groups: Integers) -> Booleans:
    """The first row of each run of equal numbers."""
    return np.append(True, groups[1:] != groups[:-1])[: len(groups)]


def lasts_of(groups: Integers) -> Booleans:
    """The last row of each run of equal numbers."""
    return np.append(groups[1:] != groups[:-1], True)[: len(groups)]


def first_rows(groups: Integers) -> Integers:
    """The position of the first row of each group, wherever its other rows are."""
    first = np.empty(int(groups.max()) + 1, np.intp)
    first[groups[::-1]] = np.arange(len(groups))[::-1]
    return first


def occurring(codes: Integers, labels: int) -> Booleans:
    """Which of the labels are among the codes. A last entry, always False, stands for -1."""
    seen = np.zeros(labels + 1, bool)
    seen[codes] = True
    seen[-1] = False
    return seen


def sorting(groups: Integers | None, time: Floats | None, rows: int) -> Integers | None:
    """The order by group and then by time, with ties as they are. None if it is the present one."""
    apart = np.zeros(rows - 1, np.int32) if groups is None else np.diff(groups)
    if (apart >= 0).all() and (time is None or ((apart > 0) | (time[1:] >= time[:-1])).all()):
        return None
    if time is None or groups is None:
        return np.argsort(groups if time is None else time, kind="stable")  # type: ignore[arg-type]
    rank, moments = pd.factorize(time, sort=True)
    return np.argsort(groups.astype(np.int64) * len(moments) + rank, kind="stable")
