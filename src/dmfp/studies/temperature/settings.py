"""Settings of the study of temperature."""

from typing import Annotated

from pydantic import Field

from dmfp.schema import Count, Discount, Positive, Seeded


class Settings(Seeded):
    discount: Discount
    coldest: Positive
    hottest: Positive
    points: Annotated[Count, Field(ge=3)]
    grid_side: Annotated[Count, Field(ge=3)]
    river_states: Annotated[Count, Field(ge=2)]
