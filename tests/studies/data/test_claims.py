from dataclasses import replace

from claim_checks import assert_each_claim_can_fail, run_study

from dmfp.sampling.draws import Sampler
from dmfp.studies.data.claims import claims

GARNET = {"name": "Garnet", "kind": "garnet", "states": 6, "branching": 3, "discount": 0.9}
SMALL = {"environments": [GARNET], "visits": [2, 10000], "draws": 1000}


def test_each_claim_can_fail(monkeypatch):
    assert [claim.verdict for claim in claims(run_study("data", **SMALL))] == ["holds"] * 2
    draw = Sampler.draw

    def with_hidden_rewards(sampler, rng, draws):
        """A part of each mean reward that no number of visits reveals."""
        models = draw(sampler, rng, draws)
        return replace(models, centre=models.centre + rng.standard_normal(models.noise.shape))

    monkeypatch.setattr(Sampler, "draw", with_hidden_rewards)
    unlearnable = run_study("data", **SMALL)
    assert_each_claim_can_fail(claims, dict.fromkeys(["plug-in", "DMFP"], unlearnable))


def test_too_little_growth_in_the_visits_refutes_nothing():
    assert not list(claims(run_study("data", **SMALL | {"visits": [5, 50], "draws": 40})))
