"""Run a study on a world in which its claims are false, and check that their verdicts say so."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import yaml

from dmfp.io.netcdf import provenance
from dmfp.sampling.draws import Sampler

DEFAULTS = yaml.safe_load((Path(__file__).parents[1] / "config/config.yaml").read_text("utf-8"))


def run_study(name, **changes):
    """The study's data, as the workflow would write it, with these changes to its defaults."""
    module = import_module(f"dmfp.studies.{name}.compute")
    settings = module.Settings(**{"seed": 0, **DEFAULTS["studies"][name], **changes})
    data = module.combine(settings, [task() for task in module.tasks(settings)])
    return data.assign_attrs(provenance(settings.model_dump(mode="json"), settings.seed))


def verdict_on(claims, words):
    """The verdict of the one claim whose statement has these words."""
    (claim,) = (claim for claim in claims if words in claim.statement)
    return claim.verdict


def assert_each_claim_can_fail(claims, controls):
    """`controls` maps words of each statement to the data of a world in which it is false.

    A claim without a control is an error, so a new claim must bring one.
    """
    for words, data in controls.items():
        (claim,) = (claim for claim in claims(data) if words in claim.statement)
        assert claim.verdict == "fails", claim
    for claim in claims(next(iter(controls.values()))):
        assert any(words in claim.statement for words in controls), f"no control for {claim}"


def distort_rewards(monkeypatch, distort):
    """Sample a world that the theory is not told of: `distort(noise, rng)` is its reward noise."""
    draw = Sampler.draw

    def distorted(sampler, rng, draws):
        models = draw(sampler, rng, draws)
        return replace(models, noise=distort(models.noise, rng))

    monkeypatch.setattr(Sampler, "draw", distorted)


def correlated(correlation):
    """A distortion that gives all mean rewards of an MDP a common Gaussian part."""

    def distort(noise, rng):
        common = rng.standard_normal((len(noise), 1, 1))
        return np.sqrt(correlation) * common + np.sqrt(1 - correlation) * noise

    return distort
