"""How a theory declines to answer where it can tell that it would be far off."""

from typing import NamedTuple

from dmfp.errors import ConvergenceError


class Limit(NamedTuple):
    """A bound on one sign of error, set where answers beyond it were seldom near sampling's."""

    largest: float
    sign: str  # what was found, with a place {} for its size
    cause: str


def require_within(method: str, sizes: dict[Limit, float]) -> None:
    """Raise at the first limit that its measured size passes."""
    for limit, size in sizes.items():
        if not size <= limit.largest:
            raise ConvergenceError(
                f"{method} would be far off here: {limit.sign.format(f'{size:.2g}')}, where at "
                f'most {limit.largest:g} is trusted. {limit.cause}; use method="sampling"'
            )
