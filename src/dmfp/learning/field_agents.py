"""The proposal of the paper's section 6.2: each state is a bandit on the posterior of its Q-values.

An action scores E Q + bonus · sd. The mean is an expected maximum, so it already values what is
unknown further on, as if that would be revealed for free. But nothing can be learned in a state
that cannot be reached, so these agents can leave the states never seen out of that maximum.
"""

from dataclasses import dataclass, replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.learning.batch import RunBeliefs
from dmfp.learning.planning import BatchAgent, Setting, clark_maximum
from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective
from dmfp.theory.closure import Settled, settle

CLOSURE_TOLERANCE = 1e-2  # standard deviations; about the closure's own error
NO_SPREAD = 1e-6  # a Dirichlet row has no variance only in the limit


@dataclass(eq=False)
class MeanFieldBonus(BatchAgent):
    """Scores an action by its DMFP mean plus `bonus` times its sd, that of its mean reward.

    With `spread=1` and `everywhere=True` this is the paper's own agent.

    Parameters
    ----------
    discount
        The discount that it plans with. `BatchAgent` has further keyword settings.
    spread
        The share of the sd that the expected maximum sees.
    bonus
        Standard deviations added to the score, which earlier states do not plan for.
    everywhere
        Whether the expected maximum also sees the uncertainty of states never visited.
    optimism
        Standard deviations added to each reward, which earlier states do plan for.
    row_noise
        Whether the sd includes the pair's transition row, which the paper's limit leaves out.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(1.0, [[0.5, 0.0]], reward_sd=[[0.1, 1.0]])
    >>> MeanFieldBonus(0.9, spread=1.0, bonus=1.0).policy(belief, np.random.default_rng(0))
    array([[0., 1.]])
    """

    spread: Setting
    bonus: Setting
    everywhere: bool = False
    optimism: Setting = 0.0
    row_noise: bool = False

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        sd = self.step_sd(beliefs) if self.row_noise else beliefs.reward_sd
        spread = self.spread * (beliefs.seen_states | self.everywhere) * sd
        models = replace(beliefs.mean_models, rewards=beliefs.reward_mean + self.optimism * sd)
        mean = self.solve(beliefs, models, lambda q: clark_maximum(q, spread))
        return np.asarray(mean + self.bonus * sd)


@dataclass(eq=False)
class ClosureBonus(MeanFieldBonus):
    """The mean is the closure's, and the sd is that of the pair's own reward and transition row.

    The rest of Var Q is mostly shared by a state's actions, and would drown their differences.
    Where the closure has no solution, as on some thin beliefs, the episode is planned by DMFP.
    The closure takes one run at a time, so this agent is far slower than the others.
    """

    def begin(self, beliefs: RunBeliefs) -> None:
        super().begin(beliefs)
        self._settled: dict[int, Settled] = {}
        self.unsettled: dict[int, int] = {}  # by run: the episodes left to DMFP

    def scores(self, beliefs: RunBeliefs, rng: np.random.Generator) -> Floats:
        spread = np.where(beliefs.seen_states | self.everywhere, self.spread, NO_SPREAD)
        hopeful = replace(
            beliefs, reward_mean=beliefs.reward_mean + self.optimism * self.step_sd(beliefs)
        )
        mean, last, self._settled = np.zeros(beliefs.live.shape), self._settled, {}
        for run, own_spread in enumerate(spread):
            belief, start = narrowed(hopeful.belief(run), own_spread), last.get(run)
            try:
                settled = settle(belief, Objective(self.discount), start, CLOSURE_TOLERANCE)
            except ConvergenceError:
                self.unsettled[run] = self.unsettled.get(run, 0) + 1
            else:
                self._settled[run], mean[:, run] = settled, settled.q_mean.T
        solved = np.isin(np.arange(len(spread)), list(self._settled))[:, None]
        fallback = 0.0 if solved.all() else super().scores(beliefs, rng)
        for run, settled in self._settled.items():
            self.values[run] = settled.v_mean
        return np.where(solved, mean + self.bonus * self.step_sd(beliefs), fallback)


def narrowed(belief: Belief, spread: Floats) -> Belief:
    """The belief with the same mean model, and in each state 1 / spread² times the evidence."""
    evidence = np.broadcast_to(spread[:, None] ** -2.0, belief.space.shape)
    counts = replace(belief.counts, weight=belief.counts.weight * belief.counts.of_pair(evidence))
    prior, reward_sd = belief.prior * evidence, belief.reward_sd * spread[:, None]
    return replace(belief, counts=counts, prior=prior, reward_sd=reward_sd)
