"""What following each advisor's policy truly gains, on logs from known MDPs."""

import warnings
from collections.abc import Sequence

import numpy as np
import xarray as xr

from dmfp.api.recommend import recommend
from dmfp.arrays import Floats
from dmfp.errors import DataWarning
from dmfp.logs.advice import DEFAULT_CAUTION
from dmfp.logs.belief import LogBelief, belief_from_log
from dmfp.studies.advice.plugin_models import PluginModels
from dmfp.studies.advice.rivals import RIVALS, rival_policies
from dmfp.studies.advice.settings import Settings
from dmfp.studies.advice.suite import SUITE, Trial
from dmfp.studies.advice.summary import OURS, standings
from dmfp.studies.advice.world import World
from dmfp.studies.shared.common import along, named, rng_for
from dmfp.studies.shared.tasks import Task, assemble, crossed

SIZES = ("small", "medium", "large")
BATCH_LOGS = 50
NO_GAP = 1e-9  # of the optimum; a habit this near to it leaves nothing to score

LONG_NAMES = {
    "world": "known MDP, with its logging policy",
    "size": "size of the logs",
    "advisor": "rule and its setting",
    "rule": "rule that gives the advice",
    "setting": "the rule's setting",
    "blind": "1 if the world was first run after the advice was frozen",
    "rows": "rows in the log",
    "score": "true gain of the advice, as a share of the optimum's gain",
    "changed": "1 if recommend advises any change",
    "withheld": "1 if a failed check held the advice back",
    "expected_score": "the gain that recommend expects, as a share of the optimum's gain",
    "part": "worlds that are averaged over",
    "entrant": "whose figure it is",
    "measure": "mean score, mean of the worst 5% of logs, or share of logs made worse",
    "standing": "figure over the worlds and sizes",
    "standing_se": "its standard error, from resampling the logs",
    "best_rival": "the rival and setting with the best mean score",
}


def tasks(settings: Settings) -> list[Task]:
    return crossed(_world, settings, world=settings.worlds)


def combine(settings: Settings, results: Sequence[xr.Dataset]) -> xr.Dataset:
    data = assemble(results, "world")
    return named(data.merge(standings(data, rng_for(settings.seed, "resampling"))), LONG_NAMES)


def _world(settings: Settings, name: str) -> xr.Dataset:
    batches = []
    for first in range(0, settings.logs, BATCH_LOGS):
        rng = rng_for(settings.seed, "advice", name, first)
        cells = SUITE[name].trials(rng, min(BATCH_LOGS, settings.logs - first))
        batches.append(along("size", SIZES, [scored(c, settings.other_cautions) for c in cells]))
    return xr.concat(batches, "log").assign(blind=int(SUITE[name].blind))


def scored(trials: Sequence[Trial], other_cautions: Sequence[float] = ()) -> xr.Dataset:
    """Every advisor's score on each log. The first advisor is `recommend` with its defaults."""
    worlds, logs = zip(*trials, strict=True)
    habits = np.array([world.habit for world in worlds])
    rivals = rival_policies(PluginModels.of(logs, habits, worlds[0].discount)).swapaxes(0, 1)
    cautions = list(dict.fromkeys([DEFAULT_CAUTION, *other_cautions]))
    scores, facts = [], []
    for world, log, theirs in zip(worlds, logs, rivals, strict=True):
        belief = belief_from_log(log)
        with warnings.catch_warnings(action="ignore", category=DataWarning):
            advice = [recommend(belief, discount=world.discount, caution=c) for c in cautions]
        ours = [_followed(each, belief, world) for each in advice]
        logged, *values = world.values(np.array([world.habit, *ours, *theirs]))
        gap = world.optimum - logged
        gap = gap if gap > NO_GAP * abs(world.optimum) else np.nan
        scores.append((values - logged) / gap)
        change, gain = advice[0]["change"].values, advice[0]["gain"].values
        facts.append((len(log.state), change.any(), bool(advice[0].withheld), gain.sum() / gap))

    advisors = [(OURS, caution) for caution in cautions]
    advisors += [(rule, setting) for rule, (_, settings) in RIVALS.items() for setting in settings]
    rules, settings = zip(*advisors, strict=True)
    coords = {
        "advisor": [f"{rule} {setting:g}" for rule, setting in advisors],
        "rule": ("advisor", list(rules)),
        "setting": ("advisor", np.array(settings, float)),
    }
    names = ("rows", "changed", "withheld", "expected_score")
    columns = {name: ("log", column) for name, column in zip(names, np.array(facts).T, strict=True)}
    return xr.Dataset({"score": (("log", "advisor"), np.array(scores)), **columns}, coords)


def _followed(advice: xr.Dataset, belief: LogBelief, world: World) -> Floats:
    """The advised changes, with the true habit for the rest."""
    change = np.zeros(world.habit.shape)
    change[belief.space.states] = advice["change"].values
    return change + (1 - change.sum(axis=-1, keepdims=True)) * world.habit
