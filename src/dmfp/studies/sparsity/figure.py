"""The errors of the theories against α, and on beliefs learned from sparse MDPs."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from dmfp.io.netcdf import settings_of
from dmfp.plotting.style import METHODS, legend_above, panels, plain_text
from dmfp.studies.shared.accuracy_figure import draw_measure, shade_noise

OFFSETS = {"plugin": -0.15, "dmfp": 0.0, "closure": 0.15}


def draw(data: xr.Dataset) -> Figure:
    settings = settings_of(data)
    figure, (means, learned_means, sds, learned_sds) = panels(
        2, 2, height=2.2, sharex="col", sharey="row"
    )
    places = np.arange(data.sizes["environment"])
    for estimator, offset in OFFSETS.items():
        for axes, learned, measure in (
            (means, learned_means, "mean_error"),
            (sds, learned_sds, "sd_ratio"),
        ):
            if (estimator, measure) != ("plugin", "sd_ratio"):  # it has no variance
                draw_measure(axes, data.alpha, data, measure, estimator)
                dots = {"linestyle": "none", "label": None}
                draw_measure(
                    learned, places + offset, data, f"learned_{measure}", estimator, **dots
                )
    floor = data.learned_mean_error_floor.values
    foot = np.nanmin([*floor, *data.mean_error_floor.values]) / 3
    shade_noise(means, data.alpha, data.mean_error_floor, foot)
    edges = np.append(places, len(places)) - 0.5
    shade_noise(learned_means, edges, np.append(floor, floor[-1]), foot, step="post")
    for axes in (sds, learned_sds):
        axes.axhline(1, **(METHODS["sampling"] | {"linewidth": 0.7}))
        axes.set_ylim(bottom=0)
    means.set_ylabel("RMS error of the mean (sd)")
    sds.set(ylabel="sd ÷ sampled sd", title="(c) Isotropic")
    learned_sds.set_title("(d) Learned")
    means.set_title(f"(a) Isotropic, $N$ = {settings['states']}, $\\beta$ = {settings['discount']}")
    learned_means.set_title(f"(b) Learned from {settings['visits']} visits a pair")
    sds.set(xscale="log", xlabel="Dirichlet parameter $\\alpha$")
    learned_sds.set_xticks(places, list(map(plain_text, data.environment.values)))
    learned_sds.set(xlim=edges[[0, -1]], xlabel="true MDP")
    legend_above(figure)
    return figure
