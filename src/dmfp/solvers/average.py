"""The long-run average reward, by multichain policy iteration (Puterman 1994, chapters 8 to 10).

As β → 1, a policy's values are g / (1 - β) + h + O(1 - β). The gain g = P* r and the bias h solve
g = P g, g + h = r + P h and P* h = 0, where P* is the long-run average of the powers of P. That
exists for periodic and multichain models too. An episode that has ended earns 0 for ever.
"""

from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Booleans, Floats
from dmfp.errors import ConvergenceError
from dmfp.solvers.accuracy import Accuracy
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.discounted import discounted_fixed_point
from dmfp.solvers.long_run import LongRun
from dmfp.solvers.reducers import Fixed

# The search starts from the optimum at this discount. That is nearly always the answer already,
# and it spares the search the nearly closed loops of poor policies, whose bias is astronomical.
NEAR_ONE = 1 - 1e-6
# As shares of the size of what is compared: a lead that changes an action, and one that is a tie.
MIN_LEAD, MAX_TIE = 1e-10, 1e-13
MAX_ERROR = 1e-6  # of the gain, as a share of the largest reward that the policy earns
BIAS_STEPS = 30  # in which ties are broken for the highest bias; rounding could make that cycle


@dataclass(frozen=True, eq=False)
class AverageSolution:
    """The gain and bias of a batch of models. Entries at unavailable pairs mean nothing."""

    gain: Floats  # [draw, state]
    v: Floats  # [draw, state]: the bias h
    q_gain: Floats  # [draw, state, action]: P g, the gain after the action
    q: Floats  # [draw, state, action]: r - P g + P h
    policy: Floats  # [draw, state, action]
    error: float  # the residual of the equations, which bounds the error of the gain

    def best(self, live: Booleans, slack: float = MIN_LEAD) -> Booleans:
        """The `live` actions [draw, state, action] of highest `q_gain`, and then highest `q`."""
        size = _size(self.gain)
        leading = _near_best(self.q_gain, live, slack * size)
        return _near_best(self.q, leading, slack * (size + _size(self.v)))


def average_reward(bellman: Bellman, tolerance: float | None = None) -> AverageSolution:
    """Evaluate the fixed policy of `bellman`, or else find one of highest gain, and then bias.

    The discount of `bellman` is ignored.
    """
    bellman = replace(bellman.in_double_precision(), discount=NEAR_ONE)
    if isinstance(bellman.reducer, Fixed):
        solution, _ = _evaluated(bellman, bellman.reducer.policy(bellman.rewards))
    else:
        solution = _optimum(bellman)
    if tolerance is None:
        tolerance = MAX_ERROR * float(np.abs(bellman.rewards * (solution.policy > 0)).max())
    if not solution.error <= tolerance:
        raise ConvergenceError(
            f"the average reward is certain only to within {solution.error:.3g}, where "
            f"{tolerance:.3g} was wanted. Rounding grows with the time it takes to leave a set of "
            "states that is almost closed; use a discount below 1"
        )
    return solution


def _optimum(bellman: Bellman) -> AverageSolution:
    """Each step improves the gain if it can, or else the bias, or else breaks ties in the bias."""
    live = bellman.reducer.space.live
    policy = bellman.reducer.policy(discounted_fixed_point(bellman, 0.0, Accuracy()).q)
    tried = set()
    for step in range(2 * BIAS_STEPS + 20 * len(live)):
        if step > BIAS_STEPS:  # exact policy iteration never returns to a policy
            if (key := hash(policy.tobytes())) in tried:
                break
            tried.add(key)
        solution, chain = _evaluated(bellman, policy)
        size = _size(solution.gain) + _size(policy * bellman.rewards)
        better = _improved(policy, solution.q_gain, live, MIN_LEAD * size)
        if better is None:
            leading = _near_best(solution.q_gain, live, MAX_TIE * size) | (policy > 0)
            size = size + _size(solution.v)
            better = _improved(policy, solution.q, leading, MIN_LEAD * size)
        if better is None and step < BIAS_STEPS:
            tied = _near_best(solution.q, leading, MAX_TIE * size) | (policy > 0)
            if (tied.sum(axis=-1) > 1).any():
                following = chain.deviation(-solution.v)  # the next term of the series in 1 - β
                score = bellman.transitions.expect(following)
                better = _improved(policy, score, tied, MIN_LEAD * (size + _size(following)))
        if better is None:
            unmet = np.where(leading, solution.q - solution.v[..., None], 0).max()
            return replace(solution, error=solution.error + max(float(unmet), 0))
        policy = better
    raise ConvergenceError(
        "policy iteration for the average reward does not settle, since rounding hides whether "
        "some states are ever left; use a discount below 1"
    )


def _evaluated(bellman: Bellman, policy: Floats) -> tuple[AverageSolution, LongRun]:
    chain = LongRun(bellman.transitions, policy)
    earned = (policy * bellman.rewards).sum(axis=-1)
    gain = chain.limit(earned)
    bias = chain.deviation(earned - gain)
    q_gain = bellman.transitions.expect(gain)
    q = bellman.rewards - q_gain + bellman.transitions.expect(bias)
    residuals = [(policy * q).sum(axis=-1) - bias, (policy * q_gain).sum(axis=-1) - gain]
    error = float(np.abs(residuals).max()) + bellman.rounding(np.nan_to_num(bias))
    return AverageSolution(gain, bias, q_gain, q, policy, error), chain


def _improved(policy: Floats, score: Floats, allowed: Booleans, lead: Floats) -> Floats | None:
    """The policy with each action replaced that an `allowed` one leads; None if there is none."""
    masked = np.where(allowed, score, -np.inf)
    behind = (
        masked.max(axis=-1, keepdims=True) > (policy * score).sum(axis=-1, keepdims=True) + lead
    )
    if not behind.any():
        return None
    return np.where(behind, np.arange(score.shape[-1]) == masked.argmax(axis=-1)[..., None], policy)


def _near_best(score: Floats, allowed: Booleans, slack: Floats) -> Booleans:
    top = np.where(allowed, score, -np.inf).max(axis=-1, keepdims=True)
    return allowed & (score >= top - slack)


def _size(values: Floats) -> Floats:
    """The largest magnitude in each draw, as [draw, 1, 1]."""
    return np.abs(values).reshape(len(values), -1).max(axis=-1)[:, None, None]
