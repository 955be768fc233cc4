"""Exploring agents on a suite of tasks with random transitions."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dmfp.studies.shared.exploration_settings import Exploration

TaskName = Literal[
    "noisy_deep_sea",
    "river_swim",
    "slippery_grid",
    "garnet",
    "noisy_garnet",
    "lock",
    "dev_lock",
    "dev_grid",
    "dev_garnet",
    "dev_noisy_garnet",
    "dev_chain",
    "dev_maze",
]


def _distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


class Settings(Exploration):
    tasks: Annotated[list[TaskName], Field(min_length=1), AfterValidator(_distinct)]
