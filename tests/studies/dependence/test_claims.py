from claim_checks import assert_each_claim_can_fail, run_study

from dmfp.studies.dependence.claims import claims

SMALL = {"states": [10, 20, 50], "discount": 0.7, "draws": 1500}


def test_each_claim_can_fail():
    data = run_study("dependence", **SMALL, reward_correlations=[0.1])
    assert [claim.verdict for claim in claims(data)] == ["holds", "holds", "fails"]
    # Independent pairs correlate at finite N too, and must not pass for any kind of dependence.
    independent = data.sel(dependence="independent", drop=True).broadcast_like(data.dependence)
    controls = {"Correlated": independent, "sparse row": independent, "flat row": data}
    assert_each_claim_can_fail(claims, controls)
