"""Published rules for safe policy improvement, as Scholl et al. (2022) compare them.

Each takes the plug-in models and its settings, and returns [setting, log, state, action].
"""

from collections.abc import Callable

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.transitions import reciprocal
from dmfp.studies.advice.plugin_models import PluginModels

DUIPI_PRIOR = 0.1  # Dirichlet weight on every next state
DUIPI_STEPS = 100


def usual(models: PluginModels, settings: Floats) -> Floats:
    """Always take the habit's likeliest action: a baseline that ignores the rewards."""
    return models.where_seen(_greedy(models.habit))[None]


def plugin(models: PluginModels, settings: Floats) -> Floats:
    """The optimum of the plug-in model, among the pairs that were seen."""
    return ramdp(models, np.zeros((1, 1, 1, 1)))


def ramdp(models: PluginModels, penalty: Floats) -> Floats:
    """The optimum once each reward is docked `penalty` / √n, in sds of the logged rewards."""
    rewards = models.rewards - penalty * models.reward_sd * np.sqrt(reciprocal(models.visits))
    return models.iterated(lambda q: _greedy(np.where(models.visits > 0, q, -np.inf)), rewards)


def lower_spibb(models: PluginModels, few: Floats) -> Floats:
    """Down the ranks of Q, pairs seen at most `few` times keep their share; the next takes all."""
    limit = np.where(models.visits > few, 1.0, models.habit)

    def improve(q: Floats) -> Floats:
        order = np.argsort(-q, axis=-1)
        taken = np.minimum(np.take_along_axis(limit, order, -1).cumsum(axis=-1), 1)
        policy = np.empty(q.shape)
        np.put_along_axis(policy, order, np.diff(taken, prepend=0.0), -1)
        return policy

    return models.iterated(improve, np.broadcast_to(models.rewards, limit.shape))


def lower_soft_spibb(models: PluginModels, budget: Floats) -> Floats:
    """Move mass from low Q to the best gain per error e, while Σ e · (mass added) ≤ `budget`."""
    _, states, actions = models.habit.shape
    shape = (len(budget), *models.habit.shape)
    sureness = np.sqrt(models.visits / (2 * np.log(2 * states * actions)))  # 1 / e
    sureness = np.broadcast_to(sureness, shape).reshape(-1, actions)
    rows = np.arange(len(sureness))

    def improve(q: Floats) -> Floats:
        q = q.reshape(-1, actions)
        policy = np.broadcast_to(models.habit, shape).reshape(q.shape).copy()
        left = np.broadcast_to(budget[..., 0], shape[:-1]).flatten()
        for giver in np.argsort(q, axis=-1).T[:-1]:
            merit = (q - q[rows, giver, None]) * sureness
            taker = merit.argmax(axis=-1)
            price = sureness[rows, taker] * (merit[rows, taker] > 0)
            moved = np.minimum(policy[rows, giver], left * price)
            policy[rows, giver] -= moved
            policy[rows, taker] += moved
            left = np.maximum(left - moved * reciprocal(price), 0)
        return policy.reshape(shape)

    return models.iterated(improve, np.broadcast_to(models.rewards, shape))


def duipi(models: PluginModels, caution: Floats) -> Floats:
    """At step t, move 1 / t toward the best Q - `caution` sd, passing on variances as independent.

    With Dirichlet weights α, Var P = α (α₀ - α) / (α₀² (α₀ + 1)) and
    Var Q = Σ (βP)² Var V + Σ (r + βV)² Var P. The authors know every reward; here an outcome
    that was never seen pays the mean of the pair's rows that go on.
    """
    counts, discount, prior = models.counts, models.discount, DUIPI_PRIOR
    _, states, actions = models.habit.shape
    total = models.visits + prior * states

    def like_counts(data: Floats) -> object:
        return type(counts)((data, counts.indices, counts.indptr), counts.shape)

    def over_outcomes(data: Floats) -> Floats:
        return models.summed(like_counts(data), np.ones((1, counts.shape[1])))

    # Each sum over next states has the prior's part, and a correction for those that were seen.
    sizes, paid, seen = np.diff(counts.indptr), models.paid.data, counts.data
    usual_pay = over_outcomes(seen * paid)[0] * reciprocal(models.visits - models.endings)
    rewards = usual_pay + models.endings * (models.ending_reward - usual_pay) / total
    whole, mean_paid = (np.repeat(each.ravel(), sizes) for each in (total, usual_pay))
    unseen, listed = prior * (total - prior), (seen + prior) * (whole - seen - prior)
    replaced = prior * (whole - prior)
    constant = over_outcomes(listed * paid**2 - replaced * mean_paid**2)
    constant += unseen * states * usual_pay**2
    constant += models.endings * (total - models.endings) * models.ending_reward**2
    linear = like_counts(2 * (listed * paid - replaced * mean_paid))
    quadratic, squared = like_counts(listed - replaced), like_counts(seen * (seen + 2 * prior))

    def everywhere(values: Floats) -> Floats:
        return np.asarray(values.sum(axis=-1)[..., None, None])

    policy = np.full((len(caution), *models.habit.shape), 1 / actions)
    q, variance = np.zeros(policy.shape), np.zeros(policy.shape)
    barred = np.where(models.visits > 0, 0, -np.inf)
    for step in range(1, DUIPI_STEPS + 1):
        values = discount * np.einsum("...a,...a", policy, q)
        doubts = discount**2 * np.einsum("...a,...a,...a", policy, policy, variance)
        q = rewards + (models.summed(counts, values) + prior * everywhere(values)) / total
        local = constant + models.summed(linear, values) + models.summed(quadratic, values**2)
        local += unseen * (2 * usual_pay * everywhere(values) + everywhere(values**2))
        passed = models.summed(squared, doubts) + prior**2 * everywhere(doubts)
        variance = np.maximum(local / (total + 1) + passed, 0) / total**2
        best = _greedy(q - caution * np.sqrt(variance) + barred)
        others = 1 - np.einsum("...a,...a", policy, best)[..., None]
        policy += np.minimum(1 / (step * np.maximum(others, 1e-12)), 1) * (best - policy)
    return models.where_seen(policy)


def _greedy(q: Floats) -> Floats:
    return np.asarray(np.eye(q.shape[-1])[q.argmax(axis=-1)])


# Each rival with the settings over which it is tuned.
RIVALS: dict[str, tuple[Callable[[PluginModels, Floats], Floats], tuple[float, ...]]] = {
    "usual": (usual, (0,)),
    "plugin": (plugin, (0,)),
    "ramdp": (ramdp, (0.2, 0.5, 1, 2, 3, 5, 10)),
    "lower_spibb": (lower_spibb, (2, 5, 7, 10, 20, 50)),
    "lower_soft_spibb": (lower_soft_spibb, (0.1, 0.2, 0.5, 1, 2, 5)),
    "duipi": (duipi, (0.01, 0.03, 0.1, 0.5, 2)),
}


def rival_policies(models: PluginModels) -> Floats:
    """[rival and setting, log, state, action], in the order of `RIVALS`."""
    return np.concatenate(
        [rule(models, np.reshape(settings, (-1, 1, 1, 1))) for rule, settings in RIVALS.values()]
    )
