"""How errors in the pairs' returns add up to errors in a policy's values."""

from collections.abc import Callable

import numpy as np

from dmfp.arrays import Floats, as_action_major, by_policy
from dmfp.logs.uncertainty.plugin import PluginPolicy, Stage
from dmfp.solvers.bellman import Bellman, iterate
from dmfp.solvers.reducers import Fixed
from dmfp.solvers.resolvent import Resolvent

TOLERANCE = 1e-4  # as a share of the largest error in one step

# The errors of a stage: of each pair [draw, state, action], and of each state's own choice.
StepErrors = Callable[[Stage], tuple[Floats, Floats | float]]


class LinearResponse:
    """The errors pass through the plug-in model, so their mean stays 0 however long the stay."""

    def __init__(self, policy: PluginPolicy) -> None:
        self.policy, self._mdp = policy, policy.belief.mean_mdp
        self._discount, self._resolvent = policy.objective.discount, None
        if policy.objective.horizon is None:
            self._resolvent = Resolvent(self._mdp, policy.stages[0].policy, self._discount)

    def __call__(self, errors: StepErrors, draws: int) -> tuple[Floats, Floats]:
        """The errors of Q [draw, state, action] and V [draw, state]."""
        q = np.zeros((draws, *self._mdp.space.shape))
        v = q[..., 0]
        for stage in reversed(self.policy.stages):
            (of_pairs, of_choice), rule = errors(stage), as_action_major(stage.policy)
            if self._resolvent is not None:
                v = self._resolvent.apply(by_policy(of_pairs, rule) + of_choice)
            elif stage.steps and stage.steps > 1:
                paid = as_action_major(of_pairs + np.asarray(of_choice)[..., None])
                reducer = Fixed(self._mdp.space, stage.policy)
                bellman = Bellman(self._mdp.transitions, paid, self._discount, reducer)
                steps = range(stage.steps - 1, stage.steps)
                v = next(iterate(bellman, steps, v, TOLERANCE * np.abs(paid).max())).v
            q = self._mdp.transitions.expect(self._discount * v)
            q += of_pairs
            v = by_policy(q, rule) + of_choice
        return q, v
