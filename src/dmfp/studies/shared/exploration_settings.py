"""The settings that the studies of exploring agents share."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from dmfp.learning.rules import OWN_OPTIONS, RULES, SHARED_OPTIONS, TUNED
from dmfp.schema import Count, Discount, Draws, NonNegative, Nullable, Positive, Section, Seeded


class AgentSettings(Section):
    """A rule and its settings. With `tuned`, those left out are the ones of `default_agent`."""

    rule: Literal[tuple(RULES)]  # type: ignore[valid-type]
    tuned: bool = False
    max_seeds: Nullable[Draws] = None  # fewer runs than the study's, for a slow agent
    epsilon: Nullable[Annotated[NonNegative, Field(le=1)]] = None
    spread: Nullable[Annotated[Positive, Field(ge=1e-6, le=1)]] = None
    bonus: Nullable[NonNegative] = None
    optimism: Nullable[NonNegative] = None
    correction: Nullable[NonNegative] = None
    visits: Nullable[Positive] = None
    reward_max: Nullable[Positive] = None
    reward_weight: Nullable[Positive] = None
    transition_weight: Nullable[Positive] = None
    softness: Nullable[NonNegative] = None
    learn_noise: Nullable[bool] = None
    seen_only: Nullable[bool] = None
    row_noise: Nullable[bool] = None
    closed_form: Nullable[bool] = None

    @property
    def options(self) -> dict[str, float]:
        """The keyword arguments of the rule's agent."""
        given = self.model_dump(exclude={"rule", "tuned", "max_seeds"}, exclude_none=True)
        return (TUNED[self.rule] if self.tuned else {}) | given

    @model_validator(mode="after")
    def _fits_rule(self) -> Self:
        needed, optional = RULES[self.rule], OWN_OPTIONS.get(self.rule, ()) + SHARED_OPTIONS
        if not set(needed) <= self.options.keys() <= {*needed, *optional}:
            raise ValueError(
                f"the rule {self.rule} takes {' and '.join(needed) or 'no setting'} of its own "
                f"(or `tuned: true`), and if wanted {', '.join(optional)}"
            )
        return self


class Exploration(Seeded):
    episodes: Count
    seeds: Draws
    discount: Discount
    agents: dict[str, Nullable[AgentSettings]]  # by name; null leaves one out

    @property
    def entrants(self) -> dict[str, AgentSettings]:
        return {name: agent for name, agent in self.agents.items() if agent is not None}

    def seeds_of(self, name: str) -> int:
        """How many runs this agent makes."""
        return min(self.seeds, self.entrants[name].max_seeds or self.seeds)

    @model_validator(mode="after")
    def _has_agent(self) -> Self:
        if not self.entrants:
            raise ValueError("agents should name at least one agent")
        return self
