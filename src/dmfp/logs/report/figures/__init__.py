"""The three figures of a log."""

from functools import partial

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
        for kind, image in zip(
            FORMATS, rendered(partial(DRAW[name], charts), [], FORMATS), strict=True
        )
    }


def warm_up() -> None:
    """Load the fonts and file writers, which Matplotlib puts off until they are first used."""

    def draw() -> Figure:
        figure, (axes,) = panels(1, 1, 0.5)
        label_ticks(axes.yaxis, [0], ["0"])
        return figure

    list(rendered(draw, [], FORMATS))
