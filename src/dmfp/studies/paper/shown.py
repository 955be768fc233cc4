"""Which Q-value Figures 1 and 2 show."""

from typing import Any

import numpy as np
import xarray as xr

from dmfp.errors import InputError
from dmfp.io.netcdf import settings_of
from dmfp.models.space import Space, label_text


def chosen_pair(space: Space, state: str | int, action: str | int) -> dict[str, Any]:
    """The labels of the pair. Where a label 0 cannot be taken, the first that can stands for it."""
    asked = space.live.copy()
    for labels, wanted, rows in ((space.states, state, asked), (space.actions, action, asked.T)):
        others = labels.astype(str) != label_text(wanted)
        if wanted != 0 or rows[~others].any():
            rows[others] = False
    if not asked.any():
        raise InputError(
            "paper.shown_state and shown_action must name a pair that can be taken, such as "
            + space.name_pair(space.live)
        )
    row, column = np.argwhere(asked)[0]
    return {
        "shown_state": space.states.tolist()[row],
        "shown_action": space.actions.tolist()[column],
    }


def shown_pair(data: xr.Dataset) -> xr.Dataset:
    """The part of a figure's data that it draws."""
    shown = settings_of(data) | data.attrs
    return data.sel(state=shown["shown_state"], action=shown["shown_action"])
