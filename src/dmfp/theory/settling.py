"""The damping of Newton steps toward self-consistent moments, and when to stop or give up."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.solvers.reducers import Fixed
from dmfp.solvers.solver import Solver

PATIENCE = 20  # steps
MIN_DAMPING = 0.1


class Settling:
    """The progress of one `method` from the `plugin` solution, to a `tolerance` in sds."""

    def __init__(self, method: str, plugin: Solver, tolerance: float, max_steps: int) -> None:
        self._method, self._tolerance, self._max_steps = method, tolerance, max_steps
        # Undiscounted, a share of the last policy keeps the next one from never ending.
        controlled = plugin.discount == 1 and not isinstance(plugin.reducer, Fixed)
        self.damping = self._full_step = 0.8 if controlled and plugin.graph.looping.any() else 1.0
        self._changes: list[float] = []
        self._widest: list[float] = []

    @property
    def steps(self) -> int:
        """How many steps have not been the last."""
        return len(self._changes)

    def moves(
        self, values: Floats, shift: Floats, sd: Floats, last_sd: Floats, lifetime: float
    ) -> Floats:
        """How far an undamped step moves each state's mean or sd, in standard deviations.

        Rounding, which grows with the longest discounted `lifetime`, does not count.
        """
        rounding = np.abs(values).max() * min(1e-11 * lifetime, 1e-6) + 1e-90
        moved = np.maximum(np.abs(shift), np.abs(sd - last_sd) / self.damping) - rounding
        return np.asarray(np.maximum(moved, 0) / (sd + 0.1 * sd.max() + rounding))

    def is_done(self, change: float, sd: Floats) -> bool:
        """Whether a step's `change` is small enough. If not, adjust the damping, or raise."""
        if change <= self._tolerance:
            return True
        changes, widest = self._changes, self._widest
        changes.append(float(change))
        widest.append(float(sd.max()))
        if len(changes) >= self._max_steps or self._running_away():
            raise ConvergenceError(
                f"{self._method} did not settle: step {len(changes)} moved it by {change:.2g} "
                f"standard deviations, where {self._tolerance:g} was wanted, and the largest sd "
                f"went from {widest[0]:.3g} to {widest[-1]:.3g}. Loops that few counts leave can "
                'do this; use method="sampling"'
            )
        faster = len(changes) < 3 or change < changes[-2]
        damping = self.damping * (1.1 if faster else 0.6)
        self.damping = min(max(damping, MIN_DAMPING), self._full_step)
        return False

    def _running_away(self) -> bool:
        """Whether the largest sd has exploded, or keeps doubling while the steps get no shorter."""
        changes, widest = self._changes, self._widest
        if len(widest) > PATIENCE + 5:
            earlier = -1 - PATIENCE
            if widest[-1] > 2 * widest[earlier] and changes[-1] > changes[earlier] / 2:
                return True
        return not widest[-1] <= 1e4 * max(widest[:3])
