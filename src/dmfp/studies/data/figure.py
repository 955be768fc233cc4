"""The theories' means and standard deviations against the visits to each pair."""

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import METHODS, legend_above, panels, points
from dmfp.studies.shared.accuracy_figure import draw_measure, shade_noise


def draw(data: xr.Dataset) -> Figure:
    count = data.sizes["environment"]
    figure, axes = panels(2, count, height=2.2, sharex=True)
    for name, means, sds in zip(data.environment.values, axes[:count], axes[count:], strict=True):
        own = data.sel(environment=name)
        for estimator in own.estimator.values:
            draw_measure(means, own.visits, own, "mean_gap", estimator)
        shade_noise(means, own.visits, own.mean_gap_floor)
        for estimator in ("dmfp", "closure"):
            # Without reward noise, DMFP's variance can be 0, which a logarithmic axis lacks.
            sd = own.sd.sel(estimator=estimator)
            sds.plot(own.visits, sd.where(sd > 0), **(METHODS[estimator] | {"label": None}))
        sampled = METHODS["sampling"] | {"linestyle": "none", "zorder": 3}
        points(sds, own.visits, own.sampled_sd, own.sampled_sd_se, **sampled)
        means.set_title(name)
        sds.set(xscale="log", yscale="log", xlabel="visits a pair")
    axes[0].set_ylabel("RMS error of the mean of $Q$")
    axes[count].set_ylabel("RMS posterior sd of $Q$")
    legend_above(figure)
    return figure
