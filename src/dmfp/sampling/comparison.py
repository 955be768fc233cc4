"""The values of several policies from the start states, on the same drawn MDPs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import Belief
from dmfp.sampling.blocks import Experiment
from dmfp.sampling.draws import Sampler
from dmfp.sampling.tally import Statistic, quantile_draws
from dmfp.sampling.values import Valuation, frequencies, valuation_of
from dmfp.solvers.objective import Objective


@dataclass(frozen=True, eq=False)
class Start:
    weights: Floats  # [state]
    estimated: bool = False  # then the weights are counts, and each draw has its own distribution

    @property
    def mean(self) -> Floats:
        return np.asarray(self.weights / self.weights.sum())


@dataclass(frozen=True, eq=False)
class Contender:
    valuation: Valuation
    # [state]: how much of its policy is the log's action frequencies, which are drawn too
    logged_share: Floats | None = None

    @classmethod
    def of(cls, belief: Belief, objective: Objective) -> "Contender":
        counts = objective.policy_counts
        return cls(
            valuation_of(belief, objective), None if counts is None else np.ones(len(counts))
        )


class Contest:
    """Contenders under one belief. They share the models, the noise, the log's policy and start."""

    def __init__(self, belief: Belief, contenders: Sequence[Contender], start: Start) -> None:
        self.sampler, self.contenders, self.start = Sampler(belief), contenders, start
        values = np.array([each.valuation.plugin.solution.v[0] for each in contenders])
        self.plugin = values @ start.mean
        self.block_size = self.sampler.block_size
        self._noises = [each.valuation.added_at_start(start.mean) for each in contenders]
        objectives = [each.valuation.objective for each in contenders]
        estimated = [each for each in objectives if each.policy_counts is not None]
        self._logged = (estimated[0].policy, estimated[0].policy_counts) if estimated else None

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]:
        """Start values [draw, contender], and a bound on their error."""
        models = self.sampler.draw(rng, count)
        start = self.start.mean
        if self.start.estimated:
            start = frequencies(rng, self.start.weights, count)
        if self._logged is not None:
            drawn = frequencies(rng, self._logged[1], count)
        values, error = np.empty((count, len(self.contenders))), 0.0
        for index, contender in enumerate(self.contenders):
            valuation, share, policy = contender.valuation, contender.logged_share, None
            if share is not None and self._logged is not None:
                known = valuation.objective.policy - share[:, None] * self._logged[0]
                policy = np.maximum(known, 0) + share[:, None] * drawn
            solution = valuation.solved(valuation.bellman_under(models, policy))
            value = np.vecdot(solution.v, start)
            value += self._noises[index](models)
            values[:, index] = valuation.possible(value)
            error = max(error, solution.error)
        return values, error


class StartValues(Protocol):
    """What an experiment needs of a contest."""

    @property
    def plugin(self) -> Floats: ...

    @property
    def block_size(self) -> int: ...

    def draw(self, rng: np.random.Generator, count: int) -> tuple[Floats, float]: ...


def comparison_experiment(contest: StartValues, draws: int, seed: int) -> Experiment:
    """Observes "value" [contender], and "gain" and "beats" [contender, rival].

    A gain within rounding beats nothing.
    """

    def observe(rng: np.random.Generator, count: int) -> dict[str, Floats]:
        value, error = contest.draw(rng, count)
        gain = _gains(value)
        slack = 2 * error + 1e-12 * np.abs(value).max()
        return {"value": value, "gain": gain, "beats": (gain > slack).astype(float)}

    plugin = contest.plugin
    kept = quantile_draws(plugin.size**2)
    statistics = {
        "value": Statistic(plugin, kept=kept, exact=True),
        "gain": Statistic(_gains(plugin), order=2, kept=kept, exact=True),
        "beats": Statistic(order=1),
    }
    return Experiment(observe, statistics, draws, contest.block_size, seed)


def _gains(value: Floats) -> Floats:
    return value[..., :, None] - value[..., None, :]
