"""Exploring agents on DeepSea."""

from typing import Annotated

from pydantic import Field

from dmfp.settings.base import Axis, Whole
from dmfp.settings.exploration import Exploration


class Settings(Exploration):
    # The closure and the exact UBE hold matrices of size⁴ entries.
    sizes: Axis[Annotated[Whole, Field(ge=2, le=50)]]
