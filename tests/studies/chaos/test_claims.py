from dataclasses import replace

from claim_checks import (
    assert_each_claim_can_fail,
    correlated,
    distort_rewards,
    run_study,
    verdict_on,
)

from dmfp.solvers.bellman import iterate
from dmfp.studies.chaos.claims import claims
from dmfp.studies.shared import pooled

SMALL = {"states": [20, 60], "fit_from": 20, "draws": 1000, "discount": 0.5}
SMALL |= {"iterated_states": 10, "iterations": 2}


def test_each_claim_can_fail(monkeypatch):
    flat = run_study("chaos", **SMALL)
    assert [claim.verdict for claim in claims(flat)] == ["holds"] * 4 + ["fails"]
    skewed = run_study("chaos", **SMALL, belief={"reward_law": "exponential"})
    distort_rewards(monkeypatch, correlated(0.05))
    dependent = run_study("chaos", **SMALL)
    controls = {"Optimal": dependent, "fixed policy": dependent, "across time": flat}
    assert_each_claim_can_fail(claims, controls | {"symmetry": skewed, "tails": skewed})


def test_time_is_uncorrelated_if_the_rewards_are_drawn_anew_at_each_step(monkeypatch, rng):
    def redrawing(bellman, steps, values, tolerance):
        for _ in steps:
            rewards = rng.permutation(bellman.rewards)  # those of other draws
            (solution,) = iterate(replace(bellman, rewards=rewards), range(1, 2), values)
            values = solution.v
            yield solution

    monkeypatch.setattr(pooled, "iterate", redrawing)
    data = run_study("chaos", **SMALL | {"states": [2], "iterated_states": 30})
    assert verdict_on(claims(data), "across time") == "holds"
