"""The DeepSea study, and the settings of its agents."""

import pytest
from claim_checks import DEFAULTS, run_study
from pydantic import ValidationError

from dmfp.learning.rules import TUNED
from dmfp.studies.shared.exploration_settings import AgentSettings


def test_study_tells_directed_exploration_from_dithering():
    agents = {name: DEFAULTS["studies"]["deep_sea"]["agents"][name] for name in ("dmfp", "rmax")}
    agents |= {"dither": {"rule": "epsilon_greedy", "epsilon": 0.1, "max_seeds": 2}, "psrl": None}
    data = run_study("deep_sea", sizes=[7, 8], episodes=60, seeds=3, agents=agents)
    assert data.regret.dims == ("agent", "size", "seed")
    assert data.regret.count("seed").values.tolist() == [[3, 3], [3, 3], [2, 2]]
    assert all("long_name" in variable.attrs for variable in data.variables.values())
    assert (data.search <= data.regret).sum() == data.search.count() == data.regret.count()
    assert (data.regret.sel(agent=["dmfp", "rmax"]) < 1.5 * data.cover).all()
    assert (data.regret.sel(agent="dither").min("seed") > 2 * data.cover).all()


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"rule": "psrl", "bonus": 1}, "psrl takes no setting"),
        ({"rule": "psrl", "tuned": True, "bonus": 1}, "psrl takes no setting"),
        ({"rule": "dmfp", "bonus": 1}, "dmfp takes spread and bonus"),
        ({"rule": "epsilon_greedy", "epsilon": 2}, "less than or equal to 1"),
    ],
)
def test_settings_must_fit_the_rule(block, message):
    with pytest.raises(ValidationError, match=message):
        AgentSettings(**block)


@pytest.mark.parametrize("rule", TUNED)
def test_written_settings_replace_tuned_ones(rule):
    assert AgentSettings(rule=rule, tuned=True, softness=0).options == TUNED[rule] | {"softness": 0}
