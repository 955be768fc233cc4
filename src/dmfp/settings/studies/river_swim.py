"""Exploring agents on RiverSwim."""

from typing import Annotated

from pydantic import Field

from dmfp.settings.base import Count, Whole
from dmfp.settings.exploration import Exploration


class Settings(Exploration):
    states: Annotated[Whole, Field(ge=2, le=2500)]
    horizon: Count
