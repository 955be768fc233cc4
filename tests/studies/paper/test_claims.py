import numpy as np
import pytest
from claim_checks import assert_each_claim_can_fail, verdict_on

import dmfp
from dmfp.io.netcdf import provenance
from dmfp.studies.paper.claims import contraction, figure1, figure2
from dmfp.studies.shared.common import along

METHODS = ["sampling", "dmfp", "plugin"]


def figure_data(belief, discount, draws=1000):
    asked = {"discount": discount, "iterations": 40}
    paths = [dmfp.iterates(belief, draws=draws, **asked)]
    paths += [dmfp.iterates(belief, method=method, **asked) for method in METHODS[1:]]
    data = along("estimator", METHODS, paths)
    return data.assign_attrs(provenance({"shown_state": 0, "shown_action": 0}, 0))


def isotropic(rng, alpha=1.0, actions=2, shift=0.0):
    return dmfp.Belief.from_arrays(alpha, shift + rng.random((30, actions)), 1.0)


def test_each_claim_of_figure_1_can_fail(rng):
    controls = {
        # The shift makes the error a small share of the mean, though it is large in sd.
        "DMFP agrees": figure_data(isotropic(rng, alpha=0.02, shift=100), 0.9),
        "plug-in lies below": figure_data(isotropic(rng, actions=1), 0.9),
        "contraction": figure_data(isotropic(rng), 1.0, draws=10),
    }
    assert_each_claim_can_fail(figure1, controls)


@pytest.mark.parametrize("shift", [0, 100])
def test_the_claims_of_figure_1_hold_at_any_level_of_reward(shift, rng):
    claims = figure1(figure_data(isotropic(rng, shift=shift), 0.9))
    assert [claim.verdict for claim in claims] == ["holds"] * 3


def test_the_variance_grows_with_the_discount_unless_the_first_step_ends_the_episode(rng):
    def by_discount(belief):
        return along("discount", [0.8, 0.95], [figure_data(belief, b, 4000) for b in (0.8, 0.95)])

    to_the_end = np.tile([0.0, 1.0], (2, 2, 1))
    bandit = dmfp.Belief.from_arrays(to_the_end, np.zeros((2, 2)), [[1, 1], [0, 0]])
    assert_each_claim_can_fail(figure2, {"grows": by_discount(bandit)})
    flat = dmfp.Belief.from_arrays(1.0, rng.random((5, 2)), 1.0)
    assert verdict_on(figure2(by_discount(flat)), "grows") == "holds"


@pytest.mark.parametrize(("discount", "iterations"), [(0.9, 20), (0.9, 400), (0.7, 150), (0, 5)])
def test_stability_is_measured_before_the_iterates_converge(rng, discount, iterations):
    belief = dmfp.Belief.from_arrays(1, rng.random((5, 2)), 1)
    path = dmfp.iterates(belief, discount=discount, iterations=iterations, method="dmfp")
    assert contraction(path.q_mean).value == pytest.approx(discount, abs=1e-5)
