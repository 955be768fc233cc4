"""Settings of the study of long horizons."""

from dmfp.schema import Axis, Discount, Draws, Positive
from dmfp.studies.shared.size_settings import OverSizes, Several


class Settings(OverSizes):
    discounts: Axis[Discount]
    horizons: Axis[Several]
    tail_states: Axis[Several]  # the sizes N for the tails, and the horizons at which they are read
    tail_concentrations: Axis[Positive]  # each c adds a sparse prior of α = c / N
    tail_draws: Draws

    def sizes(self) -> list[int]:
        return [*self.states, *self.tail_states]
