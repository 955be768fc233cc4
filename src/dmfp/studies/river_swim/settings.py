"""Exploring agents on RiverSwim."""

from typing import Annotated

from pydantic import Field

from dmfp.schema import Count, Whole
from dmfp.studies.shared.exploration_settings import Exploration


class Settings(Exploration):
    states: Annotated[Whole, Field(ge=2, le=2500)]
    horizon: Count
