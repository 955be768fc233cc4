"""`dmfp analyse` and `datasets:` entries. Snakemake is slow to start, so few tests run it."""

import io
import json
import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import dmfp
from dmfp import cli
from dmfp.io.netcdf import provenance
from dmfp.logs.analysis import Analysis
from dmfp.logs.reading.reader import read_log
from dmfp.logs.report import actions_figure as log_actions
from dmfp.logs.report import values_figure as log_values
from dmfp.logs.report.figure_parts import label_ticks
from dmfp.logs.report.summary import summary
from dmfp.logs.report.tables import values_table
from dmfp.logs.settings import DatasetSettings
from dmfp.plotting.style import panels, rendered
from dmfp.workflow import one_log, progress
from dmfp.workflow.sources import checked_entries, located, stamp

EXAMPLE = located("dmfp:example.csv")
AWKWARD = "-my {log} 'a\" $HOME"
FOLDER = Path("results/datasets/-my (log) 'a\" $HOME")


def command(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "dmfp", *arguments], cwd=folder, capture_output=True, text=True
    )


def analyse(folder, *options):
    return command(folder, "analyse", "--cores=1", "--draws=300", *options, "--", f"{AWKWARD}.csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in (folder / FOLDER).iterdir()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a fleet")
    shutil.copy(EXAMPLE, folder / f"{AWKWARD}.csv")
    done = analyse(folder, "--discount=0.95")
    assert (done.returncode, done.stderr) == (0, "")
    return folder, done.stdout


@pytest.fixture
def analysed(first_run, tmp_path):
    """A copy, which also shows that results may be moved with their log."""
    return Path(shutil.copytree(first_run[0], tmp_path / "copy"))


def test_analyse_writes_what_the_library_computes(first_run):
    folder, printed = first_run[0] / FOLDER, first_run[1]
    assert printed.startswith((folder / "summary.txt").read_text())
    belief = dmfp.Belief.from_log(EXAMPLE)
    expected = dmfp.posterior(belief, discount=0.95, draws=300)
    xr.testing.assert_equal(xr.load_dataset(folder / "posterior.nc"), expected)
    values = pd.read_csv(folder / "values.csv", index_col=["state", "action"])
    for name in ("q_mean", "v_sd", "visits", "prob_optimal"):
        wanted = expected[name].broadcast_like(expected.q_mean).to_series()
        assert values[name].to_dict() == pytest.approx(wanted.to_dict())
    scores = pd.read_csv(folder / "policies.csv", index_col="policy")
    assert [*scores.index, *scores.columns[:4]] == [
        "logged",
        "recommended",
        "mean",
        "sd",
        "q05",
        "q95",
    ]
    logged = dmfp.compare(belief, {"logged": "logged"}, discount=0.95, draws=300)
    assert scores["mean"]["logged"] == pytest.approx(logged["mean"].item())
    assert f"{scores['mean']['recommended']:.1f}" in printed


def test_an_entry_in_shards_gives_the_same_bytes(analysed):
    before = contents(analysed)
    shutil.rmtree(analysed / FOLDER)
    entry = {"log": f"{AWKWARD}.csv", "discount": 0.95, "draws": 300, "jobs": {"shards": 2}}
    (analysed / "mine.yaml").write_text(json.dumps({"datasets": {"example": None, AWKWARD: entry}}))
    done = command(analysed, "run", "datasets", "-c1", "--configfile", "mine.yaml")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("rule dataset_shard:") == 2
    assert contents(analysed) == before


def test_a_faulty_edit_of_the_log_is_one_line_and_keeps_the_results(analysed):
    before = contents(analysed)
    shutil.rmtree(analysed / "results/shards")
    with (analysed / f"{AWKWARD}.csv").open("a") as log:
        log.write("1,new,wait,twelve,idle,0\n")
    done = analyse(analysed, "--discount=0.95")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "line 2845: column 'reward' holds 'twelve'" in done.stderr
    assert contents(analysed) == before


def test_new_settings_rerun_and_take_our_own_policy_back(analysed):
    shutil.rmtree(analysed / ".snakemake")
    done = analyse(analysed, "--discount=0.9", "--start=idle", f"--policy={FOLDER}/policy.csv")
    assert done.returncode == 0, done.stderr
    for words in ("discount 0.9\n", "'idle': as set", "'policy' is policy.csv again"):
        assert words in done.stdout.replace("\n" + " " * 11, " ")
    scores = pd.read_csv(analysed / FOLDER / "policies.csv")
    assert scores.policy.tolist() == ["logged", "recommended", "policy"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["other.csv", f"--name={AWKWARD}"], "holds the results of -my {log}"),
        (["other.csv", "--name=.."], "--name: "),
        (["other.csv", "--discount=1.5"], "--discount: .*less than or equal to 1"),
        (["other.csv", "--dead-ends=final"], "--dead-ends: .*'terminal' or 'unknown'"),
        (["other.csv", "--policy=logged=other.csv"], "--policy: .*another name"),
        (["other.csv", "--columns=ward"], "ROLE=NAME"),
        (["absent.csv"], "absent.csv does not exist"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(analysed, monkeypatch, arguments, message):
    monkeypatch.chdir(analysed)
    monkeypatch.delattr(subprocess, "Popen")
    shutil.copy(EXAMPLE, "other.csv")
    with pytest.raises(SystemExit, match=message):
        cli.main(["analyse", "--discount=0.9", *arguments])


def test_an_entry_may_not_take_the_name_of_another_log(analysed, monkeypatch):
    monkeypatch.chdir(analysed)
    entry = DatasetSettings(log="dmfp:example.csv", discount=0.9, seed=0)
    with pytest.raises(dmfp.InputError, match="holds the results of"):
        checked_entries({AWKWARD: entry})
    with pytest.raises(dmfp.InputError, match="share the folder"):
        checked_entries({"a": entry, "A": entry})
    respelt = entry.model_copy(update={"log": str(analysed / f"{AWKWARD}.csv")})
    assert checked_entries({AWKWARD: respelt})[FOLDER.name].log == f"{AWKWARD}.csv"
    before = stamp(respelt)
    os.utime(respelt.log, (0, 0))
    assert stamp(respelt) != before


def test_a_name_in_the_config_is_held_before_it_has_results(tmp_path, monkeypatch):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("datasets: {example: {log: 'dmfp:example.csv'}}")
    monkeypatch.setattr(one_log, "workflow_root", lambda: tmp_path)
    with pytest.raises(SystemExit, match="'example' belongs to dmfp:example"):
        cli.main(["analyse", str(shutil.copy(EXAMPLE, tmp_path)), "--discount=0.9"])


def test_the_default_name_is_the_stem():
    assert [cli.stem(path) for path in ("a/b.csv.GZ", "v1.2.tsv", "dmfp:c.csv")] == [
        "b",
        "v1.2",
        "c",
    ]


def test_the_bar_follows_the_jobs(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    class Job:
        steps = iter([25, 75])

        def poll(self):
            self.draws = next(self.steps, None)
            return None if self.draws else 0

        def wait(self, timeout):
            progress.reporter(100)(self.draws)

    monkeypatch.setenv(progress.VARIABLE, str(tmp_path / "progress"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    progress.watch(Job(), tmp_path / "progress")
    assert "drawing  25%" in sys.stderr.getvalue()
    assert "writing 100%" in sys.stderr.getvalue()


def findings_of(states, rng, **settings):
    """The two datasets that the tables, figures and summary are made from."""
    path = rng.integers(states, size=20 * states + 1).astype(str)
    rows = {"state": np.char.add("s", path[:-1]), "next_state": np.char.add("s", path[1:])}
    frame = pd.DataFrame(rows | {"action": rng.integers(3, size=20 * states)})
    log = read_log(frame.assign(reward=rng.normal(size=len(frame))))
    reading = vars(log.reading)
    settings = {"discount": 0.5, "horizon": None, "temperature": 0, "draws": 20, **settings}
    analysis = Analysis(log, **settings)
    found = analysis.combine([analysis.shard(0, 1)])
    facts = json.dumps(reading | found.facts | {"copies_of_recommended": []})
    posterior = found.posterior.assign_attrs(provenance(settings | {"log": "x", "seed": 0}, 0))
    return posterior, found.policies.assign(recommended=found.policy).assign_attrs(facts=facts)


def test_an_approximation_shows_its_error_against_a_sample(rng):
    posterior, policies = findings_of(5, rng, method="plugin")
    text = " ".join(summary(posterior, policies).split())
    assert "from plugin: against 20 draws" in text
    assert "its sd is 0 times theirs" in text
    assert "q_q05" not in values_table(posterior)


@pytest.mark.parametrize("draw", [log_values.draw, log_actions.draw])
def test_figures_of_many_states_keep_their_size_and_few_labels(rng, draw):
    figure = draw(*findings_of(400, rng))
    assert figure.get_figheight() < 9
    assert all(len(axes.get_yticks()) <= 40 for axes in figure.axes)


def test_any_label_can_be_drawn():
    labels = ["$x^$ and $\\frac$", "低风险\x1b", "Бала", *(f"{'long ' * 20}{n}" for n in (1, 2))]
    figure, (axes,) = panels(1, 1)
    label_ticks(axes.yaxis, range(len(labels)), labels)
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph, or a collapsed layout
        next(rendered(lambda: figure, [], ["png"]))
    drawn = [text.get_text() for text in axes.get_yticklabels()]
    assert (drawn[0], drawn[2], len(set(drawn))) == (labels[0], "Бала", 5)
