"""The settings of Figures 1 and 2, and the slice that each of their rules sees."""

from typing import Self

from pydantic import model_validator

from dmfp.schema import (
    Axis,
    Count,
    Discount,
    Draws,
    NonNegative,
    Number,
    Positive,
    Section,
    Seeded,
    Whole,
)

LARGEST_STORED_SAMPLE = 250_000_000  # transition probabilities, 2 GB


class BeliefSettings(Seeded):
    states: Count
    actions: Count
    alpha: Positive
    reward_mean_range: tuple[Number, Number]
    reward_sd: NonNegative


class SampleSettings(Seeded):
    draws: Draws


class IterateSettings(Section):
    iterations: Count
    discounts: Axis[Discount]


class FigureSettings(Section):
    shown_state: Whole
    shown_action: Whole
    by_discount: bool


class Paper(BeliefSettings, SampleSettings):
    iterations: Count
    figure1_discount: Discount
    figure2_discounts: Axis[Discount]
    shown_state: Whole
    shown_action: Whole

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.reward_mean_range[0] > self.reward_mean_range[1]:
            raise ValueError("reward_mean_range must be [low, high]")
        if self.shown_state >= self.states or self.shown_action >= self.actions:
            raise ValueError("shown_state and shown_action must be below states and actions")
        if self.draws * self.states**2 * self.actions > LARGEST_STORED_SAMPLE:
            raise ValueError(
                f"draws × states² × actions must be at most {LARGEST_STORED_SAMPLE:,}, because "
                "these MDPs are stored; the size study streams larger ones"
            )
        return self

    def slice(self, kind: type[Section], figure: str = "") -> Section:
        """Only what one rule needs, so that no other setting reruns it."""
        discounts = [self.figure1_discount] if figure == "figure1" else self.figure2_discounts
        known = self.model_dump() | {"discounts": discounts, "by_discount": figure == "figure2"}
        return kind(**{name: known[name] for name in kind.model_fields})
