"""Everything that is computed from one log: its posterior, a recommendation and policy values."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import xarray as xr

from dmfp.api.arguments import checked_objective, described
from dmfp.api.compare import checked_contest, comparison_dataset, start_rule
from dmfp.api.methods import checked_method
from dmfp.api.posterior import DEFAULT_DRAWS, posterior, posterior_dataset, sampled_posterior
from dmfp.api.results import labelled
from dmfp.arrays import as_count
from dmfp.errors import InputError
from dmfp.logs.belief import PriorChoice, belief_from_log
from dmfp.logs.log import Log
from dmfp.logs.scoring import Scoring, recommended
from dmfp.sampling.blocks import Progress
from dmfp.sampling.comparison import comparison_experiment
from dmfp.sampling.tally import Moments, Tally
from dmfp.sampling.values import value_experiment
from dmfp.solvers.ending import finite_solver
from dmfp.studies.shared.common import named, rng_for, seed_for
from dmfp.studies.shared.tallies import restored, stored

CHECK_DRAWS = 400  # the sample that an approximation is checked against
OWN_POLICIES = ("logged", "recommended")


@dataclass(frozen=True, eq=False)
class Findings:
    posterior: xr.Dataset  # of the optimal values, which no one policy earns
    policy: xr.DataArray  # recommended, chosen on all rows
    policies: xr.Dataset  # values from the start states, and gains over the logged policy
    facts: dict[str, Any]  # for the summary; plain JSON values


class Analysis:
    """Checks its input when it is made. The draws are shared out by `shard`."""

    def __init__(
        self,
        log: Log,
        *,
        discount: float,
        horizon: int | None = None,
        temperature: float = 0.0,
        method: str = "sampling",
        dead_ends: str | None = None,
        prior: PriorChoice = None,
        policies: Mapping[str, Any] | None = None,
        start: Any = None,
        draws: int = DEFAULT_DRAWS,
        seed: int = 0,
    ) -> None:
        supplied = dict(policies or {})
        for name in sorted(supplied.keys() & OWN_POLICIES):
            raise InputError(f"a supplied policy may not be called {name!r}; rename it")
        self.belief = belief = belief_from_log(log, dead_ends=dead_ends, prior=prior)
        self._objective = objective = checked_objective(
            belief, discount, horizon, None, temperature
        )
        self._method, self._sampled = method, checked_method(method, objective, {}) is None
        self._draws, self._seed = as_count("draws", draws, least=2), as_count("seed", seed)
        self._names, self._start_rule = ["logged", *supplied], start_rule(belief, start)

        contenders = {"logged": "logged", **supplied}
        contest = checked_contest(belief, contenders, discount, start, horizon, temperature)
        self._start = contest.start
        self._scoring = Scoring.of(
            log, belief, objective, contest.start, prior, rng_for(seed, "halves")
        )
        value_draws = draws if self._sampled else min(draws, CHECK_DRAWS)
        self._experiments = (
            value_experiment(belief, objective, value_draws, seed),
            comparison_experiment(contest, draws, seed),
            comparison_experiment(self._scoring, draws, seed_for(seed, "scoring")),
        )

    @property
    def total_draws(self) -> int:
        """What `progress` is told in all, over every shard."""
        return sum(experiment.draws for experiment in self._experiments)

    def shard(self, index: int, count: int, progress: Progress | None = None) -> list[xr.Dataset]:
        return [stored(each.tally(index, count, progress=progress)) for each in self._experiments]

    def combine(self, shards: Sequence[Sequence[xr.Dataset]]) -> Findings:
        """`shards` come in the order of their indices. Their number changes no byte."""
        values, compared, scored = (
            Tally.merged(map(restored, parts)).summary(experiment.statistics)
            for experiment, *parts in zip(self._experiments, *shards, strict=True)
        )
        belief, objective = self.belief, self._objective
        settings = described(objective, method=self._method, draws=self._draws, seed=self._seed)
        if self._sampled:
            result = posterior_dataset(belief, sampled_posterior(values), settings)
        else:
            result = posterior(belief, **settings)
        policy = recommended(belief, objective, self._start.mean)
        chosen = labelled(belief.space, {"policy": policy}, settings)
        approximation = None if self._sampled else self._approximation_error(result, values["q"])
        return Findings(
            result,
            chosen["policy"],
            self._policies(compared, scored).assign_attrs(chosen.attrs),
            self._facts() | {"approximation": approximation},
        )

    def _policies(
        self, compared: Mapping[str, Moments], scored: Mapping[str, Moments]
    ) -> xr.Dataset:
        whole, halved = (
            comparison_dataset(names, sampled).sel(rival="logged", drop=True)
            for names, sampled in ((self._names, compared), (list(OWN_POLICIES), scored))
        )
        rows = [whole.isel(policy=[0]), halved.isel(policy=[1]), whole.isel(policy=slice(1, None))]
        table = xr.concat(rows, "policy", data_vars="all").rename(prob_beats="prob_beats_logged")
        return named(
            table,
            {
                "prob_beats_logged": "probability that the policy beats the logged one",
                "gain_mean": "posterior mean of the gain over the logged policy",
            },
        )

    def _facts(self) -> dict[str, Any]:
        belief, start = self.belief, self._start.mean
        likeliest = np.argsort(-start, kind="stable")[: min(5, np.count_nonzero(start))]
        optimised = finite_solver(belief.mean_mdp, self._objective).mdp.space.live
        return {
            **asdict(belief.evidence.coverage),
            "start_rule": self._start_rule,
            "start_states": int(np.count_nonzero(start)),
            "start_examples": belief.space.states[likeliest].tolist(),
            "split": self._scoring.split,
            "fallback_share": self._scoring.fallback_share,
            "actions_barred": int((belief.space.live & ~optimised).sum()),
        }

    def _approximation_error(self, approximate: xr.Dataset, q: Moments) -> dict[str, Any]:
        """Over the Q-values that are uncertain: the RMS error of the mean, and the median ratio."""
        sd = np.sqrt(q.variance)
        unsure = self.belief.space.live & (sd > 1e-9 * np.abs(q.mean).max())
        errors = (approximate["q_mean"].values - q.mean)[unsure] / sd[unsure]
        ratios = approximate["q_sd"].values[unsure] / sd[unsure]
        return {
            "method": self._method,
            "draws": q.draws,
            "mean_error_in_sd": float(np.sqrt(np.mean(errors**2))) if unsure.any() else 0.0,
            "sd_ratio": float(np.median(ratios)) if unsure.any() else 1.0,
        }
