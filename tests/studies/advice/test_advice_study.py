"""The advice study's worlds, rivals and figures of merit."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from claim_checks import run_study
from statistics_checks import assert_within_errors

from dmfp.studies.advice import rivals, summary
from dmfp.studies.advice.compute import scored
from dmfp.studies.advice.field_worlds import wet_chicken
from dmfp.studies.advice.figure import draw
from dmfp.studies.advice.plugin_models import PluginModels
from dmfp.studies.advice.settings import WorldName
from dmfp.studies.advice.suite import SUITE


def setting(value):
    return np.full((1, 1, 1, 1), value)


def models_of(world, logs, **options):
    return PluginModels.of(logs, np.array([world.habit] * len(logs)), world.discount, **options)


def test_wet_chicken_has_its_published_values():
    world = wet_chicken()
    assert world.values(world.habit[None]) == pytest.approx(29.7502, abs=1e-4)
    assert world.optimum == pytest.approx(43.0800, abs=1e-4)


def test_the_config_can_name_every_world():
    assert set(get_args(WorldName)) == set(SUITE)


@pytest.mark.parametrize("name", ["random_mdp", "gambles", "inventory", "customers", "funnel"])
def test_logs_earn_the_true_value_of_the_habit(name, rng):
    world = SUITE[name].world(rng)
    world = replace(world, episode_rows=250)
    (log,) = world.logs(rng, 400)
    step = np.arange(len(log.episode)) - np.searchsorted(log.episode, log.episode)
    returns = np.bincount(log.episode, world.discount**step * log.reward)
    assert_within_errors(returns.mean(), world.values(world.habit[None]), returns.std() / 20)


def test_the_rivals_match_their_authors_code_on_wet_chicken(rng):
    """The means of Scholl et al.'s code on 806 logs of 1,000 rows, given to one decimal."""
    world = wet_chicken()
    models = models_of(world, world.logs(rng, 1000, 150), unseen_worth_zero=True)
    policies = [
        rivals.ramdp(models, setting(2) / models.reward_sd),
        rivals.lower_spibb(models, setting(7)),
        rivals.lower_soft_spibb(models, setting(0.5)),
        rivals.duipi(models, setting(0.5)),
    ]
    values = np.array([world.values(policy[0]) for policy in policies])
    se = np.sqrt(values.var(axis=1) * (1 / 150 + 1 / 806) + 0.1**2 / 12)
    assert_within_errors(values.mean(axis=1), [34.0, 30.6, 32.8, 29.7], se)


def test_the_bootstrapping_rivals_keep_to_their_constraints(rng):
    world = wet_chicken()
    models = models_of(world, world.logs(rng, 2000, 3))
    added = rivals.lower_spibb(models, setting(7))[0] - world.habit
    assert added[models.visits <= 7].max() < 1e-12 < added.max()

    (policy,) = rivals.lower_soft_spibb(models, setting(0.5))
    error = np.sqrt(2 * np.log(2 * 25 * 5) / np.maximum(models.visits, 1e-9))
    spent = (error * np.maximum(policy - world.habit, 0)).sum(axis=-1)
    assert spent.max() == pytest.approx(0.5)
    assert policy.sum(axis=-1) == pytest.approx(1)


def test_the_measures_of_known_scores():
    scores = np.append([-1.0, -0.4, 0.0], np.ones(27))[:, None]
    worst = (-1 - 0.4 / 2) / 1.5
    assert summary.measures(scores)[:, 0] == pytest.approx([25.6 / 30, worst, 2 / 30])


def test_an_expert_is_harmed_by_the_plugin_and_helped_by_the_advice(rng):
    trials = [(world := SUITE["expert"].world(rng), *world.logs(rng, 120)) for _ in range(10)]
    score = scored(trials)["score"]
    assert score.sel(advisor="plugin 0").max() < 0 < score.sel(advisor="dmfp 2").min()


def test_the_study_leaves_out_worlds_without_a_score_and_draws():
    data = run_study("advice", worlds=["grid", "indifferent"], logs=2)
    assert data["part"].values.tolist() == ["development", "all"]
    assert data["score"].sel(world="indifferent").isnull().all()
    ours = data["standing"].sel(part="all", entrant="ours", measure="mean")
    assert ours == pytest.approx(data["score"].sel(world="grid", advisor="dmfp 2").mean().item())
    assert len(draw(data).axes) == 4
