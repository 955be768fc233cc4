from claim_checks import assert_each_claim_can_fail, distort_rewards, run_study

from dmfp.studies.actions.claims import claims

SMALL = {"actions": [2, 100], "states": 4, "draws": 1000, "fewest_draws": 1000}


def test_each_claim_can_fail(monkeypatch):
    assert {claim.verdict for claim in claims(run_study("actions", **SMALL))} == {"holds"}
    skewed = run_study("actions", **SMALL | {"actions": [20]}, belief={"reward_law": "exponential"})
    # The bounds are theorems, so only rewards with other moments than they were told break them.
    distort_rewards(monkeypatch, lambda noise, rng: 4 * noise - 5 * (noise.shape[-1] == 2))
    misinformed = run_study("actions", **SMALL | {"actions": [2, 5]})
    controls = dict.fromkeys(["Gumbel's law gives", "type III"], skewed)
    controls |= dict.fromkeys(["Aven", "Bertsimas", "Jensen"], misinformed)
    assert_each_claim_can_fail(claims, controls)
