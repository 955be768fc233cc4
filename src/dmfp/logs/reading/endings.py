"""Where the process ends, and where only its recording does."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmfp.arrays import Booleans, Floats
from dmfp.errors import InputError
from dmfp.io.tables.cells import flags
from dmfp.io.tables.columns import listed, name_key
from dmfp.io.tables.table import Table, combined
from dmfp.logs.reading.rows import TableRows, first_rows, occurring

NO_CHANCE = 1e-6  # a pattern of cut-offs less likely than this is taken to have a cause
MIN_CUT_OFF_RATE = 0.05  # assumed for each row, since cut-offs cluster
RESET_ODDS = 1000
RESET_ODDS_A_ROW = 2  # a long log gives high odds for the slightest misfit
MAX_REWARD_SHIFT = 5  # standard errors
DRIFT_SHIFT = 3  # the same


def read_ends(table: Table) -> tuple[Booleans | None, Booleans]:
    """Which rows end the process, or None with no such column; and which only cut it off."""
    cut = flags(table["truncated"]) if "truncated" in table else np.zeros(len(table), bool)
    if "done" not in table:
        return None, cut
    done = flags(table["done"])
    # Gym's `done` covers time limits too, where Gymnasium's `terminated` does not.
    if "done" in name_key(table["done"].name) and (done & cut).any():
        table.notes.append("rows that are both done and truncated were read as not ending")
        done = done & ~cut
    return done, cut & ~done


def _too_many_for_chance(always: np.ndarray, rate: float, tried: int) -> Booleans:
    """Whether `always` rows in a row are too many to have each been cut off at that rate."""
    return always * np.log(max(rate, MIN_CUT_OFF_RATE)) + np.log(max(tried, 1)) < np.log(NO_CHANCE)


def refuse_unflagged_ends(table: Table, rows: TableRows, labels: NDArray[Any]) -> None:
    """Ask about a state that is entered too often, and never left, to be a chance cut-off.

    With a done column, such a state would otherwise be taken for one, and its rows left out.
    """
    weight, goes_on = rows.weight, ~rows.stops & (rows.next_state >= 0)
    entered = np.bincount(rows.next_state[goes_on], weight[goes_on], len(labels))
    left = np.bincount(rows.state, weight, len(labels))
    stuck = entered * (left == 0)
    if not stuck.any():
        return
    cut_off = np.maximum(entered - left, 0).sum()
    if rows.episode is not None:
        cut_off = max(cut_off, rows.episode.max() + 1 - weight[rows.stops].sum())
    # States that are entered only once show how often a recording stops by chance.
    often = stuck[stuck > 1].sum()
    rate = (cut_off - often + 1) / (entered.sum() - often + 2)
    suspect = _too_many_for_chance(stuck, rate, len(labels))
    if suspect.any():
        raise InputError(
            f"{table.origin.name}: the log enters {listed(labels[suspect].tolist())} "
            f"{stuck[suspect].sum():,.0f} times without done and never leaves, which is no chance "
            'cut-off; set dead_ends to "terminal" if the process ends there, or to "unknown" if '
            "only the recording does"
        )


def ending_last_rows(
    table: Table, rows: TableRows, labels: NDArray[Any], last: Booleans, dead_ends: str | None
) -> Booleans | None:
    """In a panel with no done column, the last rows that are evidently last steps.

    A recording stops at any row alike. Last rows that pay differently from the others, or whose
    action is always the last, are ends. So is a paid row in a state that is terminal.
    """
    whole = (rows.state >= 0) & (rows.action >= 0) & ~np.isnan(rows.reward)
    closing, inner = whole & last & ~rows.cut, whole & ~last
    if dead_ends == "unknown" or not closing.any() or not inner.any():
        return None
    pair, firsts = combined([rows.state, rows.action])
    seen = np.bincount(pair[inner], minlength=len(firsts))
    mean = np.bincount(pair[inner], rows.reward[inner], len(firsts)) / np.maximum(seen, 1)
    always_last = np.bincount(pair[closing], minlength=len(firsts)) * (seen == 0)
    rate = (closing.sum() - always_last.sum() + 1) / (whole.sum() - always_last.sum() + 2)
    left = occurring(rows.state[~last], len(labels))[rows.state]
    ends = closing & left & _too_many_for_chance(always_last, rate, len(firsts))[pair]

    compared = closing & (seen > 0)[pair]
    if rows.reward[compared].any():
        residual = rows.reward - mean[pair]
        # Where rewards drift, only the rows just before are a fair comparison.
        before = inner & np.roll(last, -1)
        if _differ(residual[before], residual[inner & ~before], DRIFT_SHIFT):
            inner, residual = before, residual - residual[before].mean()
        # A pair's own mean flatters its few inner rows, so only well-seen pairs are compared.
        sizes = [np.abs(residual[each & (seen > 4)[pair]]) for each in (compared, inner)]
        if _differ(residual[compared], residual[inner]) or _differ(*sizes):
            ends = closing
    if ends.any() and dead_ends is None:
        raise InputError(
            f"{table.origin.name}: the last rows of the episodes differ from the rest in what "
            'they do or pay, and there is no done column; set dead_ends to "terminal" if the '
            'process ends with them, or to "unknown" if the recording was cut off'
        )
    if dead_ends == "terminal":
        paid = occurring(rows.state[closing & (rows.reward != 0)], len(labels))[rows.state]
        ends |= closing & ~left & paid
    return ends if ends.any() else None


def _differ(some: Floats, others: Floats, errors: float = MAX_REWARD_SHIFT) -> bool:
    """Whether two means differ by more than chance, and by half the others' spread as well."""
    if min(len(some), len(others)) < 2:
        return False
    shift, pooled = abs(some.mean() - others.mean()), np.append(some, others).std()
    error = pooled * np.sqrt(1 / len(some) + 1 / len(others))
    exact = others.std() < 1e-9 * pooled and len(others) > 2 * len(some)
    return bool(shift > 0.5 * others.std() + 1e-9 and (exact or shift > errors * error))


def without_resets(table: Table, rows: TableRows) -> TableRows:
    """Blank the next state of truncated rows, if it is where the next episode starts.

    Environments that reset themselves log it so. Two accounts of those next states are weighed:
    that they are drawn like first states, and that they follow the pair as its other rows do.
    """
    timed_out = rows.cut & (rows.next_state >= 0)
    if rows.episode is None or not timed_out.any():
        return rows
    first = first_rows(rows.episode)
    starts = np.bincount(rows.state[first], minlength=int(rows.next_state.max()) + 1) / len(first)
    as_start = starts[rows.next_state[timed_out]]
    # The reset after the last episode starts none that was logged.
    if (as_start == 0).sum() > (len(as_start) > 5):
        return rows
    pair, pairs = combined([rows.state, rows.action])
    outcome, outcomes = combined([pair, rows.next_state])
    visits = np.bincount(pair[~rows.cut], minlength=len(pairs))
    seen = np.bincount(outcome[~rows.cut], minlength=len(outcomes))
    # Good and Turing's estimate of the chance of an outcome that was not seen before.
    novel = (np.bincount(pair[outcomes], seen == 1, len(pairs)) + 1) / (visits + 1)
    pair, outcome = pair[timed_out], outcome[timed_out]
    frequency = seen[outcome] / np.maximum(visits[pair], 1)
    as_step = (1 - novel[pair]) * frequency + novel[pair] * as_start
    evidence = np.log(as_start[as_start > 0] / as_step[as_start > 0])
    if evidence.sum() < max(np.log(RESET_ODDS), len(evidence) * np.log(RESET_ODDS_A_ROW)):
        return rows
    table.notes.append(
        "the next state of truncated rows is where the following episode starts, so those rows "
        "were read as cut off"
    )
    return replace(rows, next_state=np.where(timed_out, -1, rows.next_state))
