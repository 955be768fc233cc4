"""Results are stacked on their tasks' coordinates, in whatever order they come."""

import numpy as np
import pytest
import xarray as xr

from dmfp import InputError
from dmfp.io.netcdf import read_parts, write_parts
from dmfp.studies.shared.tasks import Task, assemble, crossed


def cell(law, states):
    return xr.Dataset({"y": float(len(law) * states)})


def test_each_result_lands_on_its_own_coordinates(rng, tmp_path):
    tasks = crossed(cell, law=["uniform", "beta"], states=np.array([9, 2, 5]))
    tasks.append(Task({"states": 9}, lambda: xr.Dataset({"other": 1.0})))
    shuffled = {n: tasks[pick]() for n, pick in enumerate(rng.permutation(len(tasks)))}
    write_parts(shuffled, {}, tmp_path / "shard.nc")
    results = read_parts([tmp_path / "shard.nc"])
    table = assemble(results, "states", "law")
    assert table.y.dims == ("states", "law")
    assert table.y.sel(law="beta", states=[2, 5, 9]).values.tolist() == [8, 20, 36]
    assert list(table) == ["y"]
    assert list(assemble(results, "states")) == ["other"]


def test_a_missing_cell_is_nan_and_labels_keep_their_order():
    results = [task() for task in crossed(cell, law=["uniform", "beta"], states=[9, 2])]
    table = assemble(results[:-1], "law", "states")
    np.testing.assert_array_equal(table.y, [[63, 14], [36, np.nan]])


def test_two_tasks_cannot_share_a_cell():
    with pytest.raises(InputError, match="two tasks"):
        assemble([task() for task in crossed(cell, law=["a", "a"], states=[1])], "law", "states")
