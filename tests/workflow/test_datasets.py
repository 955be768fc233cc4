"""`dmfp analyse` and `datasets:` entries. Snakemake is slow to start, so few tests run it."""

import inspect
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import dmfp
from dmfp import cli, paths
from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.result_folder import CHECKSUMS, FILES
from dmfp.logs.settings import DatasetSettings
from dmfp.workflow.analyse_command import OPTIONS, stem
from dmfp.workflow.datasets import checked_entries, job_name

EXAMPLE = paths.located("dmfp:example.csv")
RELEASED = Path(__file__).parents[1] / "logs/released"  # part of a folder that 0.1.0 wrote
AWKWARD = "-my {log}, 'a\" $HOME"
LOG, FOLDER = Path(f"{AWKWARD}.csv"), Path("results/datasets/-my (log), 'a\" $HOME")
ANALYSE = ["analyse", "--cores=1", "--draws=300", "--discount=0.95"]


def analyse(*options):
    cli.main([*ANALYSE, *options, "--", str(LOG)])


def snakemake(**changes):
    entry = {"log": str(LOG), "discount": 0.95, "draws": 300, "jobs": {"shards": 2}} | changes
    Path("mine.yaml").write_text(json.dumps({"datasets": {"example": None, AWKWARD: entry}}))
    command = [sys.executable, "-m", "dmfp", "run", "datasets", "-c1", "--configfile", "mine.yaml"]
    return subprocess.run(command, capture_output=True, text=True)


def contents(folder=FOLDER):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """A real process, with no `fcntl` and no Snakemake, whose reader stops at once."""
    folder = tmp_path_factory.mktemp("a fleet")
    shutil.copy(EXAMPLE, folder / LOG)
    later = time.time() + 7200
    os.utime(folder / LOG, (later, later))
    code = "import sys; sys.modules.update(fcntl=None, snakemake=None); import dmfp.__main__"
    command = [sys.executable, "-c", code, *ANALYSE, "--", str(LOG)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(first_run, tmp_path, monkeypatch):
    """Which also shows that results may be moved with their log."""
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "copy"))


def test_the_command_writes_what_python_saves():
    dmfp.analyse(LOG, discount=0.95, draws=300).save("saved")
    written, saved = contents(), contents(Path("saved"))
    assert written.keys() == {*FILES, CHECKSUMS}
    assert [name for name in FILES if written[name] != saved[name]] == []


def test_each_key_is_an_option_and_an_argument_with_the_same_default():
    assert DatasetSettings.model_fields.keys() - OPTIONS.keys() == {"log", "policies"}
    arguments = inspect.signature(dmfp.analyse).parameters
    for key in OPTIONS.keys() - ReadingSettings.model_fields.keys() - {"discount", "caution"}:
        assert arguments[key].default == OPTIONS[key].default


def test_the_rules_replace_other_results_with_the_same_bytes(capsys):
    """They start with no records of Snakemake's, from a log that is dated in the future."""
    before = contents()
    analyse("--discount=0.5")
    assert "discount 0.5" in capsys.readouterr().out
    (FOLDER / "policy.csv").write_text("edited")
    done = snakemake()
    assert done.returncode == 0, done.stderr
    assert contents() == before
    assert contents(FOLDER / "kept-1") == {"policy.csv": b"edited"}
    assert "Nothing to be done" in snakemake().stderr

    status = LOG.stat()
    LOG.write_bytes(LOG.read_bytes().replace(b",0\n", b",x\n", 1))
    os.utime(LOG, ns=(status.st_atime_ns, status.st_mtime_ns))
    done = snakemake()
    assert done.returncode == 1
    assert "holds 'x'" in done.stdout + done.stderr
    assert contents() == before


def test_a_cluster_job_has_a_plain_name_of_its_own():
    names = [job_name(name) for name in ("north, 2024", "north__2024", "north; 2024")]
    assert len(set(names)) == 3
    assert not set("".join(names)) & set(", ;")


def test_a_faulty_edit_of_the_log_is_one_line_and_keeps_the_results():
    before = contents()
    with LOG.open("a") as log:
        log.write("1,new,wait,twelve,idle,0\n")
    with pytest.raises(SystemExit, match=r"^dmfp: .*line 2845: column 'reward' holds 'twelve'.*$"):
        analyse()
    assert contents() == before


def test_our_own_policy_can_be_passed_back_but_an_edit_of_it_is_not_erased(capsys):
    analyse(f"--policy={FOLDER}/policy.csv")
    assert "'policy' is the advice again" in " ".join(capsys.readouterr().out.split())
    assert pd.read_csv(FOLDER / "policies.csv").policy.tolist()[1:] == ["recommended", "policy"]
    with (FOLDER / "policy.csv").open("a") as policy:
        policy.write("gone,call,1\n")
    before = contents()
    with pytest.raises(SystemExit, match="would be replaced"):
        analyse(f"--policy={FOLDER}/policy.csv")
    entry = DatasetSettings(log=str(LOG), discount=1, policies={"mine": f"{FOLDER}/policy.csv"})
    with pytest.raises(dmfp.InputError, match="would be replaced"):
        checked_entries({AWKWARD: entry}, "results")
    assert contents() == before


def test_a_released_folder_can_be_rerun_into_and_loses_nothing(capsys):
    folder = shutil.copytree(RELEASED, Path("results/datasets/example"))
    (folder / "notes.txt").write_text("mine")
    DatasetSettings.model_validate_json((folder / "settings.json").read_bytes())
    cli.main([*ANALYSE, "dmfp:example.csv", f"--policy=old={RELEASED}/policy.csv"])
    assert str(folder / "kept-1") in capsys.readouterr().out
    assert contents(folder / "kept-1") == contents(RELEASED)
    assert contents(folder).keys() == {*FILES, CHECKSUMS, "notes.txt"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["other.csv", f"--name={AWKWARD}"], "holds the results of -my {log}"),
        (["other.csv", "--name=example"], "'example' belongs to dmfp:example"),
        (["other.csv", "--name=.."], "--name: "),
        (["other.csv", "--discount=1.5"], "--discount: .*less than or equal to 1"),
        (["other.csv", "--dead-ends=final"], "--dead-ends: .*'terminal' or 'unknown'"),
        (["other.csv", "--policy=logged=other.csv"], "--policy: .*another name"),
        (["other.csv", "--columns=ward"], "--columns: .*state=ward"),
        (["other.csv", "--bins=age=2,1"], "--bins: .*rising"),
        (["other.csv", "--start=010"], "'010'"),
        (["absent.csv"], "absent.csv does not exist"),
    ],
)
def test_mistakes_are_refused_by_name(arguments, message):
    shutil.copy(EXAMPLE, "other.csv")
    with pytest.raises(SystemExit, match=message):
        cli.main([*ANALYSE, *arguments])


def test_an_entry_may_not_take_the_name_of_another_log():
    entry = DatasetSettings(log="dmfp:example.csv", discount=0.9)
    with pytest.raises(dmfp.InputError, match="holds the results of"):
        checked_entries({AWKWARD: entry}, "results")
    with pytest.raises(dmfp.InputError, match="share the folder"):
        checked_entries({"a": entry, "A": entry}, "results")
    respelt = entry.model_copy(update={"log": str(LOG.resolve())})
    assert checked_entries({AWKWARD: respelt}, "results")[FOLDER.name].log == str(LOG)


def test_the_default_name_is_the_stem():
    assert list(map(stem, ["a/b.csv.GZ", "v1.2.tsv", "dmfp:c.csv"])) == ["b", "v1.2", "c"]
