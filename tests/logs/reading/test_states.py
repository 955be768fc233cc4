"""States in several columns, bins, and measurements that need them."""

import json

import numpy as np
import pandas as pd
import pytest
from reading_checks import steps_of

import dmfp
from dmfp.logs.reading.reader import read_log
from dmfp.logs.reading.settings import ReadingSettings


def run_of(**columns):
    return {"episode": [0] * len(next(iter(columns.values()))), **columns}


def test_bins_are_closed_on_the_right_and_in_order():
    scores = [12, 2, 2.5, -3, 10, 0.1]
    for kind in (float, np.float32):
        log = read_log(
            run_of(state=np.array(scores, kind)), bins={"state": [0.1, 2, 10]}, rewards=1
        )
        assert log.states.tolist() == ["state<=0.1", "0.1<state<=2", "2<state<=10", "state>10"]
        assert [*log.state, log.next_state[-1]] == [3, 1, 2, 0, 2, 0]


@pytest.mark.parametrize("bins", [2, 3, 7])
def test_a_number_of_bins_groups_as_pandas_does(rng, bins):
    values = rng.lognormal(size=200)
    log = read_log(run_of(state=values), bins={"state": bins}, rewards=1)
    assert log.state.tolist() == pd.qcut(values, bins, labels=False)[:-1].tolist()


def test_further_rows_are_read_in_the_same_bins(rng):
    first = read_log(run_of(x=rng.random(99)), columns={"state": "x"}, bins={"x": 3}, rewards=1)
    more = read_log(run_of(x=[0.01, 0.02]), **json.loads(json.dumps(first.reading.settings)))
    assert more.states.tolist() == first.states.tolist()[:1]


def test_a_state_in_several_columns():
    rows = run_of(ward=["w10", "w2", "w2", "w2", "gone"], score=[1, 5, 1, np.nan, np.nan])
    for state in (["ward", "score"], "ward,score"):
        log = read_log(rows, columns={"state": state}, bins={"score": [2]}, rewards=1)
        assert log.states.tolist() == [
            "ward=w2 & score<=2",
            "ward=w2 & score>2",
            "ward=w10 & score<=2",
        ]
    rows["score"][3] = 1  # no ward but "gone" ever lacks a score
    steps = steps_of(rows, columns={"state": ["ward", "score"]}, rewards=1)
    assert steps.endswith("ward=w2 & score=1>ward=gone:1")


def test_the_next_state_follows_the_columns_and_the_bins_of_the_state():
    rows = {"x": [1, 5], "y": [0, 1], "next_x": [6, 0], "y_next": [1, 0], "reward": [1, 2]}
    log = read_log(rows, columns={"state": ["x", "y"]}, bins={"x": [3]})
    assert log.states.tolist() == ["x<=3 & y=0", "x>3 & y=1"]
    assert log.next_state.tolist() == [1, 0]


def test_vectors_take_bins_entry_by_entry(saved):
    vectors = np.array([[0.5, 3.0], [-0.5, 1.0], [0.25, 1.0]])
    frame = pd.DataFrame(run_of(obs=list(vectors)))
    tuples = frame.assign(obs=[*map(tuple, vectors.tolist())])
    for source in (run_of(obs=vectors), frame, tuples, saved(frame.to_csv(index=False))):
        log = read_log(source, bins={"obs[0]": [0], "obs": [2]}, rewards=1)
        assert log.states[log.state].tolist() == ["obs[0]>0 & obs[1]>2", "obs[0]<=0 & obs[1]<=2"]


@pytest.mark.parametrize("role", ["state", "action"])
@pytest.mark.parametrize("shape", [(3000,), (3000, 4)])
def test_measurements_as_labels_are_refused(rng, role, shape):
    rows = run_of(state=np.arange(3000) % 3, action=np.zeros(3000)) | {role: rng.random(shape)}
    with pytest.raises(dmfp.InputError, match=f"column '{role}' has 3,000 .*setting bins"):
        read_log(rows, rewards=1)
    assert len(read_log(rows, rewards=1, bins={role: 2}).state) == 2999


def test_a_fine_grid_is_no_measurement():
    assert not read_log(run_of(state=np.arange(3000) / 8), rewards=1).reading.notes


def test_bins_for_a_column_that_is_not_in_the_state():
    with pytest.raises(dmfp.InputError, match=r"bins has 'age'.*\(state=state,age\)"):
        read_log(run_of(state=[1, 2], age=[3.5, 4.5]), bins={"age": 2}, rewards=1)


@pytest.mark.parametrize(
    ("key", "texts", "value"),
    [
        (
            "columns",
            ["state=ward,score,time=visit", "done="],
            {"state": "ward,score", "time": "visit", "done": None},
        ),
        ("bins", ["score=1,2,4,age=5", "dose=[2]"], {"score": [1, 2, 4], "age": 5, "dose": [2]}),
        ("rewards", ["x<=1=2,a=1 & x>1=-0.5", "b, c=3"], {"x<=1": 2, "a=1 & x>1": -0.5, "b, c": 3}),
        ("rewards", ["1"], 1),
        ("step", "30", 30),
    ],
)
def test_the_text_of_an_option_is_its_setting(key, texts, value):
    assert getattr(ReadingSettings.checked({key: texts}), key) == value


@pytest.mark.parametrize(
    "setting",
    [{"bins": {"x": [2, 1]}}, {"bins": {"x": 2.5}}, {"bins": 5}, {"rewards": {"a": np.nan}}],
)
def test_a_setting_that_makes_no_sense_is_named(setting):
    with pytest.raises(dmfp.InputError, match=f"^{next(iter(setting))} should"):
        ReadingSettings.checked(setting)


def test_rewards_for_a_state_in_several_columns():
    rows, columns = run_of(ward=list("ABAB"), level=[1, 1, 2, 2]), {"state": ["ward", "level"]}
    for rewards in ({"ward=A": 5, "ward=B": 7}, {("A", 1): 5, ("B", 1): 7, "ward=A & level=2": 5}):
        assert read_log(rows, columns=columns, rewards=rewards).reward.tolist() == [5, 7, 5]
    with pytest.raises(dmfp.InputError, match="no entry for 'ward=A & level=1'"):
        read_log(rows, columns=columns, rewards={"ward=A": 5, "level=1": 7})
    with pytest.raises(dmfp.InputError, match="column 'level' is empty"):
        read_log(rows | {"level": [None] * 4}, columns=columns, rewards=1)
