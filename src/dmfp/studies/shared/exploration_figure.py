"""What the figures of exploring agents share."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from dmfp.plotting.style import BLACK, ERRORS, METHODS, SKY, band

RULES: dict[str, dict[str, Any]] = METHODS | {
    "greedy": METHODS["plugin"] | {"label": "greedy", "linestyle": "-"},
    "epsilon_greedy": {"label": "ε-greedy", "color": BLACK, "linestyle": ":"},
    "dmfp_everywhere": {"label": "DMFP, all states", "color": SKY, "linestyle": "--"},
    "dmfp": METHODS["dmfp"] | {"label": "DMFP (ours)"},
}


def agent_style(run: xr.Dataset) -> dict[str, Any]:
    """An agent that is not named after its rule has the rule's colour and its own name."""
    name, rule = str(run.agent.item()), str(run.rule.item())
    variant = {"label": name.replace("_", " "), "linestyle": (0, (1, 1))}
    return RULES[rule] | ({} if name == rule else variant)


def draw_courses(axes: Axes, data: xr.Dataset) -> None:
    """Regret against episodes."""
    for agent in data.agent:
        run = data.sel(agent=agent)
        band(axes, run.episode, run.running_regret, run.running_regret_se, **agent_style(run))
    axes.set_xlabel("episode")


def draw_totals(axes: Axes, data: xr.Dataset) -> None:
    """A row for each agent: the regret of each seed, and their mean with its error."""
    labels = []
    for row, agent in enumerate(data.agent):
        run = data.sel(agent=agent)
        style, regret = agent_style(run), run.regret.values
        margin = ERRORS * float(run.running_regret_se[-1])
        axes.plot(regret, np.full(len(regret), row + 0.25), "|", color=style["color"], alpha=0.6)
        axes.errorbar(regret.mean(), row, xerr=margin, fmt="o", color=style["color"], lw=0.8)
        axes.annotate(
            f"{regret.mean():.0f}",
            (regret.mean(), row),
            xytext=(0, 4.5),
            textcoords="offset points",
            ha="center",
            fontsize=7,
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 0},
        )
        labels.append(style["label"])
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.4, -0.8), xlabel=f"regret in {data.sizes['episode']:,} episodes")
