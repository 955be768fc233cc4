"""Regret on DeepSea, for each size."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK
from dmfp.studies.shared.exploration_figure import draw_regrets


def draw(data: xr.Dataset) -> Figure:
    seas = {f"DeepSea, $L = {size}$": data.sel(size=size) for size in data["size"].values}
    figure, totals = draw_regrets(seas, "failed episodes")
    for axes, sea in zip(totals, seas.values(), strict=True):
        label = "$2L$: trying every pair once"
        axes.axvline(sea.cover, color=BLACK, linewidth=0.6, label=label)
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), borderpad=0)
    return figure
