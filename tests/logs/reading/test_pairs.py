"""Logs that name each next state: costs, counts, episodes, ends and missing values."""

import numpy as np
import pandas as pd
import pytest
from reading_checks import CASES, logged_value, steps_of

import dmfp
from dmfp.logs.reading.reader import read_log
from dmfp.paths import located

HEADER = "state,action,reward,next_state"


def test_costs_are_minimised():
    belief = dmfp.Belief.from_log(CASES / "costs.csv", dead_ends="terminal")
    best = dmfp.solve(belief.mean_mdp, discount=0.97)
    assert best.policy.sel(action="old", state=["well", "sick"]).values.tolist() == [1, 1]
    assert best.v.sel(state="well") == pytest.approx(-8488.38, abs=0.005)
    assert read_log(CASES / "costs.csv").reading.costs


def test_a_reward_wins_over_a_cost_unless_the_cost_is_chosen(saved):
    path = saved(f"{HEADER},cost\na,x,2,a,5\n")
    assert (steps_of(path), read_log(path).reading.costs) == ("a>a:2", False)
    assert steps_of(path, columns={"cost": "cost"}) == "a>a:-5"
    assert steps_of(path, rewards={"a": 7}) == "a>a:7"
    with pytest.raises(dmfp.InputError, match="only one of"):
        read_log(path, columns={"cost": "cost"}, rewards=1)


def test_counts_beside_an_episode_that_stands_for_many_runs():
    belief = dmfp.Belief.from_log(CASES / "counted_paths.csv", dead_ends="terminal")
    assert logged_value(belief, 1) == pytest.approx(0.165)


def test_the_example_grouped_within_its_episodes_and_sorted():
    rows = pd.read_csv(located("dmfp:example.csv"), skiprows=1)
    grouped = rows.groupby(list(rows), dropna=False).size().rename("count").reset_index()
    values = [logged_value(dmfp.Belief.from_log(log), 0.95) for log in (rows, grouped)]
    assert values == pytest.approx([160.68] * 2, abs=0.005)
    assert read_log(grouped).episode.max() == read_log(rows).episode.max()


@pytest.mark.parametrize("name", ["n", "Freq", "weight", "frequency"])
def test_other_names_of_a_count(name):
    paths = pd.read_csv(CASES / "counted_paths.csv")
    merged = paths.groupby(["from", "to", "reward", "action"])["count"].sum().rename(name)
    log = read_log(merged.reset_index())
    if name in ("n", "Freq"):
        belief = dmfp.Belief.from_log(merged.reset_index(), dead_ends="terminal")
        assert (logged_value(belief, 1), log.reading.notes) == (pytest.approx(0.165), [])
    else:
        assert log.count is None
        assert f"(count={name})" in log.reading.notes[0]


@pytest.mark.parametrize("n", [[1, 2, 3, 4], [7, 3, 9, 2]], ids=["row numbers", "repeated rows"])
def test_a_column_n_that_is_no_count(n):
    states = list("abcd" if n[0] == 1 else "aaab")
    rows = {"state": states, "action": ["x"] * 4, "next_state": ["a"] * 4, "n": n}
    assert read_log(rows | {"reward": [0.1, 0.2, 0.3, 0.4]}).count is None


def test_an_end_that_is_not_flagged_gets_a_question():
    path = CASES / "unflagged_end.csv"
    with pytest.raises(dmfp.InputError, match=r"enters 'dead' 90 times.*dead_ends"):
        read_log(path)
    mdp = dmfp.Belief.from_log(path, dead_ends="terminal").mean_mdp
    assert dmfp.solve(mdp, discount=0.9).q.sel(state="sick", action="risky") == pytest.approx(0.09)
    rare = pd.read_csv(path).assign(count=[2, 10, 80, 20, 90])
    assert len(read_log(rare).state) == 5


def walk(rng, reset):
    """Episodes of six steps up a ladder, each cut off by a time limit."""
    rows = []
    for _ in range(20):
        states = np.append(0, np.cumsum(rng.integers(1, 3, 6)) % 3 + 1)
        states[-1] = 0 if reset else states[-1]
        rows += [(states[t], "x", 1, states[t + 1], False, t == 5) for t in range(6)]
    return pd.DataFrame(rows, columns=[*HEADER.split(","), "terminated", "truncated"])


@pytest.mark.parametrize("reset", [True, False])
def test_the_reset_after_a_time_limit_is_no_transition(rng, reset):
    log = read_log(walk(rng, reset))
    assert "0" not in log.states[log.next_state].astype(str)
    assert ("(empty)" in log.states.tolist(), bool(log.reading.notes)) == (reset, reset)


def test_a_task_that_goes_on_through_its_time_limits_keeps_every_row(rng):
    states = rng.integers(0, 12, 601)
    rows = {"state": states[:-1], "next_state": states[1:], "timeout": np.arange(600) % 4 == 3}
    log = read_log(rows, rewards=1)
    assert (len(log.state), log.reading.notes) == (600, [])


@pytest.mark.parametrize("cell", ["", "NA"])
@pytest.mark.parametrize("dead_ends", [None, "terminal", "unknown"])
def test_a_truncated_row_with_no_next_state_is_a_cut_off(saved, cell, dead_ends):
    path = saved(f"{HEADER},terminated,truncated\ns,a,1,s,0,0\ns,a,1,{cell},0,1\n")
    belief = dmfp.Belief.from_log(path, dead_ends=dead_ends)
    assert logged_value(belief, 0.9) == pytest.approx(10)


def test_na_beside_a_next_state_column_is_a_label_with_a_warning(saved):
    with pytest.warns(dmfp.DataWarning, match="'NA' was read as a state"):
        belief = dmfp.Belief.from_log(saved(f"{HEADER}\nEU,x,1,NA\nNA,x,1,EU\n"))
    assert belief.space.states.tolist() == ["EU", "NA"]
    assert not read_log(saved(f"{HEADER},done\nEU,x,1,NA,1\n")).reading.notes


def test_a_time_column_orders_the_rows_of_each_customer(saved):
    rows = ["7,2024-02-01,b,x,2,a", "8,2024-01-01,b,x,3,b", "7,2024-01-01,a,x,1,b"]
    log = read_log(saved("\n".join([f"customer_id,date,{HEADER}", *rows])))
    assert (log.reward.tolist(), log.episode.tolist()) == ([1, 2, 3], [0, 0, 1])
    assert log.time.tolist() == [19723, 19754, 19723]


@pytest.mark.parametrize("cells", ["01/02/2024 03/02/2024", "soon later", "12.5 3.1", " 4"])
def test_a_time_column_does_not_disturb_a_log_that_is_in_order(saved, cells):
    first, second = cells.split(" ")
    path = saved(f"episode,time,{HEADER}\n1,{first},a,x,1,b\n1,{second},b,x,2,c\n")
    assert steps_of(path) == steps_of(path, columns={"time": "time"}) == "a>b:1 b>c:2"


def test_a_row_number_is_no_episode_and_nor_is_a_label_of_unrelated_rows(rng):
    state, following = rng.integers(0, 9, (2, 200))
    rows = {"state": state, "action": state % 2, "reward": state, "next_state": following}
    assert read_log(rows | {"id": np.arange(200)}).episode is None
    log = read_log(rows | {"user": np.arange(200) // 20})
    assert log.episode is None
    assert "(episode=user)" in log.reading.notes[0]


def test_the_episodes_of_one_customer_stay_together(saved):
    log = read_log(saved(f"user,{HEADER},done\nu,a,x,1,b,0\nu,b,x,1,,1\nu,b,x,1,,1\nv,a,x,1,,1\n"))
    assert (log.episode.tolist(), log.subject.tolist()) == ([0, 0, 1, 2], [0, 0, 0, 1])


def test_unused_columns_become_a_few_groups_each(rng, saved):
    size = 600
    frame = pd.DataFrame({"state": 0, "action": 0, "reward": rng.random(size), "next_state": 0})
    frame = frame.assign(
        age=np.where(np.arange(size) % 9, rng.random(size), np.nan),
        shop=rng.zipf(1.5, size).astype(str) + np.array("s"),
        joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, size), "D"),
        receipt=[f"r{row}" for row in range(size)],
        row=np.arange(size),
        same=1,
    )
    for source in (frame, saved(frame.to_csv(index=False))):
        groups = read_log(source).covariates
        assert {name: len(set(codes)) for name, codes in groups.items()} == {
            "age": 11,
            "shop": min(30, (frame.shop.value_counts() > 1).sum() + 1),
            "joined": 10,
        }
        assert frame.joined.groupby(groups["joined"]).max().is_monotonic_increasing


@pytest.mark.parametrize("dropped", [[], ["episode"]])
def test_counts_called_n_that_were_not_merged_fully(dropped):
    paths = pd.read_csv(CASES / "counted_paths.csv").rename(columns={"count": "n"})
    belief = dmfp.Belief.from_log(paths.drop(columns=dropped), dead_ends="terminal")
    assert logged_value(belief, 1) == pytest.approx(0.165)


def test_a_measurement_called_n_in_a_log_of_single_steps(rng):
    states = rng.integers(0, 4, 31)
    rows = {"state": states[:-1], "next_state": states[1:], "n": rng.permutation(30) + 50}
    assert read_log(rows, rewards=1).count is None


def test_counts_with_thousands_marks_or_a_slip(saved):
    text = "from;to;reward;n\na;b;0;1.040\nb;a;1;950\nb;b;1;3\n"
    assert read_log(saved(text)).count.tolist() == [1040, 950, 3]
    with pytest.raises(dmfp.InputError, match="line 2: column 'n' holds 'many'"):
        read_log(saved(text.replace("1.040", "many")))
