"""Settings of the advice study."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dmfp.schema import Draws, NonNegative, Seeded

WorldName = Literal[
    "random_mdp",
    "wet_chicken",
    "expert",
    "mistaken",
    "uninformed",
    "wrong",
    "gambles",
    "grid",
    "replacement",
    "indifferent",
    "river_swim",
    "many_actions",
    "inventory",
    "customers",
    "funnel",
    "queue",
    "pricing",
    "dosing",
    "heavy_tails",
]


def _scored(worlds: list[WorldName]) -> list[WorldName]:
    if set(worlds) <= {"indifferent"}:
        raise ValueError("Input should name a world in which actions matter")
    return list(dict.fromkeys(worlds))


class Settings(Seeded):
    worlds: Annotated[list[WorldName], AfterValidator(_scored)]
    logs: Draws
    other_cautions: list[NonNegative] = Field(default_factory=list)
