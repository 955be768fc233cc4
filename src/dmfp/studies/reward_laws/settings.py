from typing import Annotated, Literal

from pydantic import Field

from dmfp.schema import Axis, Discount, Positive
from dmfp.studies.shared.isotropic_settings import Several, Sweep


class Settings(Sweep):
    laws: Axis[Literal["gaussian", "uniform", "beta", "exponential", "laplace"]]
    beta_shapes: tuple[Positive, Positive]
    discount: Discount
    swept_actions: Axis[Annotated[Several, Field(le=1000)]]
    swept_at_states: Annotated[Several, Field(le=500)]
