"""Settings of the study of error against CPU time."""

from dmfp.schema import Axis, Count, Draws, Seeded
from dmfp.studies.shared.belief_settings import Beliefs, ReferenceDraws


class Settings(Seeded):
    beliefs: Beliefs
    visits: Count
    reference_draws: ReferenceDraws
    draws: Axis[Draws]
    repeats: Draws
