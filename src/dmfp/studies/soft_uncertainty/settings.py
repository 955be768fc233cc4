from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Count, Discount, Draws, Positive, Seeded
from dmfp.studies.shared.size_settings import Several


class Settings(Seeded):
    temperatures: Axis[Positive]
    states: Annotated[Several, Field(le=2000)]
    actions: Annotated[Several, Field(le=100)]
    discount: Annotated[Discount, Field(gt=0)]
    branching: Count
    visits: Count
    draws: Draws

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.branching > self.states:
            raise ValueError("branching must be at most states")
        return self
