import numpy as np
import pytest
import xarray as xr
from statistics_checks import assert_within_errors

import dmfp
from dmfp.errors import InputError
from dmfp.io.netcdf import read_dataset, write_dataset
from dmfp.plotting.style import rendered
from dmfp.studies.shared.dependencies import code_named
from dmfp.studies.sweeps import compute, figure
from dmfp.studies.sweeps.settings import Settings
from dmfp.workflow.commands import job
from dmfp.workflow.config import checked_config
from dmfp.workflow.fingerprint import content_hash

MINE = """
import dmfp

def scaled(belief, *, discount, factor=1.0, **settings):
    result = dmfp.posterior(belief, discount=discount, method="dmfp", **settings)
    return result.assign(q_var=factor**2 * result.q_var)

def largest(mean, sd):
    return mean.max(axis=-1)
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)


def settings_for(**block):
    return Settings(**{"seed": 0, "discount": 0.8, "draws": 40, "methods": ["dmfp"], **block})


def swept(**block):
    """As a job runs it, from the settings' JSON."""
    settings = Settings.model_validate_json(settings_for(**block).model_dump_json())
    return compute.combine(settings, [task() for task in compute.tasks(settings)])


def test_an_own_method_has_its_known_error_at_each_value_of_its_option():
    # With a discount of 0, Q is the reward, which DMFP has exactly.
    vary = {"factor": [1.5, "1e-1"], "states": [6, 3]}
    data = swept(discount=0, methods=["plugin", "mine.py:scaled"], vary=vary, draws=2000)
    assert data.sd_error.dims == ("estimator", "factor", "states")
    own = data.sel(estimator="scaled")
    assert_within_errors(own.sd_error, [[0.9], [0.5]], own.sd_error_se)
    assert (data.sd_error.sel(estimator="plugin") == 1).all()


def test_a_cell_does_not_depend_on_the_others():
    small = swept(belief={"states": 4}, vary={"alpha": [1]})
    large = swept(belief={"states": 4}, vary={"alpha": [0.5, 1.0]}, methods=["ube", "dmfp"])
    xr.testing.assert_equal(small, large.sel(alpha=[1], estimator=["dmfp"]))


def test_maxima_by_name_and_by_function():
    methods = ["plugin", {"method": "dmfp", "maximum": "mine.py:largest"}]
    error = swept(belief={"states": 4}, methods=methods).mean_error
    assert error.sel(estimator="dmfp_largest") == pytest.approx(error.sel(estimator="plugin"))
    varied = swept(belief={"states": 4}, vary={"maximum": ["jensen", "exact"]}).mean_error[0]
    assert varied[0] == pytest.approx(error[0])
    assert varied[1] < varied[0]


@pytest.mark.filterwarnings("ignore::dmfp.DataWarning")
@pytest.mark.parametrize(
    "block",
    [
        {"belief": {"states": 3}, "horizon": 3, "temperature": 0.5, "policy": "greedy"},
        {"belief": {"kind": "grid", "states": 9}, "discount": 1, "policy": "uniform"},
        {"belief": {"kind": "river_swim", "reward_law": "beta(2, 5)"}},
        {"belief": {"kind": "log", "path": "dmfp:example.csv"}, "policy": "logged"},
    ],
)
def test_sampling_errs_by_no_more_than_its_noise(block):
    data = swept(methods=["sampling"], repeats=4, **block | {"draws": 400}).squeeze()
    # Two samples of equal size differ by √2 standard errors.
    noise = np.sqrt(2 / 400)
    assert_within_errors(np.maximum(data.mean_error, noise), noise, data.mean_error_se)


def test_a_method_past_its_limits_leaves_a_gap_with_its_reason(tmp_path):
    beliefs = [{"name": "$flat$", "states": 4}, {"kind": "grid", "side": 2, "discount": 0.5}]
    data = swept(beliefs=beliefs, methods=["isotropic"], vary={"visits": [3, 50]}, timed=True)
    write_dataset(data, tmp_path / "data.nc")
    data = read_dataset(tmp_path / "data.nc")
    assert data.mean_error.isnull().values.tolist() == [[[False, False], [True, True]]]
    assert "same alpha" in data.failure.sel(belief="grid", visits=3).item()
    drawn = figure.draw(data)
    assert len(drawn.axes) == 6
    assert "missing point" in drawn.get_supxlabel()
    with pytest.raises(InputError, match=r"no result in any cell.*same alpha"):
        swept(belief=beliefs[1] | {"discount": None}, methods=["isotropic"])


@pytest.mark.parametrize("vary", [{}, {"policy": ["optimal", "uniform"]}])
def test_an_own_method_is_drawn_without_a_numeric_axis(vary):
    data = swept(belief={"states": 3}, methods=["mine.py:scaled"], vary=vary)
    assert "scaled" in [text.get_text() for text in figure.draw(data).legends[0].get_texts()]
    assert next(rendered(figure.draw, [data], ["png"])).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"vary": {"state": [3]}}, "the key state to vary; they have .*states"),
        ({"vary": {"states": [0]}}, "states = 0: .*greater"),
        ({"vary": {"discount": [2]}}, "discount = 2"),
        ({"vary": {"states": [3, 3]}}, "repeat"),
        ({"vary": {"maximum": ["gumble"]}}, "no maximum 'gumble'"),
        ({"methods": ["closur"]}, "no method 'closur'; choose from"),
        ({"methods": ["mine.py:gone"]}, "does not define 'gone'"),
        ({"methods": ["dmfp", "dmfp"]}, "two methods"),
        ({"methods": [{"method": "ube", "u_min": 0}]}, "no option u_min"),
        ({"discount": None}, "needs a discount"),
        ({"policy": "logged"}, "no logged policy"),
        ({"belief": {"kind": "grid"}, "vary": {"states": [10]}}, "square"),
        ({"belief": {"kind": "garnet", "branchng": 2}}, "did you mean 'branching'"),
        ({"belief": {"kind": "file", "path": "gone.nc"}}, "should be a file"),
        ({"belief": {"reward_law": "cauchy"}}, "finite variance"),
        ({"belief": {"reward_law": "beta"}}, r"beta\(a, b\)"),
    ],
)
def test_a_wrong_sweep_is_named_before_any_job(block, message):
    with pytest.raises(InputError, match=rf"config: sweeps\.mine.*{message}"):
        checked_config({"sweeps": {"mine": {"discount": 0.9, **block}}})


@pytest.mark.parametrize("name", ["size", "Figure1", "a/b"])
def test_a_sweep_cannot_take_anothers_files(name):
    with pytest.raises(InputError, match="another name"):
        checked_config({"sweeps": {name: {"discount": 0.9}}})


def test_a_job_changes_with_the_users_code_and_files(tmp_path):

    def command(mean):
        content_hash.cache_clear()  # as in a new run
        dmfp.Belief.from_arrays(1.0, [[mean]], 1.0).save("mine.nc")
        block = {"belief": {"kind": "file", "path": "mine.nc"}, "methods": ["mine.py:scaled"]}
        return job("compute", "studies.sweeps.compute", settings_for(**block))

    assert command(0) == command(0) != command(1)
    assert "mine.py:scaled" in code_named(settings_for(methods=["mine.py:scaled"]))
    assert code_named(settings_for(vary={"maximum": ["mine.py:largest"]})) == ["mine.py:largest"]
