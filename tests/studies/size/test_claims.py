from claim_checks import assert_each_claim_can_fail, run_study, verdict_on

from dmfp.studies.size.claims import claims

SMALL = {"states": [20, 50, 100], "fit_from": 20, "draws": 1000, "fewest_draws": 500}


def test_each_claim_can_fail():
    # Each pair has two successors at any N, so the errors shrink at first but never vanish.
    garnet = {"kind": "garnet", "branching": 2, "visits": 2, "reward_noise": 0.3}
    sparse = run_study("size", **SMALL, belief=garnet, discount=0.6)
    assert sparse.excess_variance_slope < -3 * sparse.excess_variance_slope_se
    short_sighted = run_study("size", **SMALL | {"draws": 5000}, discount=0.5)
    controls = {"twice": short_sighted, "variance tends": sparse, "mean becomes exact": sparse}
    assert_each_claim_can_fail(claims, controls)
    for words in ("variance tends", "mean becomes exact"):
        assert verdict_on(claims(short_sighted), words) == "holds"
