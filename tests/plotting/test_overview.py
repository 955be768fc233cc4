import numpy as np
import pytest
import xarray as xr

from dmfp import InputError
from dmfp.plotting.overview import overview
from dmfp.plotting.style import rendered


def test_each_variable_gets_a_panel_and_text_stays_text():
    y = (("price", "line"), np.arange(18.0).reshape(2, 9))
    data = xr.Dataset({"y": y, "y_se": y, "total": 3, "note": "a"}, {"price": ["$1_", r"$\x$"]})
    lines, total = overview(data).axes
    assert lines.containers[1].lines[0].get_ydata().tolist() == [1, 10]
    assert lines.get_title() == "the first 7 of 9 lines"
    assert total.get_ylabel() == "total"
    assert next(rendered(overview, [data], ["png"])).startswith(b"\x89PNG")


def test_data_without_numbers_need_their_own_figure():
    with pytest.raises(InputError, match="draw"):
        overview(xr.Dataset({"note": "a"}))
