"""Settings of the calibration study."""

from typing import Annotated, Literal

from pydantic import Field

from dmfp.schema import Axis, Count, Draws, Seeded, Whole

PanelName = Literal[
    "markov", "types", "habits", "faint_habits", "habits_and_gain", "memory", "drift", "skewed"
]


class Settings(Seeded):
    environments: Axis[Literal["garnet", "grid", "replacement", "river_swim"]]
    visits: Axis[Annotated[Count, Field(ge=2, le=2000)]]
    logs: Draws
    flat_logs: Draws
    scored_logs: Whole
    draws: Draws
    panels: Axis[PanelName]
    episodes: Axis[Annotated[Count, Field(ge=10)]]
    panel_logs: Draws
