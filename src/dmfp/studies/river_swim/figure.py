"""Regret on RiverSwim."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.studies.shared.exploration_figure import draw_regrets


def draw(data: xr.Dataset) -> Figure:
    return draw_regrets({"RiverSwim": data}, "expected reward lost")[0]
