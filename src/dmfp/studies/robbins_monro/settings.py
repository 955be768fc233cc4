"""Settings of the study of stochastic root finding."""

from dmfp.schema import Axis, Count, Draws, NonNegative, Number, Positive, Seeded


class Settings(Seeded):
    powers: Axis[NonNegative]
    first_step: Positive
    start: Number
    noise_sd: Positive
    steps: Count
    runs: Draws
