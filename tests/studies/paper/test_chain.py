import numpy as np
import pytest
import xarray as xr
from statistics_checks import assert_within_errors

import dmfp
from dmfp.io.netcdf import provenance, read_dataset, settings_of, write_dataset
from dmfp.logs.stored_belief import stored_belief
from dmfp.studies.paper import belief, figure1, figure2, figure_data, mdps, sampled, theory
from dmfp.theory.mean_field import gumbel_mean
from dmfp.workflow.config import checked_config

SMALL = {"states": 5, "draws": 300, "iterations": 8, "figure2_discounts": [0.5, 0.9]}


@pytest.fixture
def chain(tmp_path, monkeypatch):
    """The belief and one figure's data, with every file written and read as the jobs do."""
    monkeypatch.chdir(tmp_path)

    def run(figure="figure1", **block):
        paper = checked_config({"paper": SMALL | block}).paper

        def step(module, *inputs):
            text = paper.slice(module.Settings, figure).model_dump_json()
            settings = module.Settings.model_validate_json(text)
            recorded = settings.model_dump(mode="json")
            for source in inputs:
                recorded = settings_of(source) | recorded
            data = module.run(settings, *inputs).assign_attrs(provenance(recorded, 0))
            write_dataset(data, path := tmp_path / f"{module.__name__.split('.')[-1]}.nc")
            return read_dataset(path)

        stored = step(belief)
        paths = step(sampled, stored, step(mdps, stored)), step(theory, stored)
        return stored_belief(stored), step(figure_data, stored, *paths)

    return run


@pytest.mark.parametrize(
    "described",
    [
        {"kind": "isotropic", "reward_law": "exponential"},
        {"kind": "grid", "side": 3},
        {"kind": "gymnasium", "id": "FrozenLake-v1", "reward_noise": 0.1},
        {"kind": "log", "path": "dmfp:example.csv", "reward_law": "laplace"},
    ],
)
def test_the_figures_run_on_any_belief(chain, described):
    if described["kind"] == "gymnasium":
        pytest.importorskip("gymnasium")
    built, data = chain("figure2", belief=described)
    assert built.reward_law.gaussian == ("reward_law" not in described)
    assert data.estimator.values.tolist() == ["sampling", "dmfp", "plugin"]
    own = data.sel(estimator="sampling", discount=0.9).isel(iteration=-1)
    other = dmfp.iterates(built, discount=0.9, iterations=8, draws=1000, seed=1).isel(iteration=-1)
    assert_within_errors(own.q_mean, other.q_mean, np.hypot(own.q_mean_se, other.q_mean_se) + 1e-6)
    assert "$N$" in figure2.draw(data).get_supxlabel()


def test_the_workflows_belief_file_gives_the_same_figure(chain, tmp_path):
    _, data = chain()
    (tmp_path / "belief.nc").rename("mine.nc")
    xr.testing.assert_equal(chain(belief={"kind": "file", "path": "mine.nc"})[1], data)


def test_the_belief_is_not_read_from_the_file_that_replaces_it(chain, tmp_path):
    dmfp.Belief.from_arrays(1.0, [[1.0]], 1.0).save("results/paper/belief.nc")
    with pytest.raises(dmfp.InputError, match="would replace"):
        chain(belief={"kind": "file", "path": "results/paper/belief.nc"})


def test_mdps_too_large_to_store_are_drawn_where_they_are_used(chain, monkeypatch):
    _, stored = chain(belief={"kind": "garnet"})
    monkeypatch.setattr(mdps, "MAX_SPARSE", 10)
    _, streamed = chain(belief={"kind": "garnet"})
    assert "transitions" not in xr.load_dataset("mdps.nc")
    np.testing.assert_allclose(streamed.q_mean, stored.q_mean, atol=1e-3)


def test_equation_52_and_an_own_method_are_drawn(chain, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def steps(belief, *, discount, horizon):\n"
        "    return {'q_mean': 0 * belief.prior + horizon, 'q_var': belief.prior}\n"
    )
    _, data = chain(maximum="gumbel", reward_mean_range=[2, 2], methods=["mine.py:steps"])
    pair = data.q_mean.sel(state=0, action=0)
    closed = [gumbel_mean(2, 1, 2, 0.9, k) for k in range(1, 9)]
    np.testing.assert_allclose(pair.sel(estimator="dmfp"), closed)
    assert pair.sel(estimator="steps").values.tolist() == list(range(1, 9))
    labels = [text.get_text() for text in figure1.draw(data).legends[0].get_texts()]
    assert {"steps", "DMFP, maximum by gumbel"} <= {*labels}


def test_the_shown_pair_goes_by_label(chain):
    labels = {"states": ["b", "01"], "actions": ["x", "y"], "available": [[0, 1], [1, 1]]}
    dmfp.Belief.from_arrays(1.0, np.ones((2, 2)), 1.0, **labels).save("mine.nc")
    described = {"kind": "file", "path": "mine.nc"}
    assert "state b, action y" in figure1.draw(chain(belief=described)[1]).get_supxlabel()
    assert chain(belief=described, shown_state="01")[1].attrs["shown_action"] == "x"
    with pytest.raises(dmfp.InputError, match="such as state 'b', action 'y'"):
        chain(belief=described, shown_state="b", shown_action="x")
