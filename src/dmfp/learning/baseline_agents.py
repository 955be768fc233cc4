"""The textbook agents: dithering, posterior sampling, R-max, UCBVI and a bonus on the rewards."""

from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.learning.batch import RunBeliefs, RunModels
from dmfp.learning.planning import BatchAgent, Setting, greedy, greedy_policy
from dmfp.models.transitions import reciprocal


@dataclass(eq=False)
class EpsilonGreedy(BatchAgent):
    """The best action of the plug-in model, or at each step with chance `epsilon` any action."""

    epsilon: Setting = 0.0

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        return self.solve(beliefs, beliefs.mean_models)

    def policies(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        best, anything = super().policies(beliefs, rng), greedy_policy(beliefs.barred)
        return np.asarray((1 - self.epsilon) * best + self.epsilon * anything)


@dataclass(eq=False)
class PosteriorSampling(BatchAgent):
    """PSRL (Osband et al. 2013): the optimal policy of one MDP drawn from the belief."""

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        return self.solve(beliefs, beliefs.draw(rng))


@dataclass(eq=False)
class RewardBonus(BatchAgent):
    """Plans on the plug-in model, with `bonus` times each pair's own sd added to its reward.

    This is the DMFP agent without its expected maximum, so it shows what the theory adds.
    """

    bonus: Setting

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        rewards = beliefs.reward_mean + self.bonus * self.step_sd(beliefs)
        return self.solve(beliefs, replace(beliefs.mean_models, rewards=rewards))


@dataclass(eq=False)
class RMax(BatchAgent):
    """R-max (Brafman and Tennenholtz 2002), on the observed frequencies of the transitions.

    Until a pair has a count of `visits`, it is taken to pay `reward_max` for ever.
    """

    visits: Setting
    reward_max: Setting

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        known = beliefs.visits >= self.visits * self.transition_weight * (1 - 1e-9)
        best = beliefs.live * self.reward_max / (1 - self.discount)
        models = _frequencies(replace(beliefs, counts=beliefs.counts * known))
        return self.solve(beliefs, replace(models, rewards=np.where(known, models.rewards, best)))


@dataclass(eq=False)
class UCBVI(BatchAgent):
    """UCBVI (Azar et al. 2017) with Bernstein's bonus, discounted, on the observed frequencies.

    A pair with count n gains `bonus` · √(Var ρ + β² Var V(s′) / n) + `correction` / n, where V is
    the latest plan's. No Q exceeds `reward_max` / (1 - β), which is also that of an untried pair.
    """

    bonus: Setting
    correction: Setting
    reward_max: Setting

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        models, best = _frequencies(beliefs), self.reward_max / (1 - self.discount)
        share = self.transition_weight * reciprocal(beliefs.visits)
        variance = beliefs.reward_sd**2 + self.discount**2 * models.variance(self.values) * share
        rewards = models.rewards + self.bonus * np.sqrt(variance) + self.correction * share
        rewards = np.where(beliefs.visits > 0, rewards, best * beliefs.live)

        def capped(q: Floats) -> tuple[Floats, Floats]:
            values, policy = greedy(q)
            return np.minimum(values, best), policy * (values < best)

        return np.minimum(self.solve(beliefs, replace(models, rewards=rewards), capped), best)


def _frequencies(beliefs: RunBeliefs) -> RunModels:
    """The plug-in models with no prior on the transitions. A pair with no counts ends."""
    return replace(beliefs, prior=np.zeros(beliefs.prior.shape)).mean_models
