"""A researcher's own project, which takes the workflow as a module from the built wheel."""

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

from dmfp.paths import workflow_root

FILES = {
    "Snakefile": """
from dmfp.workflow.launch import SNAKEFILE

configfile: "mine.yaml"

module dmfp:
    snakefile: SNAKEFILE
    config: config["dmfp"]

use rule * from dmfp as dmfp_*

rule slide:
    default_target: True
    input: rules.dmfp_spread.output.png
    output: "slide.png"
    shell: "cp {input:q} {output}"
""",
    "mine.yaml": """
dmfp:
  results: first run
  studies:
    spread: {code: spread.py, discounts: [0.5, 0.9]}
""",
    "spread.py": """
import xarray as xr
import dmfp
from rewards import SD

def run(settings):
    belief = dmfp.Belief.from_arrays(1, [[0.0]], SD)
    found = [dmfp.posterior(belief, discount=d, seed=settings.seed) for d in settings.discounts]
    sd = [each.v_sd.item() for each in found]
    return xr.Dataset({"sd": ("discount", sd)}, {"discount": settings.discounts})
""",
    "rewards.py": "SD = 1.0",
}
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
        (folder / name).write_text(text)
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
    data = xr.load_dataset(project / "first run/data/spread.nc")
    # One state and one action: V = reward / (1 - discount), from the same draws.
    assert data.sd.sel(discount=0.9) / data.sd.sel(discount=0.5) == pytest.approx(5, rel=1e-3)
    assert data.code_fingerprint in (project / "first run/logs/study_data/spread.log").read_text()
    assert (project / "slide.png").read_bytes().startswith(b"\x89PNG")
    assert (project / "first run/benchmarks/spread/0of1.tsv").is_file()
    assert not (project / "results").exists()


def test_copied_and_renamed_results_are_kept(site, copy):
    (copy / "first run").rename(copy / "other run")
    edit(copy / "mine.yaml", "first run", "other run")
    assert not snakemake(site, copy, "--dry-run")


@pytest.mark.parametrize("change", [("mine.yaml", "0.9", "0.8"), ("rewards.py", "1.0", "2.0")])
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
