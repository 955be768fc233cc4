"""The real workflow, on the small config, in a folder whose name has a space."""

import contextlib
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import xarray as xr

import dmfp
from dmfp.io.netcdf import settings_of
from dmfp.paths import workflow_root
from dmfp.workflow import job
from dmfp.workflow.config import BUILT_IN_STUDIES

SMALL = ["--configfile", "dmfp:test.yaml"]
DMFP_RUN = [sys.executable, "-m", "dmfp", "run"]


def run(folder, *arguments, succeeds=True, **options):
    done = subprocess.run(
        [*DMFP_RUN, *arguments, *SMALL], cwd=folder, capture_output=True, text=True, **options
    )
    assert (done.returncode == 0) == succeeds, done.stderr[-4000:]
    return done.stdout + done.stderr


def rules_in(output):
    return re.findall(r"^(?:local)?rule (\w+):", output, re.M)


def planned(folder, *arguments, **options):
    """The rules that a run would execute, besides the targets."""
    return set(rules_in(run(folder, "--dry-run", *arguments, **options))) - {"all", "paper"}


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    """A dry run of everything, with its shell commands, as for a cluster that needs an account."""
    account = ["--default-resources", "slurm_account=ours"]
    return run(tmp_path_factory.mktemp("plan"), "--dry-run", "--printshellcmds", *account)


@pytest.fixture(scope="module")
def built(plan, tmp_path_factory):
    """Snakemake runs the paper, the size study, the sweep, the log and the claims.

    The other studies have the same rules, and starting Python is most of what a small job costs.
    So their commands run in this process first, and Snakemake must accept the results.
    """
    folder = tmp_path_factory.mktemp("a study")
    others = tuple(f"dmfp.studies.{name}." for name in BUILT_IN_STUDIES.keys() - {"size"})
    with contextlib.chdir(folder):
        for command in re.findall(r"-m dmfp\.workflow\.job (.*)", plan):
            arguments = shlex.split(re.sub(r" --log \S+", "", command))
            if arguments[1].startswith(others):
                job.main(arguments)
    assert set(rules_in(run(folder))).intersection(BUILT_IN_STUDIES) == {"size"}
    return folder


def test_everything_is_built_once(built):
    for name in ["figure1", "figure2", *BUILT_IN_STUDIES]:
        assert (built / f"results/figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (built / f"results/figures/{name}.png").read_bytes().startswith(b"\x89PNG")
    assert not planned(built)


def test_every_file_opens_with_both_engines_and_describes_itself(built):
    paths = sorted(built.glob("results/**/*.nc"))
    assert len(paths) > 2 * len(BUILT_IN_STUDIES)
    for path in paths:
        first, second = (xr.load_datatree(path, engine=name) for name in ("h5netcdf", "netcdf4"))
        assert first.equals(second), path
        data = first.to_dataset()
        assert isinstance(settings_of(data), dict)
        assert (data.dmfp_version, data.format_version) == (dmfp.__version__, 1)
        assert re.fullmatch("[0-9a-f]{16}", data.code_fingerprint), path
        assert "method" not in data.dims
        assert all("long_name" in data[name].attrs for name in data.variables), path


def test_the_figures_data_are_the_librarys_iterates(built):
    one, two = (xr.load_dataset(built / f"results/data/figure{n}.nc") for n in (1, 2))
    assert one.q_mean.dims == one.q_var.dims == ("estimator", "iteration", "state", "action")
    assert two.discount.values.tolist() == [0.8, 0.85, 0.9, 0.95]
    xr.testing.assert_equal(two.q_var.sel(discount=0.9, drop=True), one.q_var)
    belief, paper = dmfp.Belief.from_arrays(1, one.reward_mean, 1), settings_of(one)
    for method in ("sampling", "dmfp", "plugin"):
        asked = {name: paper[name] for name in ("iterations", "draws", "seed")}
        path = dmfp.iterates(belief, discount=0.9, method=method, **asked)
        for name in ("q_mean", "q_var"):
            np.testing.assert_allclose(one[name].sel(estimator=method), path[name], atol=2e-4)


def test_a_changed_setting_reruns_only_the_rules_that_use_it(built):
    figures = {"paper_data", "figure1", "figure2"}
    changed = planned(built, "paper", "--config", "paper={draws: 33}")
    assert changed == {"sample_mdps", "sampled_iterates", *figures}
    changed = planned(built, "paper", "--config", "paper={figure1_discount: 0.5}")
    assert changed == {"sampled_iterates", "theory_iterates", *figures} - {"figure2"}


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("studies/paper/figure2.py", {"figure2"}),
        ("theory/mean_field.py", {"theory_iterates", "paper_data", "figure1", "figure2"}),
    ],
)
def test_changed_code_reruns_only_the_rules_that_use_it(built, tmp_path, module, rules):
    for name in ("src", "workflow", "config", "profiles"):
        shutil.copytree(workflow_root() / name, tmp_path / name)
    shutil.copy(workflow_root() / "Snakefile", tmp_path)
    with (tmp_path / "src/dmfp" / module).open("a") as source:
        source.write("CHANGED = True\n")
    assert planned(built, "paper", env=os.environ | {"PYTHONPATH": str(tmp_path / "src")}) == rules


def test_the_report_holds_every_figure(built):
    run(built, "--report", "report.html")
    report = (built / "report.html").read_text(encoding="utf-8")
    assert all(f"{name}.png" in report for name in ["figure1", "figure2", *BUILT_IN_STUDIES])


def test_a_rule_with_wildcards_is_a_target_for_all_its_jobs(built):
    said = run(built, "theory_iterates", "--force", "--dry-run")
    assert rules_in(said) == ["theory_iterates"] * 2


def test_every_cluster_job_keeps_its_limits_when_an_account_is_named(plan):
    limits = re.findall(r"output: results/(?:shards|paper)/.*\n(?: .*\n)*? +resources: (.*)", plan)
    assert len(limits) > len(BUILT_IN_STUDIES)
    assert [each for each in limits if "runtime=" not in each or "mem_mb=" not in each] == []


def test_other_profiles_a_closed_pipe_and_a_logs_date_do_not_matter(tmp_path):
    log, ahead = tmp_path / "log.csv", time.time() + 7200
    mine = ["datasets", "--config", "datasets={example: {log: log.csv}}"]

    def save(reward):
        log.write_text(f"state,action,reward,next_state\na,go,{reward},b\nb,go,0,a\na,go,2,a\n")
        os.utime(log, (ahead, ahead))

    save(1)
    for name in ("default", "profiles/default"):
        (tmp_path / name).mkdir(parents=True)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*DMFP_RUN, *mine, *SMALL],
        cwd=tmp_path,
        env=os.environ | {"SNAKEMAKE_PROFILE": "absent"},
        stdout=writer,
        stderr=writer,
    )
    os.close(writer)
    assert done.returncode == 0
    assert (tmp_path / "results/datasets/example/summary.txt").is_file()
    assert not planned(tmp_path, *mine)
    save(7)
    assert "dataset_analyse" in planned(tmp_path, *mine)


def test_a_misspelt_key_gets_one_message(tmp_path):
    said = run(tmp_path, "--config", "paper={draw: 5}", succeeds=False)
    assert "paper.draw: unknown key" in said
    assert "Traceback" not in said


@pytest.mark.parametrize("option", [["--configfile", "config/full.yaml"], ["--configfile=config"]])
def test_a_missing_config_file_gets_one_message(tmp_path, option):
    said = run(tmp_path, "paper", *option, succeeds=False)
    assert re.match("dmfp: there is no config file config.*dmfp:full.yaml", said)


def test_a_killed_run_resumes_to_the_same_bytes_with_other_shards(built, tmp_path):
    arguments = ["size", "--cores", "1", "--config", "jobs={size: {shards: 3}}"]
    killed = subprocess.Popen(
        [*DMFP_RUN, *arguments, *SMALL],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    next(line for line in killed.stderr if "steps" in line and "done" in line)
    time.sleep(0.5)  # into the second shard
    os.killpg(killed.pid, signal.SIGKILL)
    killed.communicate()
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/**/*.nc")}
    assert finished
    assert not (tmp_path / "results/data/size.nc").exists()
    assert all(xr.load_datatree(path).children for path in finished)

    run(tmp_path, "--unlock")
    run(tmp_path, *arguments)
    first = min(finished, key=finished.get)
    assert first.stat().st_mtime_ns == finished[first]
    for name in ("data/size.nc", "figures/size.pdf", "figures/size.png"):
        assert (tmp_path / "results" / name).read_bytes() == (built / "results" / name).read_bytes()


def test_a_write_that_runs_out_of_room_leaves_no_file(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    said = run(tmp_path, "results/paper/mdps.nc", succeeds=False, preexec_fn=little_room)
    assert "dmfp: [Errno 27] File too large" in said
    assert "File too large" in (tmp_path / "results/logs/sample_mdps.log").read_text()
    assert [path.name for path in (tmp_path / "results/paper").iterdir()] == ["belief.nc"]
