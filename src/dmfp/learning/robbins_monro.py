"""Robbins and Monro's search for the root of a function that can only be sampled."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from dmfp.arrays import Floats


@dataclass(frozen=True)
class StepSizes:
    """Step sizes αₙ = first / (1 + n / delay) ** power, for n = 0, 1, …"""

    first: float
    power: float = 1.0
    delay: float = 1.0

    def __call__(self, step: int) -> float:
        return float(self.first / (1 + step / self.delay) ** self.power)

    @property
    def reaches_anywhere(self) -> bool:
        """Whether Σ αₙ = ∞, so that the iterates can reach the root from any start."""
        return self.power <= 1

    @property
    def tames_noise(self) -> bool:
        """Whether Σ αₙ² < ∞, so that the noise of the samples dies away."""
        return self.power > 0.5


def robbins_monro(
    sample: Callable[[Floats], Floats], start: Floats, schedule: StepSizes, stops: Iterable[int]
) -> Iterator[Floats]:
    """Iterate xₙ₊₁ = xₙ - αₙ sample(xₙ), and yield x after each count of steps in `stops`.

    Parameters
    ----------
    sample
        A noisy function, whose mean must increase through its root.
    start
        The first x. Its entries may be separate runs.
    schedule
        The step sizes αₙ.
    stops
        Increasing counts of steps.

    Yields
    ------
    ndarray
        x at each stop.

    Examples
    --------
    >>> import numpy as np
    >>> list(robbins_monro(lambda x: x - 3, np.zeros(1), StepSizes(0.5, power=0), stops=[1, 2]))
    [array([1.5]), array([2.25])]
    """
    x, done = start, 0
    for stop in stops:
        for step in range(done, stop):
            x = x - schedule(step) * sample(x)
        done = stop
        yield x
