"""Settings of the study of a given policy's values."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Count, Discount, Draws, Nullable, Positive
from dmfp.studies.shared.belief_settings import DescribesBeliefs, OneBelief
from dmfp.studies.shared.size_settings import Several


class Settings(DescribesBeliefs):
    belief: Nullable[OneBelief]  # None draws unequal Dirichlet parameters, whose mean is `alpha`
    states: Annotated[Several, Field(le=1000)]
    actions: Annotated[Count, Field(le=30)]
    alpha: Positive
    discounts: Axis[Annotated[Discount, Field(gt=0)]]
    fit_to: Discount  # the largest discount in the fitted orders
    batches: Several
    draws: Draws  # in each batch
    flat_states: Axis[Annotated[Several, Field(le=1000)]]  # sizes of the flat belief of section 5
    flat_draws: Draws

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(discount <= self.fit_to for discount in self.discounts) < 3:
            raise ValueError("the fit needs three discounts of at most fit_to")
        return self
