"""The project of docs/extending.md, which takes the workflow as a module from the built wheel."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import requires

import pytest
import xarray as xr
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from statistics_checks import assert_within_errors

from dmfp.paths import workflow_root

PAGE = (workflow_root() / "docs/extending.md").read_text(encoding="utf-8")
# The examples that begin with a file's name. Of two with one name, the later one holds.
FILES = dict(re.findall(r"```\w+\n# ([\w.]+)\n(.*?)```", PAGE, re.S))
EVERY_STEP = {"dmfp_study_shard", "dmfp_study_data", "dmfp_spread", "slide"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (wheel,) = WheelBuilder(str(workflow_root())).build(
        directory=str(folder), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


def snakemake(site, folder, *arguments):
    """The rules that ran, or would."""
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", "--cores", "1", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    return set(re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.M))


@pytest.fixture(scope="module")
def project(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "rewards.txt").write_text("1.0")
    assert snakemake(site, folder) == EVERY_STEP
    return folder


@pytest.fixture
def copy(project, tmp_path):
    """The project without Snakemake's own memory."""
    return shutil.copytree(project, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))


def edit(file, old, new):
    """Keeps the file's size and date."""
    status = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_the_users_study_has_data_a_figure_and_a_log(project):
    data = xr.load_dataset(project / "first_run/data/spread.nc")
    # With one state and one action, V = reward / (1 - discount).
    assert_within_errors(data.v_mean, 1 / (1 - data.discount), data.v_mean_se)
    assert data.code_fingerprint in (project / "first_run/logs/study_data/spread.log").read_text()
    assert (project / "slide.png").read_bytes().startswith(b"\x89PNG")
    assert (project / "first_run/benchmarks/spread/0of1.tsv").is_file()
    assert not (project / "results").exists()


def test_copied_and_renamed_results_are_kept(site, copy):
    (copy / "first_run").rename(copy / "other run")
    edit(copy / "project.yaml", "first_run", "other run")
    assert not snakemake(site, copy, "--dry-run")


@pytest.mark.parametrize(
    "change",
    [("project.yaml", "0.9", "0.8"), ("rewards.txt", "1.0", "2.0"), ("spread.py", "1.0", "2.0")],
)
def test_copied_results_are_made_again_after_a_change(site, copy, change):
    edit(copy / change[0], *change[1:])
    assert snakemake(site, copy, "--dry-run") == EVERY_STEP


def test_the_users_pins_hold_all_that_the_package_and_its_extras_require():
    """The tests' own environment has more, which would hide a missing package."""
    pins = (workflow_root() / "requirements/run.txt").read_text().splitlines()
    project = tomllib.loads((workflow_root() / "pyproject.toml").read_text())["project"]
    needed = set()
    for direct in map(Requirement, project["dependencies"]):
        needed.add(direct.name)
        for each in map(Requirement, requires(direct.name) or []):
            if any(each.marker and each.marker.evaluate({"extra": x}) for x in direct.extras):
                needed.add(each.name)
    assert "pygments" in needed  # for snakemake --report
    assert set(map(canonicalize_name, needed)) <= {pin.partition("==")[0] for pin in pins}
