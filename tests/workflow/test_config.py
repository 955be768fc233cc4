"""The config is checked before any job runs, and rules know the code that they use."""

import pytest
import yaml
from snakemake.cli import parse_config
from snakemake.utils import update_config

from dmfp import InputError
from dmfp.paths import workflow_root
from dmfp.workflow.config import STUDIES, checked_config
from dmfp.workflow.fingerprint import used_modules

CONFIGS = workflow_root() / "config"


def overlaid(overlay):
    config = yaml.safe_load((CONFIGS / "config.yaml").read_text(encoding="utf-8"))
    update_config(config, overlay)
    return checked_config(config)


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid_and_run_every_study(path):
    config = overlaid(yaml.safe_load(path.read_text(encoding="utf-8")))
    assert {name for name, block in config.studies if block} == set(STUDIES)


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


def test_fingerprints_cover_what_a_module_imports():
    used = used_modules("dmfp.studies.paper.sampled")
    assert {"dmfp.solvers.bellman", "dmfp.sampling.tally", "dmfp.arrays"} <= used
    assert not [name for name in used if name.startswith(("dmfp.theory", "dmfp.figures"))]


LAYERS = ["models", "solvers", "sampling", "theory", "learning", "api", "studies"]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    sources = workflow_root() / "src"
    paths = (sources / "dmfp" / layer).rglob("[!_]*.py")
    modules = [".".join(path.relative_to(sources).with_suffix("").parts) for path in paths]
    reached = {name.split(".")[1] for name in used_modules(*modules) if "." in name}
    barred = {*LAYERS[LAYERS.index(layer) + 1 :], "figures", "workflow"}
    assert not reached & (barred if layer in ("api", "studies") else barred | {"io", "settings"})
