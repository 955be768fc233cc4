"""The settings of Figures 1 and 2, and the slice that each of their rules sees."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from dmfp.schema import (
    Axis,
    Count,
    Discount,
    Draws,
    NonNegative,
    Nullable,
    Number,
    Positive,
    Section,
    Seeded,
)
from dmfp.studies.shared.belief_settings import BeliefStudy, States
from dmfp.studies.shared.method_settings import MaximumName, Methods

MAX_STORED = 250_000_000  # transition probabilities, 2 GB


def _label(label: Any) -> Any:
    """Text, unless it is a whole number as Python writes one."""
    text = str(label)
    return int(text) if text.isdecimal() and text == str(int(text)) else text


Shown = Annotated[int | str, BeforeValidator(_label)]


class BeliefSettings(BeliefStudy):
    """The keys beside `belief` fill in what it leaves out."""

    states: Nullable[States]
    actions: Nullable[Count]
    alpha: Nullable[Positive]
    reward_mean_range: Nullable[tuple[Number, Number]]
    reward_sd: Nullable[NonNegative]


class SampleSettings(Seeded):
    draws: Draws


class IterateSettings(Section):
    iterations: Count
    discounts: Axis[Discount]


class TheorySettings(IterateSettings):
    maximum: MaximumName
    methods: Methods


class FigureSettings(Section):
    shown_state: Shown
    shown_action: Shown
    by_discount: bool


class Paper(BeliefSettings, SampleSettings):
    maximum: MaximumName = "exact"
    methods: Methods = Field(default_factory=list)
    iterations: Count
    figure1_discount: Discount
    figure2_discounts: Axis[Discount]
    shown_state: Shown
    shown_action: Shown

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for shown, size in ((self.shown_state, "states"), (self.shown_action, "actions")):
            if isinstance(shown, int) and shown >= getattr(self.belief, size, shown + 1):
                raise ValueError("shown_state and shown_action must be below states and actions")
        belief = self.belief
        if (
            belief.kind == "isotropic"
            and self.draws * belief.states**2 * belief.actions > MAX_STORED
        ):
            raise ValueError(
                f"draws × states² × actions must be at most {MAX_STORED:,}, because "
                "these MDPs are stored; the size study streams larger ones"
            )
        for each in self.methods:
            listed_again = each.label == each.method != "sampling" and not each.options
            if each.label in ("sampling", "dmfp", "plugin", "isotropic") and not listed_again:
                raise ValueError(f"the figures have an estimator {each.label}; choose another name")
        return self

    def slice(self, kind: type[Section], figure: str = "") -> Section:
        """Only what one rule needs, so that no other setting reruns it."""
        discounts = [self.figure1_discount] if figure == "figure1" else self.figure2_discounts
        known = self.model_dump() | {"discounts": discounts, "by_discount": figure == "figure2"}
        for key in BeliefSettings.model_fields.keys() - BeliefStudy.model_fields.keys():
            known[key] = getattr(self.belief, key, None)  # as the belief has it, for the record
        return kind(**{name: known[name] for name in kind.model_fields})
