from typing import Annotated

from pydantic import Field

from dmfp.settings.base import Axis, Discount, Positive
from dmfp.settings.isotropic import Sweep


class Settings(Sweep):
    discount: Discount
    reward_correlations: Axis[Annotated[Positive, Field(le=1)]]
