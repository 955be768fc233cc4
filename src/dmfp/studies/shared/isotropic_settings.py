"""What the studies of isotropic beliefs share."""

from typing import Annotated

from pydantic import Field

from dmfp.schema import Axis, Count, Draws, Seeded

Several = Annotated[Count, Field(ge=2)]


class Sweep(Seeded):
    """Flat beliefs of each size. Large ones get fewer draws, down to `fewest_draws`."""

    states: Axis[Annotated[Several, Field(le=10_000)]]
    actions: Several
    draws: Draws
    fewest_draws: Annotated[Draws, Field(ge=4)]

    def draws_at(self, states: int) -> int:
        """`draws` up to 50 states, and beyond that as many as take the same time."""
        return max(self.fewest_draws, min(self.draws, self.draws * 50**2 // states**2))
