"""Settings of the study of mean rewards that are not Gaussian."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from dmfp.schema import Axis, Discount, Positive
from dmfp.studies.shared.size_settings import OverSizes, Several


class Settings(OverSizes):
    laws: Axis[str]  # each as a belief's `reward_law`; plain "beta" has the `beta_shapes`
    beta_shapes: tuple[Positive, Positive]
    discount: Discount
    swept_actions: Axis[Annotated[Several, Field(le=1000)]]
    swept_at_states: Annotated[Several, Field(le=500)]

    def sizes(self) -> list[int]:
        return [*self.states, self.swept_at_states]

    def reward_law(self, law: str) -> str:
        """An entry of `laws`, as a belief's description writes it."""
        return f"beta{self.beta_shapes}" if law == "beta" else law

    @model_validator(mode="after")
    def _belief_takes_each_law(self) -> Self:
        self.belief.at(actions=self.swept_actions[0])
        for law in self.laws:
            if law != "beta":  # which any positive shapes make valid
                self.belief.at(reward_law=law)
        return self
