"""Regret on RiverSwim."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import legend_above, panels
from dmfp.studies.shared.exploration_figure import draw_courses, draw_totals


def draw(data: xr.Dataset) -> Figure:
    figure, (course, total) = panels(1, 2, height=2.8)
    draw_courses(course, data)
    draw_totals(total, data)
    course.set(ylabel="expected reward lost", title="RiverSwim", ylim=(0, None))
    total.set_xlim(left=0)
    legend_above(figure, columns=4)
    return figure
