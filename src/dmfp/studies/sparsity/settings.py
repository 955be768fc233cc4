"""Settings of the study of sparse beliefs."""

from dmfp.schema import Axis, Count, Discount, Positive
from dmfp.studies.shared.belief_settings import Beliefs, DescribesBeliefs, ReferenceDraws, States


class Settings(DescribesBeliefs):
    states: States
    actions: Count
    discount: Discount
    alphas: Axis[Positive]
    environments: Beliefs
    visits: Count
    draws: ReferenceDraws
