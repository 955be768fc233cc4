"""One look for every figure: sizes for a journal page, and one colour per method."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

PAGE_WIDTH = 7.0  # inches
ERRORS = 2  # sampling error is drawn as this many standard errors

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLACK, ORANGE, SKY, GREEN = "#000000", "#E69F00", "#56B4E9", "#009E73"
BLUE, RED, PINK, GREY = "#0072B2", "#D55E00", "#CC79A7", "#7F7F7F"
PALETTE = (BLUE, RED, GREEN, ORANGE, PINK, SKY, GREY)

METHODS: dict[str, dict[str, Any]] = {
    "sampling": {"label": "sampling", "color": BLACK, "linestyle": "-"},
    "plugin": {"label": "plug-in", "color": GREY, "linestyle": ":"},
    "dmfp": {"label": "DMFP", "color": BLUE, "linestyle": "--"},
    "isotropic": {"label": "closed form (ours)", "color": RED, "linestyle": "-."},
    "closure": {"label": "closure (ours)", "color": RED, "linestyle": "-"},
    "ube": {"label": "UBE", "color": SKY, "linestyle": ":"},
    "pombu": {"label": "POMBU", "color": ORANGE, "linestyle": "-."},
    "exact_ube": {"label": "exact UBE", "color": GREEN, "linestyle": "--"},
    "psrl": {"label": "PSRL", "color": PINK, "linestyle": "-"},
}

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    "lines.linewidth": 1.3,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 42,
    "savefig.dpi": 170,
}


def panels(rows: int, columns: int, height: float = 2.5, **options: Any) -> tuple[Figure, Any]:
    """A page-wide figure, `height` inches a row, and its axes as a flat array."""
    figure = Figure(figsize=(PAGE_WIDTH, rows * height + 0.3), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def shades(count: int) -> list[Any]:
    """Colours for an ordered parameter, such as the discount."""
    return list(mpl.colormaps["viridis"](np.linspace(0, 0.85, count)))


def band(axes: Axes, x: ArrayLike, y: ArrayLike, se: ArrayLike, **style: Any) -> None:
    """A line, shaded by its sampling error."""
    y, margin = np.asarray(y), ERRORS * np.asarray(se)
    (line,) = axes.plot(x, y, **style)
    axes.fill_between(x, y - margin, y + margin, color=line.get_color(), alpha=0.16, linewidth=0)


def points(axes: Axes, x: ArrayLike, y: ArrayLike, se: ArrayLike, **style: Any) -> None:
    """Markers, with bars for their sampling error."""
    style = {"marker": "o", "linestyle": "none", "elinewidth": 0.8, **style}
    axes.errorbar(x, y, ERRORS * np.asarray(se), **style)


def legend_above(figure: Figure, columns: int = 5) -> None:
    """One legend for all panels, clear of the data."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    figure.legend(list(entries.values()), list(entries), loc="outside upper center", ncols=columns)


def rendered(
    draw: Callable[..., Figure], datasets: Sequence[xr.Dataset], formats: Sequence[str]
) -> Iterator[bytes]:
    """The figure in each format, with no date, and whatever the user's own Matplotlib style."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(RC)
        figure = draw(*datasets)
        for kind in formats:
            image = io.BytesIO()
            figure.savefig(
                image, format=kind, metadata={"CreationDate": None} if kind == "pdf" else {}
            )
            figure.set_layout_engine("none")  # the layout stands, and is half of the work
            yield image.getvalue()
