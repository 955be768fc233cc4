"""When a fixed-point iteration has done enough, and when it can do no more."""

from dataclasses import dataclass

import numpy as np

from dmfp.errors import ConvergenceError
from dmfp.solvers.bellman import EPSILON

RELATIVE_TARGET = 1e-11
RELATIVE_WORST = 1e-6
PATIENCE = 6


@dataclass
class Accuracy:
    """The stopping rule of one fixed-point iteration.

    `scale` is the largest |V|, and `reach` the effective horizon.

    A `strict` tolerance is met or the run fails. Otherwise the tolerance only allows an early stop,
    and the run aims at 1e-11 of the scale, or as near as rounding allows but never above 1e-6.
    """

    tolerance: float = 0.0
    strict: bool = False
    _least: float = np.inf
    _idle: int = 0
    _steps: int = 0

    def target(self, scale: float, reach: float, slack: float = 1.0) -> float:
        """The error to aim at, for values of that `scale` and an effective horizon of `reach`."""
        if self.strict:
            return self.tolerance
        relative = slack * max(RELATIVE_TARGET, 32 * EPSILON * reach)
        return max(self.tolerance, scale * min(relative, RELATIVE_WORST))

    def exhausted(
        self, error: float, scale: float, reach: float, states: int, repeated: bool = False
    ) -> bool:
        """Record a Newton step, which may have `repeated` the policy of the last.

        True, or an error, once more steps cannot help.
        """
        self._steps += 1
        self._idle = 0 if error < 0.9 * self._least else self._idle + 1
        self._least = min(error, self._least)
        # Policy iteration may advance one state a step with no fall in the error.
        rounding_only = repeated or error <= 3200 * EPSILON * scale * reach
        if not ((rounding_only and self._idle >= PATIENCE) or self._steps > 200 + 20 * states):
            return False
        wanted = self.target(scale, reach, slack=100)
        if error <= wanted:
            return True
        other_remedy = ", or a larger tolerance" if self.strict else ""
        raise ConvergenceError(
            f"the values are certain only to within {error:.3g}, where {wanted:.3g} was wanted; "
            f"rounding grows with the effective horizon, here {reach:.3g} steps. "
            f"Use a smaller discount{other_remedy}"
        )
