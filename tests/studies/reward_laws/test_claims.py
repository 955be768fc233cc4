from claim_checks import assert_each_claim_can_fail, distort_rewards, run_study

from dmfp.studies.reward_laws.claims import claims

SMALL = {"laws": ["exponential", "uniform"], "discount": 0.5, "states": [40], "draws": 1000}
SMALL |= {"swept_actions": [8], "swept_at_states": 40, "fewest_draws": 500}


def test_each_claim_can_fail(monkeypatch):
    assert [claim.verdict for claim in claims(run_study("reward_laws", **SMALL))] == ["holds"] * 2
    # A world in which the law makes no difference.
    distort_rewards(monkeypatch, lambda noise, rng: rng.standard_normal(noise.shape))
    gaussian = run_study("reward_laws", **SMALL)
    assert_each_claim_can_fail(claims, dict.fromkeys(["any law", "not Gaussian"], gaussian))


def test_a_law_without_a_finite_shape_to_compare_is_not_judged():
    data = run_study("reward_laws", **SMALL | {"laws": ["gaussian", "t(3)"], "states": [4]})
    assert [claim.where for claim in claims(data)] == ["Assumption 2"]
