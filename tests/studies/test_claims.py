import numpy as np
import pytest

import dmfp
from dmfp.studies.paper.claims import contraction
from dmfp.studies.shared.verdicts import ABOVE_ZERO, Claim, Measured, within


@pytest.mark.parametrize(
    ("measured", "allowed", "verdict"),
    [
        (Measured(1.0, 0.3), ABOVE_ZERO, "holds"),
        (Measured(1.0, 0.4), ABOVE_ZERO, "inconclusive"),
        (Measured(-1.0, 0.3), ABOVE_ZERO, "fails"),
        (Measured(0.0, 0.1), within(0.1), "inconclusive"),
        (Measured(0.99, 0.001), within(0.1), "fails"),
        (Measured(np.nan, np.nan), within(0.1), "inconclusive"),
        (Measured(2.0, 0.2) - Measured(1.0, 0.2), ABOVE_ZERO, "inconclusive"),
    ],
)
def test_the_verdict_follows_from_the_number_and_its_error(measured, allowed, verdict):
    assert Claim("", "", "", measured, allowed).verdict == verdict


@pytest.mark.parametrize(("discount", "iterations"), [(0.9, 20), (0.9, 400), (0.7, 150), (0, 5)])
def test_stability_is_measured_before_the_iterates_converge(rng, discount, iterations):
    belief = dmfp.Belief.from_arrays(1, rng.random((5, 2)), 1)
    path = dmfp.iterates(belief, discount=discount, iterations=iterations, method="dmfp")
    assert contraction(path.q_mean).value == pytest.approx(discount, abs=1e-5)
