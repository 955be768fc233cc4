"""One look for every figure: sizes for a journal page, and one colour per method."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import ArrayLike

PAGE_WIDTH = 7.0  # inches
ERRORS = 2  # sampling error is drawn as this many standard errors

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLACK, ORANGE, SKY, GREEN = "#000000", "#E69F00", "#56B4E9", "#009E73"
BLUE, RED, PINK, GREY = "#0072B2", "#D55E00", "#CC79A7", "#7F7F7F"
BROWN = "#663300"  # told apart from those by its darkness
PALETTE = (BLUE, RED, GREEN, ORANGE, PINK, SKY, GREY)

METHODS: dict[str, dict[str, Any]] = {
    "sampling": {"label": "sampling", "color": BLACK, "linestyle": "-"},
    "plugin": {"label": "plug-in", "color": GREY, "linestyle": ":"},
    "dmfp": {"label": "DMFP", "color": BLUE, "linestyle": "--"},
    "isotropic": {"label": "closed form (ours)", "color": RED, "linestyle": "-."},
    "closure": {"label": "closure (ours)", "color": RED, "linestyle": "-"},
    "cavity": {"label": "cavity (ours)", "color": BROWN, "linestyle": "-"},
    "ube": {"label": "UBE", "color": SKY, "linestyle": ":"},
    "pombu": {"label": "POMBU", "color": ORANGE, "linestyle": "-."},
    "exact_ube": {"label": "exact UBE", "color": GREEN, "linestyle": "--"},
    "weak_noise": {"label": "weak noise", "color": PINK, "linestyle": "--"},
    "psrl": {"label": "PSRL", "color": PINK, "linestyle": "-"},
}
# For a user's own methods: Tol's muted colours, which no built-in method has, and their own dashes.
OWN_METHODS = (
    ("#882255", (0, (6, 1.5))),
    ("#999933", (0, (1, 1))),
    ("#332288", (0, (4, 1, 1, 1, 1, 1))),
    ("#44AA99", (0, (2, 2.5))),
)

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


def plain_text(text: object) -> str:
    """A user's text, which Matplotlib would otherwise read as a formula between dollar signs."""
    return str(text).replace("$", r"\$")


def method_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The label, colour and line style of each method, built in or not."""
    spare = cycle(OWN_METHODS)

    def own(name: str) -> dict[str, Any]:
        colour, dashes = next(spare)
        # A legend leaves out a label that starts with an underscore.
        label = " " * name.startswith("_") + plain_text(name)
        return {"label": label, "color": colour, "linestyle": dashes}

    return {name: dict(METHODS[name]) if name in METHODS else own(name) for name in map(str, names)}


def decimal_log_axis(axes: Axes) -> None:
    """A logarithmic y axis that has numbers on it even where it spans less than a decade."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    if high < 1000 * low:
        steps = (1, 2, 5) if high > 10 * low else (1, 1.5, 2, 3, 4, 5, 7)
        axes.yaxis.set(major_locator=LogLocator(subs=steps), major_formatter="{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())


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
