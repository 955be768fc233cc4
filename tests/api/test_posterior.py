"""Sampling with a payment at the horizon."""

import numpy as np
import pytest
from statistics_checks import assert_within_errors

import dmfp


def test_a_terminal_value_is_averaged_over_the_drawn_transitions():
    """The chance to reach state 1 is Beta(1, 3). That state stays put, and pays only at the end."""
    belief = dmfp.Belief.from_arrays([[[3, 1]], [[0, 1]]], np.zeros((2, 1)), 0.0)
    result = dmfp.posterior(belief, discount=0.5, horizon=1, terminal_value=[0, 8])
    assert_within_errors(result["v_mean"], [1, 4], result["v_mean_se"])
    assert_within_errors(result["v_var"], [16 * 3 / 80, 0], result["v_var_se"])
    with pytest.raises(dmfp.InputError, match="for sampling"):
        dmfp.posterior(belief, discount=0.5, horizon=1, terminal_value=1, method="dmfp")
