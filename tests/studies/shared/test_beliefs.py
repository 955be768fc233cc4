import numpy as np
import pytest
from claim_checks import run_study

import dmfp
from dmfp.errors import InputError
from dmfp.studies.shared.beliefs import described_belief
from dmfp.workflow.config import checked_config


def paper_belief(belief, **beside):
    return described_belief(checked_config({"paper": {"belief": belief, **beside}}).paper.belief, 0)


def test_a_blocks_keys_fill_in_only_what_the_description_leaves_out():
    assert paper_belief({"kind": "garnet", "actions": 3}, states=7).space.shape == (7, 3)
    assert paper_belief({"kind": "grid", "states": "16"}, states=7).space.shape == (16, 4)


def test_more_visits_come_from_the_same_mdp():
    garnet = {"kind": "garnet", "states": 6, "reward_noise": 0}
    few, many = (paper_belief(garnet | {"visits": visits}) for visits in (2, 200))
    np.testing.assert_array_equal(few.reward_mean, many.reward_mean)
    assert (many.concentration == 200).all()


def test_gymnasium_options_may_arrive_as_text():
    pytest.importorskip("gymnasium")
    lake = {"kind": "gymnasium", "id": "FrozenLake-v1"}
    firm = paper_belief(lake | {"options": {"is_slippery": "false"}})
    assert len(firm.counts) == 16 * 4 < len(paper_belief(lake).counts)
    with pytest.raises(InputError, match="cannot make"):
        paper_belief(lake | {"id": "FrozenLak-v1"})


def test_a_study_sees_the_belief_of_a_log_that_the_library_sees(saved):
    """It has the widened reward noise, which the log's bare counts lack."""
    rows = ["a,x,1,b", "a,y,1.1,b", "b,x,0,a", "b,x,4,a", "b,y,2,a"]
    log = saved("\n".join(["state,action,reward,next_state", *rows * 3]))
    described = [{"kind": "log", "path": str(log)}]
    data = run_study("soft_uncertainty", beliefs=described, temperatures=[0.1], draws=10)
    dmfp_mean, plugin_mean = (
        dmfp.posterior(dmfp.Belief.from_log(log), discount=0.9, method=method).q_mean
        for method in ("dmfp", "plugin")
    )
    assert data.gap_cold.item() == pytest.approx((dmfp_mean - plugin_mean).mean().item())
