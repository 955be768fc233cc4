from typing import Annotated

from pydantic import Field

from dmfp.schema import Axis, Discount, Positive
from dmfp.studies.shared.isotropic_settings import Sweep


class Settings(Sweep):
    discount: Discount
    reward_correlations: Axis[Annotated[Positive, Field(le=1)]]
