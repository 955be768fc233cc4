"""The theories' means and standard deviations against the visits to each pair."""

from string import ascii_lowercase

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dmfp.plotting.style import ERRORS, METHODS, legend_above, panels, plain_text, points
from dmfp.studies.shared.accuracy_figure import draw_measure, shade_noise

CLEARLY_WORSE = 1.5  # times the error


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
        _mark_dmfp_behind(means, own)
        sds.set(xscale="log", yscale="log", xlabel="visits a pair")
    for panel, letter, name in zip(
        axes, ascii_lowercase, 2 * [*data.environment.values], strict=False
    ):
        panel.set_title(f"({letter}) {plain_text(name)}")
    axes[0].set_ylabel("RMS error of the mean of $Q$")
    axes[count].set_ylabel("RMS posterior sd of $Q$")
    legend_above(figure)
    return figure


def _mark_dmfp_behind(axes: Axes, data: xr.Dataset) -> None:
    """Say so where DMFP's mean is clearly worse than the plug-in's, at the worst such point."""
    dmfp, plugin = data.sel(estimator="dmfp"), data.sel(estimator="plugin")
    ratio = dmfp.mean_gap / (plugin.mean_gap + ERRORS * plugin.mean_gap_se)
    if ratio.max() > CLEARLY_WORSE:
        visits = ratio.idxmax().item()
        times = (dmfp.mean_gap / plugin.mean_gap).sel(visits=visits).item()
        words = f"at {visits:g} visits, DMFP errs\n{times:.1f} × the plug-in"
        axes.text(1, 1, words, transform=axes.transAxes, ha="right", va="top", fontsize=7.5)
        axes.set_ylim(top=2 * axes.get_ylim()[1])
