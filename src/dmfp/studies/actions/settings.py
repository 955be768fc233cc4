"""Settings of the study of expected maxima."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Discount, Draws
from dmfp.studies.shared.belief_settings import BeliefStudy
from dmfp.studies.shared.size_settings import Several


class Settings(BeliefStudy):
    """The belief gives the transitions and the reward law. The study sets the rewards' moments."""

    actions: Axis[Annotated[Several, Field(le=10_000)]]
    states: Annotated[Several, Field(le=200)]
    discount: Discount
    draws: Draws
    fewest_draws: Draws

    @model_validator(mode="after")
    def _belief_has_any_actions(self) -> Self:
        self.belief.at(actions=self.actions[0])
        return self
