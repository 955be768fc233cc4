"""Settings of the study of error against CPU time."""

from dmfp.settings.base import Axis, Count, Draws, Seeded
from dmfp.settings.beliefs import Beliefs, ReferenceDraws


class Settings(Seeded):
    beliefs: Beliefs
    visits: Count
    reference_draws: ReferenceDraws
    draws: Axis[Draws]
    repeats: Draws
