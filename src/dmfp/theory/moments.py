"""What every approximation of the posterior returns."""

from typing import NamedTuple

from dmfp.arrays import Floats


class ValueMoments(NamedTuple):
    """The posterior means and variances of Q and V.

    Entries at unavailable pairs mean nothing. Iterates have a leading [iteration] axis.
    """

    q_mean: Floats  # [state, action]
    q_var: Floats
    v_mean: Floats  # [state]
    v_var: Floats
