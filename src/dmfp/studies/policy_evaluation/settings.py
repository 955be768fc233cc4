from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Count, Discount, Draws, Positive, Seeded
from dmfp.studies.shared.isotropic_settings import Several


class Settings(Seeded):
    states: Annotated[Several, Field(le=1000)]
    actions: Annotated[Count, Field(le=30)]
    alpha: Positive
    discounts: Axis[Annotated[Discount, Field(gt=0)]]
    fit_to: Discount
    batches: Several
    draws: Draws

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(discount <= self.fit_to for discount in self.discounts) < 3:
            raise ValueError("the fit needs three discounts of at most fit_to")
        return self
