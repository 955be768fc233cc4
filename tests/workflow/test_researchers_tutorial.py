import xarray as xr
from tutorials import run_page


def test_the_researchers_tutorial_runs_as_written(tmp_path):
    run_page("tutorial-researcher.md", tmp_path)
    figure = xr.load_dataset(tmp_path / "results/data/figure1.nc")
    assert figure.sizes["state"] == 30
    error = xr.load_dataset(tmp_path / "results/data/guess.nc").sd_error
    assert error.dims == ("estimator", "states", "alpha")
    assert (error.sel(estimator="my_method") < error.sel(estimator="dmfp")).all()
    assert (tmp_path / "results/figures/guess.png").is_file()
