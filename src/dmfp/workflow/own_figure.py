"""The figure of a user's study: its own `draw(data)`, or else an overview of its variables."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.overview import overview
from dmfp.references import load


def draw(data: xr.Dataset) -> Figure:
    return getattr(load(settings_of(data)["code"]), "draw", overview)(data)
