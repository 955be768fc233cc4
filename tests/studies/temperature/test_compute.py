import numpy as np
from claim_checks import run_study


def test_the_bandit_has_its_closed_form():
    bandit = run_study("temperature", points=5, grid_side=3).sel(environment="bandit")
    temperature, horizon = bandit.temperature.values, 1 / (1 - 0.95)
    soft = temperature * np.logaddexp(0, 1 / temperature)
    np.testing.assert_allclose(bandit.soft_value, horizon * soft, rtol=1e-6)
    np.testing.assert_allclose(bandit.earned, horizon / (1 + np.exp(-1 / temperature)), rtol=1e-6)
