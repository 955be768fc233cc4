"""Settings of the study of soft Q-learning."""

from typing import Self

from pydantic import model_validator

from dmfp.schema import Count, Discount, Draws, NonNegative, Positive, Seeded


class Settings(Seeded):
    states: Count
    actions: Count
    branching: Count
    discount: Discount
    temperature: Positive
    reward_noise: NonNegative
    updates: Count
    walkers: Count
    seeds: Draws
    few_features: Count
    hidden: Count
    table_step: Positive
    linear_step: Positive
    network_step: Positive
    delay: Positive
    network_delay: Positive

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.branching > self.states:
            raise ValueError("branching must be at most states")
        return self
