"""Settings of the study of error against CPU time."""

from dmfp.schema import Axis, Count, Draws
from dmfp.studies.shared.belief_settings import Beliefs, DescribesBeliefs, ReferenceDraws


class Settings(DescribesBeliefs):
    beliefs: Beliefs
    visits: Count
    reference_draws: ReferenceDraws
    draws: Axis[Draws]
    repeats: Draws
