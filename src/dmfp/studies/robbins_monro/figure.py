"""The error of Robbins and Monro's method against the number of samples."""

from itertools import cycle

import xarray as xr
from matplotlib.figure import Figure

from dmfp.plotting.style import BLACK, PALETTE, band, panels


def draw(data: xr.Dataset) -> Figure:
    figure, (axes,) = panels(1, 1, height=2.9)
    for power, colour in zip(data.power.values, cycle(PALETTE)):
        row = data.sel(power=power)
        if not row.reaches_anywhere:
            verdict = r"breaks $\Sigma\alpha_n = \infty$"
        else:
            verdict = (
                "meets both conditions"
                if row.tames_noise
                else r"breaks $\Sigma\alpha_n^2 < \infty$"
            )
        label = f"$p = {power:g}$: {verdict}"
        band(axes, row.samples, row.squared_error, row.squared_error_se, color=colour, label=label)
        late = row.where(row.samples >= row.samples.max() ** 0.5)
        axes.plot(late.samples, late.squared_error_theory, ":", color=BLACK, label="asymptote")
    axes.set(xscale="log", yscale="log", xlabel="samples $n$", ylabel="mean squared error")
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(
        [*handles[::2], handles[1]],
        [*labels[::2], labels[1]],
        loc="outside right center",
        title=r"steps $\alpha_n \propto n^{-p}$",
    )
    return figure
