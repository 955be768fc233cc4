"""Settings of the study of growing data."""

from dmfp.schema import Axis, Count
from dmfp.studies.shared.belief_settings import Beliefs, DescribesBeliefs, ReferenceDraws


class Settings(DescribesBeliefs):
    environments: Beliefs
    visits: Axis[Count]
    draws: ReferenceDraws
