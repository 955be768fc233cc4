"""The config is checked before any job runs."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from snakemake.cli import parse_config
from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from dmfp import InputError
from dmfp.paths import workflow_root
from dmfp.workflow.config import BUILT_IN_STUDIES, checked_config

CONFIGS = workflow_root() / "config"
FIRST_RELEASE = Path(__file__).parent / "configs_0.1.0"


def overlaid(overlay):
    config = yaml.safe_load((CONFIGS / "config.yaml").read_text(encoding="utf-8"))
    update_config(config, overlay)
    return checked_config(config)


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid_and_run_every_study(path):
    config = overlaid(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert {name for name, block in config.studies if block} == set(BUILT_IN_STUDIES)


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ({"paper": {"draw": 5}}, r"paper\.draw: unknown key; did you mean 'draws'\?"),
        ({"sede": 1}, "sede: unknown key; did you mean 'seed'"),
        ({"studies": {"sise": {}}}, r"studies\.sise: unknown key; did you mean 'size'"),
        ({"jobs": {"size": {"shard": 2}}}, "did you mean 'shards'"),
        (
            {"paper": {"figure1_discount": 1}},
            r"paper\.figure1_discount: .*less than 1, but it is 1",
        ),
        ({"paper": {"draws": True}}, r"paper\.draws: .*a number"),
        ({"paper": {"reward_sd": ".nan"}}, r"paper\.reward_sd"),
        ({"paper": {"shown_state": 50}}, "shown_state"),
        ({"paper": {"states": 5000}}, "at most 250,000,000"),
        ({"studies": {"size": {"states": [5, 5]}}}, r"studies\.size\.states: .*repeat"),
        ({"seed": -1}, "config: seed: "),
        ({"paper": {"draws": "1.25e1"}}, r"paper\.draws: .*fractional"),
        ({"jobs": {"default": {"shards": None}}}, r"jobs\.default\.shards: "),
        (
            {"studies": {"data": {"environments": [{"kind": "grid", "sid": 3}]}}},
            r"grid\.sid: unknown key; did you mean 'side'",
        ),
    ],
)
def test_a_wrong_setting_is_named(overlay, message):
    with pytest.raises(InputError, match=message):
        overlaid(overlay)


def test_numbers_may_arrive_as_text_and_lists_in_any_order():
    config = overlaid({"seed": "7", "paper": {"alpha": "1e-3", "figure2_discounts": ["0.9", 0.5]}})
    assert (config.paper.seed, config.paper.alpha) == (7, 0.001)
    assert config.paper.figure2_discounts == [0.5, 0.9]


def test_null_and_exponents_work_on_the_command_line():
    entries = [
        "paper={draws: 1e2}",
        "studies={size: null, deep_sea: {agents: {psrl: null}}}",
        "datasets={example: null, b: {log: b, discount: 1, horizon: null, prior: ~, start: null}}",
        "jobs={deep_sea: {shards: null}}",
    ]
    config = overlaid(parse_config(entries))
    assert config.paper.draws == 100
    assert config.studies.size is config.datasets["example"] is None
    assert "psrl" not in config.studies.deep_sea.entrants
    assert config.datasets["b"].horizon is config.datasets["b"].prior is None
    assert config.datasets["b"].start == {"null": 1}
    assert config.jobs_of(config.jobs.deep_sea).shards == 1


@pytest.mark.parametrize("name", ["config.yaml", "full.yaml", "test.yaml"])
def test_the_configs_of_the_first_release_still_hold(name):
    stored = yaml.safe_load((FIRST_RELEASE / name).read_bytes())
    config = overlaid(stored)
    assert all(getattr(config.studies, study) for study in stored["studies"])
    assert config.studies.size.draws == stored["studies"]["size"]["draws"]


def from_file(folder, text, *entries):
    """The config as Snakemake hands it over, from a file and then --config."""
    file = folder / "mine.yaml"
    file.write_text(text)
    config = load_configfile(file)
    update_config(config, parse_config(entries))
    return checked_config(config, [file])


@pytest.mark.parametrize("label", ["010", "1_2", "10:30", "0x1F", "+5", "-0", "8"])
def test_labels_stay_as_typed(tmp_path, label):
    entry = f"log: a.csv, discount: 0.9, start: {label}, policies: {{ {label}: b.csv }}"
    config = from_file(tmp_path, f"datasets:\n  {label}: {{ {entry} }}")
    dataset = config.datasets[label]
    assert list(dataset.start) == list(dataset.policies) == [label]


def test_numbers_keep_their_value_however_they_are_typed(tmp_path):
    config = from_file(tmp_path, "paper: {draws: 1_000}\njobs:\n  default:\n    runtime: 1:30")
    assert '"draws":1000' in config.paper.model_dump_json()
    assert str(config.jobs.default.runtime) == "90"


@pytest.mark.parametrize("start", ["[010, 8]", "{010: 1, 8: 2}", "1.10", "no", "2024-01-01"])
def test_a_label_that_yaml_has_lost_is_refused(tmp_path, start):
    with pytest.raises(InputError, match=r"datasets\.example\.start.*(quotes|string)"):
        from_file(tmp_path, f"datasets: {{example: {{start: {start}}}}}")


def test_a_key_that_stands_twice_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: 'paper' is set twice"):
        from_file(tmp_path, "paper: {draws: 10}\npaper: {states: 10}")
    merged = "jobs: {size: &a {shards: 2, runtime: 5}, chaos: {<<: *a, shards: 3}}"
    assert from_file(tmp_path, merged).jobs.chaos.shards == 3


def test_a_study_without_a_schema_gets_numbers_as_numbers(tmp_path):
    (tmp_path / "free.py").write_text("def run(settings): ...")
    text = f"studies: {{mine: {{code: {tmp_path}/free.py, x: 1e-3, top: .inf, id: '01'}}}}"
    block = from_file(tmp_path, text, "studies={mine: {sizes: [5, 8]}}").studies.mine
    passed = block.model_validate_json(block.model_dump_json())
    assert (passed.x, passed.top, passed.id, passed.sizes) == (0.001, float("inf"), "01", [5, 8])


@pytest.mark.parametrize("folder", [2024, "", ".", "a{b}", None, __file__, f"{__file__}/a"])
def test_the_results_must_be_a_folder(folder):
    with pytest.raises(InputError, match=r"config: results: .*folder"):
        overlaid({"results": folder})


TYPED_STUDY = """
from dmfp.schema import Count, Seeded
class Settings(Seeded):
    draws: Count = 5
def run(settings): ...
"""


def test_a_study_of_the_users_has_a_block_like_any_other(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("typed.py").write_text(TYPED_STUDY)
    text = "seed: 3\nstudies: {mine: {code: typed.py}}\njobs: {mine: {shards: 2}}"
    config = from_file(tmp_path, text, "studies={mine: {draws: 7}}")
    assert (config.studies.mine.draws, config.studies.mine.seed) == (7, 3)
    assert config.jobs.mine.shards == 2
    assert from_file(tmp_path, text, "studies={mine: null}").studies.mine is None
    with pytest.raises(InputError, match=r"mine\.draw: unknown key; did you mean 'draws'"):
        from_file(tmp_path, text, "studies={mine: {draw: 7}}")


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("mine", "absent.py", "absent.py does not exist"),
        ("mine", "half", "a file's name ends in .py"),
        ("mine", "half.py", "must define run"),
        ("mine", "half.py:run", "does not define 'run'"),
        ("my study", "half.py", "letters, digits"),
        ("claims", "half.py", "taken"),
        ("Size", "half.py", "taken"),
    ],
)
def test_a_study_that_cannot_run_is_refused(tmp_path, monkeypatch, name, code, message):
    monkeypatch.chdir(tmp_path)
    Path("half.py").write_text("def tasks(settings): ...")
    with pytest.raises(InputError, match=f"studies.{name}: .*{message}"):
        overlaid({"studies": {name: {"code": code}}})


def test_the_default_config_is_checked_without_numpy():
    """Every start of Snakemake pays for what the check loads, and so does every cluster job."""
    check = "from dmfp.workflow.config import checked_config; checked_config({})"
    code = f"import sys; {check}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_varied_label_stays_as_it_was_typed():
    lake = {"kind": "gymnasium", "id": "FrozenLake-v1", "options": {"map_name": "010"}}
    sweep = {
        "belief": lake,
        "discount": 0.9,
        "vary": {"id": ["1_2", "010"], "visits": ["5", "1e1"]},
    }
    checked = overlaid({"sweeps": {"mine": sweep}}).sweeps["mine"]
    assert checked.vary == {"id": ["1_2", "010"], "visits": [5, 10]}
    assert checked.belief.options == {"map_name": "010"}
