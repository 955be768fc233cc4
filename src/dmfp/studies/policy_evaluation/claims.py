"""The paper's claims that the policy_evaluation study tests."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.studies.shared.verdicts import Claim, Measured, within


def claims(data: xr.Dataset) -> Iterator[Claim]:
    yield Claim(
        "§6.1",
        "For a fixed policy, DMFP is the plug-in",
        "largest difference of the means",
        Measured.of(data, "dmfp_less_plugin"),
        within(1e-9),
    )
    order = Measured.of(data.sel(moment="var", order=2), "error_order")
    yield Claim(
        "§3.1",
        "β is the parameter of a weak-coupling series",
        "order in β of the second-order variance's error",
        order,
        (2.0, np.inf),
    )
