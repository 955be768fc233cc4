import numpy as np
import pytest

from dmfp.studies.shared.verdicts import Claim, Measured, above, below, within


@pytest.mark.parametrize(
    ("measured", "allowed", "verdict"),
    [
        (Measured(1.0, 0.3), above(0), "holds"),
        (Measured(1.0, 0.4), above(0), "inconclusive"),
        (Measured(-1.0, 0.3), above(0), "fails"),
        (Measured(1.0, 0.3), below(0), "fails"),
        (Measured(0.0, 0.1), within(0.1), "inconclusive"),
        (Measured(0.99, 0.001), within(0.1), "fails"),
        (Measured(np.nan, np.nan), within(0.1), "inconclusive"),
        (Measured(2.0, 0.2) - Measured(1.0, 0.2), above(0), "inconclusive"),
    ],
)
def test_the_verdict_follows_from_the_number_and_its_error(measured, allowed, verdict):
    assert Claim("", "", "", measured, allowed).verdict == verdict
