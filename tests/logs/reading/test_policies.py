"""Policy tables, and the spelling of their labels in a spreadsheet."""

import csv

import numpy as np
import pandas as pd
import pytest
from small_logs import CLEAN

import dmfp
from dmfp.io.tables.spreadsheet import as_text, csv_bytes
from dmfp.logs.reading.policies import read_policy


def test_policies(saved):
    belief = dmfp.Belief.from_log(saved(CLEAN))

    def read(content):
        return read_policy(saved(content, "policy.csv"), belief)

    policy, strangers = read("State;Action;p\nlow;wait;0,250\nlow;sell;0,750\nhigh;sell;1\nnew;x;1")
    assert (policy.values.tolist(), strangers) == ([[1, 0], [0.75, 0.25]], ["new"])
    for rows, message in {
        "low,wait\nhigh,hold": "line 3: .*no such action; choose from 'sell', 'wait'",
        "low,wait\nhigh,wait": "line 3: .*cannot be valued",
        "low,wait\nlow,sell": "line 3: .*each state once",
        "low,wait\nHigh,sell": "lists 'High', where the log has 'high'",
        "elsewhere,wait": "none of the log's states",
    }.items():
        with pytest.raises(dmfp.InputError, match=message):
            read("state,action\n" + rows)


def test_written_labels_stay_text_in_a_spreadsheet_and_read_back(saved):
    harmed = ["=1+1", "+a", "-x", "@a", "01", "1.0", "1e5", "10-12", "3/4", "MAR1", "true", "'01"]
    plain = ["1", "-1", "0.5", "low", "s01", "may", "低", "X.B", "a,b", "NA"]
    assert [as_text(label) for label in harmed + plain] == [f"'{x}" for x in harmed] + plain
    frame = pd.DataFrame({"state": harmed + plain, "action": plain + harmed})
    log = frame.assign(reward=1, next_state="1").to_csv(quoting=csv.QUOTE_ALL)
    belief = dmfp.Belief.from_log(saved(log))
    policy, _ = read_policy(saved(csv_bytes(frame, ("state", "action")), "policy.csv"), belief)
    assert np.array_equal(policy, belief.space.available)


def test_a_label_that_a_spreadsheet_would_part_is_quoted():
    frame = pd.DataFrame({"state": ["a;=1+1", "b\t=1", 'c"'], "value": [0.5, np.nan, 1e20]})
    written = csv_bytes(frame, ("state",))
    assert written == b'state,value\r\n"a;=1+1",0.5\r\n"b\t=1",\r\n"c""",1e+20\r\n'


def test_a_policy_may_cover_some_states_only(saved):
    belief = dmfp.Belief.from_log(saved(CLEAN))
    frame = pd.DataFrame({"state": ["low"], "action": ["wait"]})
    for source in (saved("state,action\nlow,wait", "p.csv"), frame):
        assert read_policy(source, belief)[0].values.tolist() == [[0, 0], [0, 1]]
    moved = read_policy(frame.assign(share=0.5), belief)[0]
    assert moved.values.tolist() == [[0, 0], [0.25, 0.75]]
    with pytest.raises(dmfp.InputError, match=r"sum to 0\.4"):
        read_policy(frame.assign(probability=0.4), belief)


def test_a_policy_may_use_the_columns_of_its_log(saved):
    log = saved("ward,score,drug,reward,done\nA,1,old,0,1\nA,1,new,1,1\nA,5,old,0,1\nB,1,old,0,1")
    policy = pd.DataFrame({"ward": ["A"], "score": ["score<=2"], "drug": ["new"]})
    for state, bins, label in (
        ("ward", {}, "A"),
        (["ward", "score"], {"score": [2]}, "ward=A & score<=2"),
    ):
        belief = dmfp.Belief.from_log(log, columns={"state": state, "action": "drug"}, bins=bins)
        forms = {"own": policy, "usual": saved(f"state,action\n{label},new", "p.csv")}
        values = dmfp.compare(belief, forms, discount=1, start=label, draws=2)["plugin"]
        assert values.values.tolist() == [1, 1]
