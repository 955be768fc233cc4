"""Settings of the calibration study."""

from typing import Annotated, Literal

from pydantic import Field

from dmfp.schema import Axis, Count, Draws, Seeded


class Settings(Seeded):
    environments: Axis[Literal["garnet", "grid", "replacement", "river_swim"]]
    visits: Axis[Annotated[Count, Field(ge=2, le=2000)]]
    logs: Draws
    flat_logs: Draws
    draws: Draws
