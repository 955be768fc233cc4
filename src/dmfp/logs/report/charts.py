"""What the figures of a log show, chosen without Matplotlib so that another process can draw it."""

import pandas as pd

from dmfp.logs.report import listings
from dmfp.logs.report.painter import Charts
from dmfp.logs.report.tables import Tables
from dmfp.logs.report.wording import gain_word

MAX_GRID = 25  # rows or columns of a grid of probabilities
MAX_CHANGES = 15


def charts(tables: Tables) -> Charts:
    states = listings.shown_states(tables)
    busiest = (
        states[states["policy"] == "logged"].nlargest(MAX_GRID, "visits").sort_index()["state"]
    )
    rows = tables.transitions[tables.transitions["state"].isin(busiest)]
    if tables.has_choices:
        targets, order = rows["action"], tables.findings.advice["action"].values
    else:
        targets = listings.destinations(rows)
        order = tables.findings.advice["state"].values.astype(str)
    weights = rows["count" if tables.has_choices else "probability"]
    grid = weights.groupby([rows["state"], targets]).sum().unstack().reindex(busiest)
    if tables.has_choices:
        grid = grid.div(grid.sum(axis=1), axis=0)
    common = grid.sum().nlargest(MAX_GRID).index
    columns = pd.Index(order).intersection(common, sort=False).append(common.difference(order))
    return Charts(
        measure=tables.measure,
        gain=gain_word(tables),
        policies=tables.distinct_policies,
        states=states,
        changes=tables.increases.head(MAX_CHANGES),
        total_changes=len(tables.increases),
        grid=grid[columns],
        has_choices=tables.has_choices,
    )
