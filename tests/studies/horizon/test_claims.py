from claim_checks import assert_each_claim_can_fail, run_study

from dmfp.studies.horizon.claims import claims

SMALL = {"states": [10], "discounts": [0.5], "horizons": [2, 20], "draws": 300, "fewest_draws": 300}


def test_each_claim_can_fail():
    # With many states, one more step adds no variance to speak of.
    wide = {"states": [150], "horizons": [2, 3], "tail_states": [20], "tail_draws": 4000}
    dense = run_study("horizon", **SMALL | wide, belief={"alpha": 2}, tail_concentrations=[10])
    controls = dict.fromkeys(["variance grows", "α = 2", "α = 10/N"], dense)
    assert_each_claim_can_fail(claims, controls)


def test_only_sparse_rows_bring_heavy_tails():
    tails = {"tail_states": [40], "tail_draws": 8000, "tail_concentrations": [0.5]}
    data = run_study("horizon", **SMALL, **tails)
    assert [claim.verdict for claim in claims(data)] == ["holds", "fails", "holds"]
