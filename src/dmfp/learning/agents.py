"""The agents that add no bonus: plug-in with or without dithering, and posterior sampling."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.learning.planning import Planner, best_actions
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.sampling.draws import Sampler
from dmfp.solvers.reducers import Greedy


class EpsilonGreedy:
    """The best action of the plug-in model, or at each step with chance `epsilon` any action."""

    def __init__(self, discount: float, epsilon: float = 0.0) -> None:
        self._planner, self._epsilon = Planner(discount), epsilon

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        space = belief.space
        best = best_actions(space, self._planner.q(belief.mean_mdp, Greedy(space)))
        anything = best_actions(space, np.zeros(space.shape))
        return (1 - self._epsilon) * best + self._epsilon * anything


class PosteriorSampling:
    """The optimal policy of one MDP drawn from the belief."""

    def __init__(self, discount: float) -> None:
        self._planner = Planner(discount)

    def policy(self, belief: Belief, rng: np.random.Generator) -> Floats:
        space, drawn = belief.space, Sampler(belief).draw(rng, 1)
        mdp = MDP(space, drawn.transitions, drawn.rewards(belief.reward_sd)[0])
        return best_actions(space, self._planner.q(mdp, Greedy(space)))
