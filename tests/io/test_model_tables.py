"""Tables of a known model."""

import pytest

import dmfp

MODEL = "state,action,next_state,probability,reward,done\n"


def test_a_model_table_adds_repeated_rows_and_ends_at_done(saved):
    rows = "s,loop,s,1,-1,0\ns,try,s,.25,-1,0\ns,try,s,.25,-1,0\ns,try,goal,.5,-1,1\n"
    mdp = dmfp.MDP.from_table(saved(MODEL + rows))
    assert dmfp.solve(mdp, discount=1).v.to_series().to_dict() == {"s": pytest.approx(-2)}
    with pytest.raises(dmfp.NeverEndsError, match="never ends from state 's'"):
        dmfp.solve(mdp, discount=1, policy=[[1, 0]])


def test_faults_of_a_model_table(saved):
    with pytest.raises(dmfp.InputError, match=r"line 3: .*state 't' and action 'a' sum to 0\.9"):
        dmfp.MDP.from_table(saved(MODEL + "s,a,t,1,0,0\nt,a,s,.9,0,0\n"))
    path = saved(MODEL + "s,a,t,1,3,0\n")
    with pytest.raises(dmfp.InputError, match=r"line 2: .*'t'; that state has no rows"):
        dmfp.MDP.from_table(path)
    ending = dmfp.MDP.from_table(path, dead_ends="terminal")
    assert dmfp.solve(ending, discount=1).v.values.tolist() == [3, 0]


def test_a_model_table_asks_about_a_misspelt_dead_end_and_warns_of_other_lookalikes(saved):
    with pytest.raises(dmfp.InputError, match="are 'Low' and 'low' one state"):
        dmfp.MDP.from_table(saved(MODEL + "low,a,Low,1,1,0\n"), dead_ends="terminal")
    with pytest.warns(dmfp.DataWarning, match="'Low' and 'low' were read as different states"):
        dmfp.MDP.from_table(saved(MODEL + "low,a,Low,1,1,0\nLow,a,low,1,1,0\n"))
    with pytest.raises(dmfp.InputError, match=r"column 'reward' .*limit"):
        dmfp.MDP.from_table(saved(MODEL + "s,a,s,1,1e308,0\n"))
