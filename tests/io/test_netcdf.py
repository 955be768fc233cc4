import os

import numpy as np
import pytest
import xarray as xr

import dmfp
from dmfp.io.netcdf import provenance, read_dataset, settings_of, write_dataset

LABELS = ["a", "01", "состояние", "状態 🙂", "", "NA", "x" * 300]


@pytest.fixture
def result():
    belief = dmfp.Belief.from_arrays(1, np.ones((7, 2)), 1, states=LABELS, actions=["None", "nan"])
    return dmfp.posterior(belief, discount=0.5, draws=5, seed=2**100)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_labels_and_settings_survive(result, engine, tmp_path):
    settings = {"horizon": None, "flag": True, "seed": 2**100, "name": "состояние"}
    result.attrs = provenance(settings, 2**100)
    write_dataset(result, tmp_path / "result.nc")
    stored = xr.load_dataset(tmp_path / "result.nc", engine=engine)
    assert stored.state.values.tolist() == LABELS
    assert settings_of(stored) == settings
    assert int(stored.seed) == 2**100
    xr.testing.assert_equal(stored, result)


def test_a_failed_write_keeps_the_old_file(result, tmp_path, monkeypatch):
    path = tmp_path / "result.nc"
    write_dataset(result, path)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_dataset(result.isel(state=[0]), path)
    assert list(tmp_path.iterdir()) == [path]
    xr.testing.assert_equal(read_dataset(path), result)


def test_a_newer_format_is_refused(result, tmp_path):
    write_dataset(result.assign_attrs(format_version=99), tmp_path / "new.nc")
    with pytest.raises(dmfp.InputError, match="upgrade"):
        read_dataset(tmp_path / "new.nc")
