import pytest
from claim_checks import run_study
from statistics_checks import assert_within_errors

import dmfp

SMALL = {"discounts": [0.02, 0.05, 0.1, 0.2], "batches": 20, "draws": 200}
SMALL |= {"flat_states": [3], "flat_draws": 10}


@pytest.mark.parametrize(
    "belief", [{"kind": "grid", "side": 3}, {"kind": "log", "path": "dmfp:example.csv"}]
)
def test_the_series_is_right_to_second_order_where_outcomes_pay(belief):
    data = run_study("policy_evaluation", **SMALL, belief=belief).sel(order=2)
    assert_within_errors(data.error_order, 3, data.error_order_se)
    assert (data.error_order > 2.5).all()


def test_a_belief_too_large_for_the_series_is_refused_before_any_draw():
    huge = {"kind": "garnet", "states": 5000}
    with pytest.raises(dmfp.InputError, match="up to"):
        run_study("policy_evaluation", **SMALL | {"draws": 10**9}, belief=huge)
