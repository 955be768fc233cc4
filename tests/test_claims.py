import numpy as np
import pytest

from dmfp.settings.claims import SOURCES
from dmfp.studies.claims import CLAIMS
from dmfp.studies.verdicts import ABOVE_ZERO, Claim, Measured, within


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


def test_the_workflow_supplies_every_study_that_has_claims():
    assert tuple(CLAIMS) == SOURCES
