"""The beliefs on which the studies of accuracy compare methods."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from dmfp.schema import Count, Discount, NonNegative, Positive, Section

States = Annotated[Count, Field(ge=2, le=5000)]  # the most that the closure takes
ReferenceDraws = Annotated[Count, Field(ge=40)]


class Named(Section):
    name: str
    discount: Discount


class IsotropicSpec(Named):
    kind: Literal["isotropic"]
    states: States
    actions: Count
    alpha: Positive


class Learned(Named):
    reward_noise: NonNegative


class Garnet(Learned):
    kind: Literal["garnet"]
    states: States
    actions: Count
    branching: Count

    @model_validator(mode="after")
    def _enough_states(self) -> Self:
        if self.branching > self.states:
            raise ValueError(f"branching is {self.branching}, above the {self.states} states")
        return self


class RiverSwim(Learned):
    kind: Literal["river_swim"]
    states: States


class Grid(Learned):
    kind: Literal["grid"]
    side: Annotated[Count, Field(ge=2, le=70)]


def _distinct(beliefs: list[Any]) -> list[Any]:
    if len({belief.name for belief in beliefs}) < len(beliefs):
        raise ValueError("Input should not repeat a name")
    return beliefs


Environment = Annotated[Garnet | RiverSwim | Grid, Field(discriminator="kind")]
AnyBelief = Annotated[IsotropicSpec | Garnet | RiverSwim | Grid, Field(discriminator="kind")]
Environments = Annotated[list[Environment], Field(min_length=1), AfterValidator(_distinct)]
Beliefs = Annotated[list[AnyBelief], Field(min_length=1), AfterValidator(_distinct)]
