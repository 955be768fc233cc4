"""The settings that the studies over the number of states share."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Count, Draws
from dmfp.studies.shared.belief_settings import BeliefStudy

Several = Annotated[Count, Field(ge=2)]


class OverSizes(BeliefStudy):
    """The belief at each number of `states`. Large ones get fewer draws, down to `fewest_draws`."""

    states: Axis[Annotated[Several, Field(le=10_000)]]
    actions: Several
    draws: Draws
    fewest_draws: Annotated[Draws, Field(ge=4)]

    def sizes(self) -> list[int]:
        """Every number of states at which the study builds its belief."""
        return self.states

    @model_validator(mode="after")
    def _belief_has_each_size(self) -> Self:
        for states in self.sizes():
            self.belief.at(states=states)
        return self

    def draws_at(self, states: int) -> int:
        """`draws` up to 50 states, and beyond that as many as take the same time."""
        return max(self.fewest_draws, min(self.draws, self.draws * 50**2 // states**2))
