"""Each method's errors along one varied setting, with a column for each value of the others."""

from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from dmfp.plotting.style import decimal_log_axis, legend_above, panels, plain_text, points
from dmfp.studies.shared.accuracy_figure import marked_styles, shade_noise

ROWS = {
    "mean_error": "RMS error of the\nmean, in sd",
    "sd_error": "RMS relative\nerror of the sd",
    "cpu_seconds": "CPU time (s)",
}
MAX_COLUMNS = 4
MAX_FACETS = 24
MAX_TICKS = 5
TICK_CHARACTERS = 60  # that fit side by side across the page
LOG_SPAN = 8  # an axis is logarithmic once its ends differ by this factor


def draw(data: xr.Dataset) -> Figure:
    if data.mean_error.dims == ("estimator",):
        data = data.expand_dims({" ": [""]})
    dims = [dim for dim in data.mean_error.dims if dim != "estimator"]
    along = max(dims, key=lambda dim: (data.sizes[dim] > 1, _is_numeric(data[dim])))
    others = [dim for dim in dims if dim != along]
    facets = [
        dict(zip(others, at, strict=True)) for at in product(*(data[d].values for d in others))
    ]
    shown, measures = facets[:MAX_FACETS], [name for name in ROWS if name in data]
    bands = -(-len(shown) // MAX_COLUMNS)
    columns = -(-len(shown) // bands)
    figure, flat = panels(bands * len(measures), columns, height=1.8, sharex=True)
    grid = flat.reshape(bands, len(measures), columns).swapaxes(1, 2).reshape(-1, len(measures))
    styles = marked_styles(data.estimator.values)
    for place, (facet, column) in enumerate(zip(shown, grid, strict=False)):
        column[0].set_title("\n".join(_worded(*each) for each in facet.items()), fontsize=8)
        for axes, first, measure in zip(column, grid[0], measures, strict=True):
            _panel(axes, data.sel(facet), data[along], measure, styles, _foot(data, measure))
            if place:
                axes.sharey(first)
            axes.tick_params(which="both", labelleft=place % columns == 0)
            axes.set_ylabel("" if place % columns else ROWS[measure])
        column[-1].tick_params(labelbottom=True)
        column[-1].set_xlabel(plain_text(along).replace("_", " "))
    for axes, measure in zip(grid[0], measures, strict=True):
        _fit_limits(axes, data, measure)
    for axes in grid[len(shown) :].ravel():
        axes.remove()
    notes = [f"The first {MAX_FACETS} of {len(facets)} columns."] * (len(facets) > MAX_FACETS)
    notes += ["A missing point had no result."] * bool(data.mean_error.isnull().any())
    if notes:
        figure.supxlabel(" ".join(notes), fontsize="medium")
    legend_above(figure)
    return figure


def _panel(
    axes: Axes,
    data: xr.Dataset,
    along: xr.DataArray,
    measure: str,
    styles: dict[str, dict[str, Any]],
    foot: float,
) -> None:
    numeric, places = _is_numeric(along), np.arange(len(along))
    x = along.values if numeric else places
    offsets = np.linspace(-0.3, 0.3, len(styles) + 2)[1:-1]
    for (estimator, style), offset in zip(styles.items(), offsets, strict=True):
        own = data.sel(estimator=estimator)
        values = own[measure].where(own.mean_error.notnull())
        se = own.get(f"{measure}_se", np.nan * values)
        if numeric:
            points(axes, x, values, se, **style)
        else:
            points(axes, x + offset, values, se, **(style | {"linestyle": "none"}))
    if f"{measure}_floor" in data:
        floor = data[f"{measure}_floor"].broadcast_like(along).values
        edges = x if numeric else (places[:, None] + [-0.5, 0.5]).ravel()
        shade_noise(axes, edges, floor if numeric else floor.repeat(2), foot)
    if numeric and 0 < LOG_SPAN * x.min() <= x.max():
        axes.set_xscale("log")
    if not numeric:
        crowded = TICK_CHARACTERS / axes.get_gridspec().ncols  # type: ignore[union-attr]
        axes.set_xticks(
            x,
            list(map(plain_text, along.values)),
            rotation=30 * (sum(map(len, along.values)) > crowded),
        )
    elif len(x) <= MAX_TICKS:
        axes.set_xticks(x, [f"{value:g}" for value in x])
        axes.xaxis.set_minor_locator(NullLocator())


def _foot(data: xr.Dataset, measure: str) -> float:
    """The bottom of a measure's axis: under its least value, and under the sampling noise."""
    both = [data[name].values.ravel() for name in (measure, f"{measure}_floor") if name in data]
    values = np.concatenate(both)
    return float(values[values > 0].min(initial=1)) / 2


def _fit_limits(axes: Axes, data: xr.Dataset, measure: str) -> None:
    foot = _foot(data, measure)
    axes.set(yscale="log", ylim=(foot, max(2 * float(data[measure].fillna(0).max()), 20 * foot)))
    decimal_log_axis(axes)


def _is_numeric(labels: xr.DataArray) -> bool:
    return labels.dtype.kind in "iuf"


def _worded(dim: object, label: object) -> str:
    return plain_text(label if dim == "belief" else f"{str(dim).replace('_', ' ')} = {label}")
