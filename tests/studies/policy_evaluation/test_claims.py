import numpy as np
from claim_checks import (
    assert_each_claim_can_fail,
    correlated,
    distort_rewards,
    run_study,
    verdict_on,
)
from statistics_checks import assert_within_errors

from dmfp import Belief
from dmfp.studies.policy_evaluation import flat
from dmfp.studies.policy_evaluation.claims import claims

SMALL = {"discounts": [0.02, 0.05, 0.1, 0.2, 0.7], "batches": 8, "draws": 2000}
SMALL |= {"flat_states": [3, 8, 24], "flat_draws": 1000}


def with_rows(monkeypatch, alpha):
    """Replace the flat prior by the Dirichlet parameters `alpha(states)` [state, next state]."""

    def belief(states, actions, rng):
        rows = np.repeat(alpha(states)[:, None], actions, axis=1)
        return Belief.from_arrays(rows, rng.random((states, actions)), 1.0)

    monkeypatch.setattr(flat, "isotropic_belief", belief)


def test_each_claim_can_fail(monkeypatch):
    true = run_study("policy_evaluation", **SMALL)
    assert [claim.verdict for claim in claims(true)][:2] == ["fails", "holds"]
    # States that recur at any N, and rewards that are not independent, as the series assumes.
    with_rows(monkeypatch, lambda states: np.eye(states) + 1 / states)
    distort_rewards(monkeypatch, correlated(0.5))
    false = run_study("policy_evaluation", **SMALL)
    controls = {"is exact": true, "becomes exact": false, "series": false}
    assert_each_claim_can_fail(claims, controls)


def test_the_mean_is_exact_if_the_transitions_are_known(monkeypatch):
    with_rows(monkeypatch, lambda states: np.full((states, states), 1e6))
    data = run_study("policy_evaluation", **SMALL | {"draws": 10})
    assert verdict_on(claims(data), "is exact") == "holds"


def test_the_flat_priors_error_is_the_second_order_term_at_a_small_discount():
    small = {
        "discounts": [0.002, 0.005, 0.01],
        "draws": 10,
        "flat_draws": 20000,
        "flat_states": [3],
    }
    data = run_study("policy_evaluation", **SMALL | small)
    expected = 0.01**2 / (2 * 3 * 4)
    np.testing.assert_allclose(data.flat_error_theory, expected, rtol=0.02)
    assert_within_errors(data.flat_error, expected, data.flat_error_se)
    assert data.flat_error > 10 * data.flat_error_se
