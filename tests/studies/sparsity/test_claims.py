from claim_checks import assert_each_claim_can_fail, run_study, verdict_on

from dmfp.studies.sparsity.claims import claims

RIVER = {"name": "river", "kind": "river_swim", "states": 2, "discount": 0.5}
SMALL = {"states": 20, "alphas": [0.03, 3], "environments": [RIVER], "draws": 2000}


def test_sparse_rows_break_the_mean_only_where_there_is_a_choice():
    assert verdict_on(claims(run_study("sparsity", **SMALL)), "Sparse") == "holds"
    assert_each_claim_can_fail(claims, {"Sparse": run_study("sparsity", **SMALL, actions=1)})
