"""The three figures of a log."""

from collections.abc import Callable
from functools import partial

import matplotlib as mpl
from matplotlib.figure import Figure

from dmfp.logs.report.figures import actions, policies, values
from dmfp.logs.report.figures.parts import label_ticks
from dmfp.logs.report.painter import Charts, Images
from dmfp.logs.result_folder import FIGURES, FORMATS
from dmfp.plotting.style import panels, rendered

DRAW = {"policies": policies.draw, "values": values.draw, "actions": actions.draw}


def images(charts: Charts) -> Images:
    return {
        f"{name}.{kind}": image
        for name in FIGURES
        for kind, image in _rendered(partial(DRAW[name], charts)).items()
    }


def warm_up() -> None:
    """Load the fonts and file writers, which Matplotlib puts off until they are first used."""

    def draw() -> Figure:
        figure, (axes,) = panels(1, 1, 0.5)
        label_ticks(axes.yaxis, [0], ["0"])
        return figure

    _rendered(draw)


def _rendered(draw: Callable[[], Figure]) -> dict[str, bytes]:
    def drawn() -> Figure:
        # Journals ask for embedded TrueType, which takes a third of the time. A report does not.
        mpl.rcParams["pdf.fonttype"] = 3
        return draw()

    return dict(zip(FORMATS, rendered(drawn, [], FORMATS), strict=True))
