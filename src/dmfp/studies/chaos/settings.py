"""Settings of the study of propagation of chaos."""

from dmfp.schema import Count, Discount
from dmfp.studies.shared.size_settings import OverSizes, Several


class Settings(OverSizes):
    discount: Discount
    fit_from: Count  # the smallest size in the fitted exponents and limits
    iterated_states: Several  # the size at which iterations are compared
    iterations: Several

    def sizes(self) -> list[int]:
        return [*self.states, self.iterated_states]
