"""What the studies of exploring agents share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dmfp.schema import (
    Count,
    Discount,
    Draws,
    NonNegative,
    Nullable,
    Positive,
    Section,
    Seeded,
)

# Each way of choosing, and the settings that it takes.
RULES = {
    "greedy": (),
    "epsilon_greedy": ("epsilon",),
    "psrl": (),
    "pombu": ("bonus",),
    "exact_ube": ("bonus",),
    "dmfp": ("spread", "bonus"),
    "dmfp_everywhere": ("spread", "bonus"),
    "closure": ("spread", "bonus"),
}


class AgentSettings(Section):
    rule: Literal[tuple(RULES)]  # type: ignore[valid-type]
    epsilon: Nullable[Annotated[NonNegative, Field(le=1)]] = None
    spread: Nullable[Annotated[Positive, Field(ge=1e-6, le=1)]] = None
    bonus: Nullable[NonNegative] = None

    @model_validator(mode="after")
    def _fits_rule(self) -> Self:
        wanted = RULES[self.rule]
        if set(self.model_dump(exclude_none=True)) != {"rule", *wanted}:
            raise ValueError(f"the rule {self.rule} takes {' and '.join(wanted) or 'no setting'}")
        return self


class Exploration(Seeded):
    episodes: Count
    seeds: Draws
    discount: Discount
    agents: dict[str, Nullable[AgentSettings]]  # by name; null leaves one out

    @property
    def entrants(self) -> dict[str, AgentSettings]:
        return {name: agent for name, agent in self.agents.items() if agent is not None}

    @model_validator(mode="after")
    def _has_agent(self) -> Self:
        if not self.entrants:
            raise ValueError("agents should name at least one agent")
        return self
