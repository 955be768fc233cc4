"""A job knows the code that it can run, and no other."""

import ast

import pytest

from dmfp import InputError
from dmfp.paths import PACKAGE
from dmfp.studies.shared.belief_settings import LogSpec
from dmfp.studies.shared.dependencies import code_named, files_named
from dmfp.workflow.config import checked_config
from dmfp.workflow.fingerprint import fingerprint, used_files


def used_modules(*references):
    """The modules of this package among `used_files`, by name."""
    files = (file for file in used_files(*references) if file.is_relative_to(PACKAGE))
    paths = (file.relative_to(PACKAGE.parent).with_suffix("") for file in files)
    return {".".join(path.parts).removesuffix(".__init__") for path in paths}


def written(folder, **sources):
    folder.mkdir(exist_ok=True)
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    return str(folder / "mine.py")


def test_a_module_brings_what_it_imports_and_no_more():
    used = used_modules("dmfp.studies.size.compute")
    assert {"dmfp.solvers.bellman", "dmfp.sampling.tally", "dmfp.arrays"} <= used
    assert not [name for name in used if name.startswith(("dmfp.plotting", "dmfp.learning"))]


@pytest.mark.parametrize(
    "source",
    [
        "import dmfp\ndmfp.posterior(1)",
        "import dmfp as d\nf = d.posterior",
        "import os, dmfp.errors\ngetattr(dmfp, 'posterior')",
        "from dmfp import (\n    InputError,\n    posterior as p,\n)",
        "from dmfp import *\nposterior(1)",
        "class A:\n    def f(self):\n        from dmfp.api import posterior",
    ],
)
def test_a_public_function_is_seen_however_it_is_reached(tmp_path, source):
    assert "dmfp.api.posterior" in used_modules(written(tmp_path, mine=source))


@pytest.mark.parametrize(
    ("source", "reads"),
    [
        ("dmfp.Belief.from_log('a.csv')", True),
        ("dmfp.MDP.from_table('a.csv')", True),
        ("dmfp.Belief.from_arrays(1, 0, 1), dmfp.MDP  # not Belief.from_log", False),
    ],
)
def test_a_lazy_import_counts_only_where_its_method_is_called(tmp_path, source, reads):
    used = used_modules(written(tmp_path, mine=f"import dmfp\n{source}"))
    assert any(name.startswith("dmfp.io.tables") for name in used) == reads


def test_a_study_uses_the_code_for_logs_only_when_its_belief_is_a_log():
    study = ["dmfp.workflow.compute", "dmfp.studies.size.compute"]
    log = code_named(LogSpec(kind="log", path="dmfp:example.csv"))
    reading = {"dmfp.logs.belief", "dmfp.logs.reading.reader"}
    assert not reading & used_modules(*study)
    assert reading <= used_modules(*study, *log)


def test_the_users_files_count_by_content_and_not_by_place(tmp_path):
    mine = "import numpy\nfrom helper import x"
    first, moved, edited = (
        written(tmp_path / name, mine=mine, helper=f"x = {x}", unused=name)
        for name, x in (("a", 1), ("b", 1), ("c", 2))
    )
    assert {file.name for file in used_files(first)} == {"mine.py", "helper.py"}
    assert fingerprint(f"{first}:f") == fingerprint(moved) != fingerprint(edited)


def test_an_installed_package_of_the_users_is_followed(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    site.mkdir()
    parts = {"mine": "from . import near\nimport lab.far", "near": "", "far": "", "unused": ""}
    written(site / "lab", __init__="", **parts)
    monkeypatch.syspath_prepend(site)
    assert {file.stem for file in used_files("lab.mine:f")} == {"__init__", "mine", "near", "far"}


def test_a_varied_file_and_a_listed_law_are_tracked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, mine="from scipy.stats import t\nlaw = t(5)")
    for name in ("first.csv", "second.csv"):
        (tmp_path / name).touch()
    logs = {"belief": {"kind": "log", "path": "first.csv"}, "vary": {"path": ["second.csv"]}}
    laws = {"reward_laws": {"laws": ["mine.py:law"]}}
    config = checked_config({"sweeps": {"logs": {"discount": 0.9, **logs}}, "studies": laws})
    assert "second.csv" in [path.name for path in files_named(config.sweeps["logs"])]
    assert code_named(config.studies.reward_laws) == ["mine.py:law"]


def test_code_that_cannot_be_read_is_named(tmp_path):
    with pytest.raises(InputError, match=r"mine\.py, line 2"):
        fingerprint(written(tmp_path, mine="x = 1\ndef f(:"))
    with pytest.raises(InputError, match="no file or module"):
        fingerprint(str(tmp_path / "absent.py"))


CORE = ["models", "solvers", "sampling", "theory", "learning"]
ABOVE = ["studies", "workflow"]
BARRED = {
    **{
        name: [*CORE[n + 1 :], "api", "io", "logs", "plotting", *ABOVE]
        for n, name in enumerate(CORE)
    },
    "io": [*CORE[1:], "api", "logs", "plotting", *ABOVE],
    "plotting": ["api", "logs", *ABOVE],
    "api": ABOVE,
    "logs": ABOVE,
    "studies": ["workflow"],
}
# Users look for these on MDP and Belief, so each imports what it needs when it is called.
DOORS = ("from_", "load", "save", "sample", "update")


def imported_folders(node, doors):
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = (f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names)
        yield from (name.split(".")[1] for name in names if name.startswith("dmfp."))
    elif not (
        (isinstance(node, ast.FunctionDef) and node.name.startswith(doors))
        or (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ):
        for child in ast.iter_child_nodes(node):
            yield from imported_folders(child, doors)


@pytest.mark.parametrize("layer", BARRED)
def test_imports_point_one_way(layer):
    paths = list((PACKAGE / layer).rglob("*.py"))
    assert paths
    for path in paths:
        doors = DOORS if layer == "models" and path.stem in ("mdp", "belief") else ()
        reached = set(imported_folders(ast.parse(path.read_bytes()), doors))
        assert not reached.intersection(BARRED[layer]), path
