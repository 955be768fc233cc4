from typing import Annotated

from pydantic import Field

from dmfp.schema import Axis, Discount, Draws, Seeded
from dmfp.studies.shared.isotropic_settings import Several


class Settings(Seeded):
    actions: Axis[Annotated[Several, Field(le=10_000)]]
    states: Annotated[Several, Field(le=200)]
    discount: Discount
    draws: Draws
    fewest_draws: Draws
