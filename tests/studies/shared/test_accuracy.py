import numpy as np
import pytest
from pydantic import ValidationError
from statistics_checks import assert_within_errors

import dmfp
from dmfp.studies.data.settings import Settings
from dmfp.studies.shared.accuracy import Reference


def test_errors_and_their_noise_where_the_truth_is_known():
    # With β = 0, Q is the reward, which DMFP has exactly.
    draws, belief = 4000, dmfp.Belief.from_arrays(1.0, np.zeros((30, 2)), 2.0)
    reference = Reference(belief, 0.0, draws, 0)
    wrong = reference.estimate("dmfp")
    wrong["q_mean"], wrong["q_sd"] = wrong.q_mean + 1, 1.2 * wrong.q_sd
    errors, noise = reference.errors(wrong), reference.noise()
    for name, true in {"mean_error": 0.5, "mean_gap": 1, "sd_error": 0.2, "sd_ratio": 1.2}.items():
        assert_within_errors(errors[name], true, errors[f"{name}_se"])
    # Each floor is an RMS over 60 pairs and 19 degrees of freedom.
    floors = np.array(
        [noise.mean_error_floor * draws**0.5, noise.sd_error_floor * (2 * draws) ** 0.5]
    )
    assert_within_errors(floors, 1, (2 * 60 * 19) ** -0.5)


@pytest.mark.parametrize(
    ("branching", "copies", "message"), [(9, 1, "branching is 9"), (2, 2, "repeat a name")]
)
def test_bad_environments_are_refused(branching, copies, message):
    shape = {"kind": "garnet", "states": 4, "actions": 2, "branching": branching}
    environment = {"name": "a", "discount": 0.9, "reward_noise": 0, **shape}
    with pytest.raises(ValidationError, match=message):
        Settings(seed=0, environments=[environment] * copies, visits=[5], draws=100)
