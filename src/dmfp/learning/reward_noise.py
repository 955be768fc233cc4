"""Learning how noisy the rewards are, which the shared belief update takes as known."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.learning.batch import RunBeliefs

# A pair that has paid r may pay r only now and then, so its noise starts at this share of r².
PAYOFF_SHARE = 0.5
# With this many degrees of freedom, a pair has half a vote on the pooled noise.
HALF_VOTE = 2
MIN_VARIANCE = 1e-30  # of a mean reward; keeps a known one's evidence finite


class RewardNoise:
    """Estimates each pair's noise from how its average reward differs between episodes.

    It needs only the successive beliefs of the runs, whose pairs have this `shape`.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._evidence, self._total, self._scatter, self._freedom = np.zeros((4, *shape))

    def variance(self, beliefs: RunBeliefs, guess: Floats | float) -> Floats:
        """Take in the next beliefs, and give the noise [action, run, state].

        The unit is the variance that the prior assumes. One observation's worth of the estimate
        comes from `guess`, the run's other pairs, and the size of the pair's own payoff.
        """
        precision = 1 / np.clip(beliefs.reward_sd**2, MIN_VARIANCE, 1)
        evidence, total = (precision - 1) * beliefs.live, beliefs.reward_mean * precision
        # Welford's update, in which each episode is one observation of its own weight.
        again = np.flatnonzero((evidence > self._evidence) & (self._evidence > 0))
        before, after = self._evidence.take(again), evidence.take(again)
        earlier = self._total.take(again)
        surprise = (total.take(again) - earlier) / (after - before) - earlier / before
        self._scatter.flat[again] += surprise**2 * before * (after - before) / after
        self._freedom.flat[again] += 1
        self._evidence, self._total = evidence, total

        votes = (self._freedom / (self._freedom + HALF_VOTE)).sum(axis=(0, 2))[:, None]
        voted = (self._scatter / (self._freedom + HALF_VOTE)).sum(axis=(0, 2))[:, None]
        payoff = total / np.where(evidence > 0, evidence, np.inf)
        first = guess + (guess + voted) / (1 + votes) + PAYOFF_SHARE * payoff**2
        return np.asarray((first + self._scatter) / (1 + self._freedom))
