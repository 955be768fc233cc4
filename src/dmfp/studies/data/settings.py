"""Settings of the study of growing data."""

from dmfp.schema import Axis, Count, Seeded
from dmfp.studies.shared.belief_settings import Environments, ReferenceDraws


class Settings(Seeded):
    environments: Environments
    visits: Axis[Count]
    draws: ReferenceDraws
