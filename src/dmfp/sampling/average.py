"""The long-run average reward of MDPs drawn from a belief."""

from dataclasses import replace

import numpy as np

from dmfp.arrays import Floats
from dmfp.errors import ConvergenceError
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic, quantile_draws
from dmfp.sampling.values import frequencies
from dmfp.solvers.average import AverageSolution, average_reward
from dmfp.solvers.bellman import Bellman
from dmfp.solvers.objective import Objective


def average_experiment(
    belief: Belief,
    objective: Objective,
    plugin: AverageSolution,
    draws: int,
    seed: int,
    keep_draws: bool = False,
) -> Experiment:
    """Observes "gain", the relative values "q" and "v", and "best": 1 for the best action.

    The policy is the objective's, or else each drawn MDP's own optimum. Tied actions share "best".
    Sums are taken about `plugin`, the solution of the mean MDP.
    """
    space, sampler = belief.space, Sampler(belief)
    reducer, reward_sd = objective.reducer(space), belief.reward_sd

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        models, acting = sampler.draw(rng, count), reducer
        if objective.policy_counts is not None:
            policy = frequencies(rng, objective.policy_counts, count)
            acting = replace(objective, policy=policy).reducer(space)
        try:
            drawn = average_reward(
                Bellman(models.transitions, models.rewards(reward_sd), 1, acting)
            )
        except ConvergenceError as error:
            raise ConvergenceError(f"in one drawn MDP, {error}") from None
        best = drawn.best(space.available)
        shares = best / np.maximum(best.sum(axis=-1, keepdims=True), 1)
        return {"gain": drawn.gain, "q": drawn.q, "v": drawn.v, "best": shares}

    kept = draws if keep_draws else quantile_draws(plugin.q.size + 2 * plugin.v.size)
    statistics = {
        name: Statistic(getattr(plugin, name)[0], kept=kept, exact=keep_draws)
        for name in ("gain", "q", "v")
    }
    statistics["best"] = Statistic(order=1)
    return Experiment(observe, statistics, draws, sampler.block_size, seed)
