"""The tables of a report as people read them: a few columns, rounded, with the main rows first."""

from dataclasses import dataclass

import pandas as pd

from dmfp.logs.report.formats import Precision, chance, part, percent, printable
from dmfp.logs.report.tables import Tables
from dmfp.logs.report.wording import gain_word

END = "(end)"


@dataclass(frozen=True)
class Listing:
    """Columns of text by heading. Those in `labels` hold a user's labels; the others, numbers."""

    columns: list[tuple[str, list[str]]]
    labels: tuple[int, ...]
    total: int  # rows, of which the columns may hold only the first

    @property
    def length(self) -> int:
        return len(self.columns[0][1])


def changes(tables: Tables, most: int) -> Listing:
    rows = tables.increases.head(most)
    columns = [
        ("state", _labels(rows["state"])),
        ("do more of", _labels(rows["action"])),
        ("now", list(map(percent, rows["logged_probability"]))),
        ("advised", list(map(percent, rows["advised_probability"]))),
        ("rows", _counts(rows["visits"])),
        ("instead of", _labels(rows["instead_of"])),
        ("rows", _counts(rows["instead_of_visits"])),
        (f"share of {gain_word(tables)}", list(map(part, rows["share_of_gain"]))),
    ]
    return Listing(columns, (0, 1, 5), len(tables.increases))


def policies(tables: Tables) -> Listing:
    rows = tables.distinct_policies
    digits, rival = Precision.of(rows["mean"], rows["sd"]), rows["policy"] != "logged"
    columns = [
        ("policy", _labels(rows["policy"])),
        (tables.measure, list(map(digits.number, rows["mean"]))),
        ("sd", list(map(digits.number, rows["sd"]))),
        ("90% interval", list(map(digits.interval, rows["q05"], rows["q95"]))),
    ]
    if rival.any():
        ends = zip(rows["gain_q05"], rows["gain_q95"], strict=True)
        columns += [
            (gain_word(tables), _only(rival, [digits.number(x, "+") for x in rows["gain_mean"]])),
            ("90% interval", _only(rival, [digits.interval(*each, "+") for each in ends])),
            ("beats logged", _only(rival, list(map(chance, rows["prob_beats_logged"])))),
        ]
    return Listing(columns, (0,), len(rows))


def states(tables: Tables, most: int) -> Listing:
    table = shown_states(tables)
    rows = table[table["rank"] < most]
    digits = Precision.of(table["mean"], table["sd"])
    logged, advised = (rows[rows["policy"] == name] for name in ("logged", "recommended"))
    columns = [("state", _labels(logged["state"])), ("rows", _counts(logged["visits"]))]
    parts = {tables.measure: logged} if advised.empty else {"logged": logged, "advised": advised}
    for heading, own in parts.items():
        columns += [
            (heading, list(map(digits.number, own["mean"]))),
            ("90% interval", list(map(digits.interval, own["q05"], own["q95"]))),
        ]
    if not advised.empty:
        columns += [("changed", ["yes" * changed for changed in logged["changed"].tolist()])]
    return Listing(columns, (0,), int(table["rank"].max()) + 1)


def transitions(tables: Tables, most: int) -> Listing:
    """The most frequent, in the order of their states."""
    rows = tables.transitions.nlargest(most, "count").sort_index()
    digits = Precision(".3f")
    columns = [
        ("from", _labels(rows["state"])),
        ("to", _labels(destinations(rows))),
        ("rows", _counts(rows["count"])),
        ("probability", list(map(digits.number, rows["probability"]))),
        ("90% interval", list(map(digits.interval, rows["q05"], rows["q95"]))),
    ]
    return Listing(columns, (0, 1), len(tables.transitions))


def shown_states(tables: Tables) -> pd.DataFrame:
    """The states that act, under the logged policy and any advice, with a `rank` from 0.

    States that the advice changes come first, by their gain, and then the busiest.
    """
    rows = tables.states
    names = ["logged"] if tables.changes.empty else ["logged", "recommended"]
    acting = rows["state"].isin(tables.policy["state"]) | tables.policy.empty
    rows = rows[acting & rows["policy"].isin(names)]
    gain = rows["state"].map(tables.changes.groupby("state")["share_of_gain"].sum()).astype(float)
    rows = rows.assign(gain=gain, changed=gain.notna())
    order = rows.sort_values(["gain", "visits"], ascending=False, kind="stable")["state"].unique()
    return rows.assign(rank=pd.Index(order).get_indexer(rows["state"]))


def destinations(transitions: pd.DataFrame) -> pd.Series:
    """Each transition's next state as text, marked where the process ends there."""
    names = transitions["next_state"].astype(str)
    return names.mask(transitions["done"] == 1, (names + f" {END}").str.lstrip())


def _labels(column: pd.Series) -> list[str]:
    return list(map(printable, column))


def _counts(column: pd.Series) -> list[str]:
    return [f"{count:,.0f}" for count in column]


def _only(chosen: pd.Series, cells: list[str]) -> list[str]:
    return [cell if shown else "" for cell, shown in zip(cells, chosen, strict=True)]
