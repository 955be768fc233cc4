"""Settings of the study of growing data."""

from dmfp.settings.base import Axis, Count, Seeded
from dmfp.settings.beliefs import Environments, ReferenceDraws


class Settings(Seeded):
    environments: Environments
    visits: Axis[Count]
    draws: ReferenceDraws
