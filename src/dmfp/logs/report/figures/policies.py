"""What each policy is worth from the start states, and its gain over the logged one."""

import numpy as np
from matplotlib.figure import Figure

from dmfp.logs.report.figures.parts import as_rows, intervals, label_ticks, margin_notes
from dmfp.logs.report.formats import chance
from dmfp.logs.report.painter import Charts
from dmfp.plotting.style import BLUE, GREY, panels


def draw(charts: Charts) -> Figure:
    table = charts.policies
    rows = np.arange(float(len(table)))
    figure, (value, *others) = panels(1, min(len(table), 2), 0.5 + 0.3 * len(table), sharey=True)
    ends = table[["mean", "q05", "q95"]]
    intervals(value, rows[:1], ends[:1], GREY)
    intervals(value, rows[1:], ends[1:], BLUE)
    label_ticks(value.yaxis, rows, table["policy"])
    value.set_title(f"{'(a) ' * len(others)}{charts.measure.capitalize()}, with 90% interval")
    value.set_xlabel(f"{charts.measure} from the start states")
    for gain in others:
        gain.axvline(0, color=GREY, linewidth=0.8)
        intervals(gain, rows[1:], table[["gain_mean", "gain_q05", "gain_q95"]][1:], BLUE)
        gain.set_title(f"(b) {charts.gain.capitalize()}")
        gain.set_xlabel(f"{charts.gain} over the logged policy")
        margin_notes(gain, "beats\nlogged", ["", *map(chance, table["prob_beats_logged"][1:])])
    for axes in (value, *others):
        as_rows(axes, len(table))
    return figure
