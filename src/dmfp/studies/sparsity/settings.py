"""Settings of the study of sparse beliefs."""

from dmfp.schema import Axis, Count, Discount, Positive, Seeded
from dmfp.studies.shared.belief_settings import Environments, ReferenceDraws, States


class Settings(Seeded):
    states: States
    actions: Count
    discount: Discount
    alphas: Axis[Positive]
    environments: Environments
    visits: Count
    draws: ReferenceDraws
