"""Exploring agents on DeepSea."""

from typing import Annotated

from pydantic import Field

from dmfp.schema import Axis, Whole
from dmfp.studies.shared.exploration_settings import Exploration


class Settings(Exploration):
    # The closure and the exact UBE hold matrices of size⁴ entries.
    sizes: Axis[Annotated[Whole, Field(ge=2, le=50)]]
