"""Settings of the study of dependent parameters."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Discount, Positive
from dmfp.studies.shared.size_settings import OverSizes


class Settings(OverSizes):
    discount: Discount
    reward_correlations: Axis[Annotated[Positive, Field(le=1)]]

    @model_validator(mode="after")
    def _rows_are_alike(self) -> Self:
        if self.belief.kind != "isotropic":
            raise ValueError("belief must be isotropic, since only then can all pairs share a row")
        return self
