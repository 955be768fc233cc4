"""A control variate for the posterior mean: the part of Q that is linear in the transitions' noise.

Let U = reduce(μ + δρ) for fixed means μ, with gradient π. Then ξ = δρ + δ(P·(r + βU)) has mean
zero because P and ρ are independent, and so has L = U - E U + Σ π (ξ - δρ). The surrogates are
G L for V and ξ + β P̄ G L for Q, with G = (I - β P̄ π̄)⁻¹. A poor μ or π̄ costs precision, not bias.
"""

from dataclasses import dataclass

from dmfp.arrays import Floats, as_action_major
from dmfp.models.belief import Belief
from dmfp.sampling.draws import MDPBatch
from dmfp.solvers.reducers import Reducer
from dmfp.solvers.resolvent import policy_resolvent

MAX_STATES = 5000  # G is dense


@dataclass(frozen=True, eq=False)
class ControlVariate:
    """Noise of known mean 0 that follows a drawn MDP's values, to subtract from them."""

    belief: Belief
    reducer: Reducer
    discount: float
    means: Floats  # μ [state, action]
    expected: Floats  # E U [state], exactly
    resolvent: Floats  # G [state, state]

    @classmethod
    def about(
        cls,
        belief: Belief,
        reducer: Reducer,
        discount: float,
        means: Floats,
        expected: Floats,
        policy: Floats,
    ) -> "ControlVariate":
        """The control variate about fixed `means` of Q, with the mean `policy` [state, action]."""
        resolvent = policy_resolvent(belief.mean_mdp, policy, discount)
        return cls(belief, reducer, discount, as_action_major(means), expected, resolvent)

    def surrogates(self, models: MDPBatch) -> tuple[Floats, Floats]:
        """Noise of mean zero that follows Q [draw, state, action] and V [draw, state]."""
        mean_mdp = self.belief.mean_mdp
        reward_noise = as_action_major(self.belief.reward_sd * models.noise)
        shaken = self.means + reward_noise
        best = self.reducer.values(shaken)
        row_noise = models.transitions.expect(self.discount * best)
        row_noise -= mean_mdp.transitions.expect(self.discount * best)
        row_noise += models.centre - mean_mdp.rewards
        source = best - self.expected + (self.reducer.policy(shaken) * row_noise).sum(axis=-1)
        v = source @ self.resolvent.T
        return reward_noise + row_noise + mean_mdp.transitions.expect(self.discount * v), v
