"""Logs with no next-state column."""

import numpy as np
import pandas as pd
import pytest
from reading_checks import CASES, logged_value, steps_of

import dmfp
from dmfp.logs.reading.reader import read_log


@pytest.fixture
def panel(saved):
    """A file from rows that are parted by spaces."""
    return lambda text: saved(text.replace(" ", "\n").replace("_", " "))


def test_a_shuffled_panel_with_rewards_by_state():
    belief = dmfp.Belief.from_log(CASES / "panel.csv", rewards={1: 1, 2: 0.6, 3: 0.2})
    values = dmfp.solve(belief.mean_mdp, discount=0.9).v.values
    assert values == pytest.approx([6.83044, 6.11160, 5.37926], abs=1e-5)
    assert logged_value(belief, 0.9) == pytest.approx(values[0])
    assert not read_log(CASES / "panel.csv", rewards=1).reading.has_actions


@pytest.mark.parametrize("name", ["id", "Patient_ID", "customer-id", "episode"])
@pytest.mark.parametrize("time", ["year", "period", "t", "Date"])
def test_usual_names(panel, name, time):
    path = panel(f"{name},{time},state 1,2,b 2,1,b 1,1,a 2,2,c")
    assert steps_of(path, rewards=1) == "a>b:1 b>c:1"


DATES = [
    "2024-01-31 2024-02-29 2024-03-31",
    "2024-01-01T00:00:00+01:00 2024-01-02T00:00:00+01:00 2024-01-03T00:00:00+02:00",
    "2023-12 2024-01 2024-02",
    "30/12/2023 31/12/2023 1/1/2024",
    "12/30/23 12/31/23 1/1/24",
    "30.12.2023_18:00 31.12.2023 31.12.2023_06:00",
    "30-Dec-23 31-Dec-23 01-Jan-24",
    "November_2023 December_2023 January_2024",
    "20231230 20231231 20240101",
    "202311 202312 202401",
    "2023Q3 2023Q4 2024Q1",
    "2023M11 2023M12 2024M1",
    "2024-01-01_00:00:00_UTC 2024-01-02_00:00:00_UTC 2024-01-03_00:00:00_UTC",
    "2023-W51 2023-W52 2024-W01",
    "9:30 10:00 10:30",
    "wave_9 wave_10 wave_11",
]


@pytest.mark.parametrize("dates", DATES)
def test_dates_as_people_write_them(panel, dates):
    first, second, third = dates.split()
    path = panel(f"id,date,state 1,{third},c 1,{first},a 1,{second},b")
    assert steps_of(path, rewards=1) == "a>b:1 b>c:1"


@pytest.mark.parametrize(
    "text",
    [
        "id,year,month,state 1,2024,1,c 1,2023,11,a 1,2023,12,b",
        "id,month,year,state 1,Jan,2024,c 1,Nov,2023,a 1,Dec,2023,b",
        "id,year,quarter,state 1,2024,Q1,c 1,2023,Q3,a 1,2023,Q4,b",
        "id,date,time,state 1,2024-01-02,0:00,c 1,2024-01-01,22:00,a 1,2024-01-01,23:00,b",
    ],
)
def test_a_time_in_several_columns(panel, text):
    assert steps_of(panel(text), rewards=1) == "a>b:1 b>c:1"


def test_a_day_that_summer_time_lengthens_is_one_step(saved):
    days = pd.date_range("2024-10-26", periods=3, tz="Europe/Paris")
    frame = pd.DataFrame({"state": list("abc")}, days)
    for source in (frame, saved(frame.to_csv(index_label="date"))):
        assert steps_of(source, rewards=1, step=np.timedelta64(1, "D")) == "a>b:1 b>c:1"


def test_day_and_month_in_doubt(panel):
    path = panel("id,date,state 1,01/02/2024,a 1,02/01/2024,b")
    with pytest.raises(dmfp.InputError, match="date_format as '%d/%m/%Y' or '%m/%d/%Y'"):
        read_log(path, rewards=1)
    assert steps_of(path, rewards=1, date_format="%d/%m/%Y") == "b>a:1"
    assert steps_of(path, rewards=1, date_format="%m/%d/%Y") == "a>b:1"


QUESTIONS = [
    ("state a b a", "no episode, time or done column.*one long run"),
    ("id,state 1,a 2,b 3,a", "one long run"),
    ("mrn,state,done 7,a,0 7,b,0 8,a,0 8,b,1", "'mrn' could be the episode"),
    ("user,session,state 1,1,a 1,1,b 1,2,a 1,2,b", "'user', 'session' could be the episode"),
    ("id,t,state 1,1,a 1,2,b 1,1,c", "line 4: column 't' .*same time"),
    ("t,state 1,a 2,b 1,c 2,a", "whose rows they are"),
    ("id,t,state 1,1,a 1,,b", "line 3: column 't' is empty"),
    ("id,date,state 1,2024-01-30,a 1,2024-02-30,b", "line 3: column 'date' holds '2024-02-30'"),
    ("id,t,visit,state 1,1,2,a 1,2,1,b", "different orders"),
    ("id,day,state 1,0,a 1,7,b 1,14,a 1,28,b", "unequally spaced in 'day', from 7 to 14 .*step"),
    ("id,date,state 1,2024-01-01,a 1,2024-02-01,b 1,2024-03-01,b 1,2024-05-01,a", "unequally"),
    ("id,state,arm 1,a,drug 1,b,drug 2,a,none 2,b,none", r"'arm' could be it.*\(action=arm\)"),
    ("id,state,died 1,a,0 1,b,1", r"\(done=died\)"),
    ("id,state,later 1,a,b 1,b,a", r"\(next_state=later\)"),
    ("id,state,count 1,a,4 1,b,9", "cannot change within"),
    ("id,2020,2021,2022 1,a,b,c", "wide table"),
    ("id,state1,state2,state3 1,a,b,c", "wide table"),
    ("path,conversions ad_>_mail_>_buy,3 ad,4", "whole paths"),
    ("id,journey 1,A-B-C 2,B-A", "whole paths"),
    ("id,state 1,1>2>3 2,2>1", "whole paths"),
    (",1,2 1,.5,.5 2,.1,.9", "transition matrix"),
    ("id,date,state 1,24/01/30,a 1,24/01/31,b 1,24/02/01,c", "'%d/%m/%y' or '%y/%m/%d'"),
    ("from,a,b a,3,1 b,2,2", "transition matrix"),
    ("id,state 1,a 1,dead 1,dead", "'dead' only ever leads to itself.*dead_ends"),
]


@pytest.mark.parametrize(("text", "message"), QUESTIONS)
def test_what_is_in_doubt_gets_a_question(panel, text, message):
    with pytest.raises(dmfp.InputError, match=f"(?s){message}"):
        read_log(panel(text), rewards=1)


def test_one_message_lists_all_that_is_missing(panel):
    path = panel("id,day,arm,score,ended 1,0,x,.5,0 1,5,x,.7,0 1,7,x,.9,1 2,0,y,.1,0")
    with pytest.raises(dmfp.InputError, match="5 things") as raised:
        read_log(path)
    settings = ("(state=", "setting rewards", "(done=ended)", "(action=arm)", "setting step")
    assert all(setting in str(raised.value) for setting in settings)


READINGS = [
    ("state a b a", {"columns": {"episode": None}}, "a>b:1 b>a:1"),
    ("a1,b1,state 1,1,a 1,2,b 1,1,c 1,2,a", {"columns": "episode=a1,b1"}, "a>c:1 b>a:1"),
    ("id,state 1,age>old 1,b", {}, "age>old>b:1"),
    ("id,t,state 1,5,a 2,6,b 3,7,a", {}, "a>b:1 b>a:1"),
    ("t,state,done 0,a,0 1,b,1 0,b,0 1,a,0", {}, "a>b:1 b>!:1 b>a:1"),
    ("state,timeout a,0 b,1 c,0 a,0", {}, "a>b:1 c>a:1"),
    ("id,state,arm 1,a,x 1,b,y", {"columns": {"action": None}}, "a>b:1"),
    ("id,state,done 1,a,0 1,dead,1 2,a,0 2,a,0", {}, "a>!:1 a>a:1"),
    ("id,state,done 1,a,0 1,,1", {}, "a>!:1"),
    ("id,state,done 1,a,0 1,a,1 1,a,1 1,a,1", {}, "a>a:1 a>!:1"),
    ("id,state 1,a 1,dead 1,dead", {"dead_ends": "terminal"}, "a>dead:1 dead>dead:0"),
    ("id,t,state 1,1,a 1,2,b 1,3,NA 1,4,c 1,5,a", {}, "a>b:1 c>a:1"),
    ("id,t,state 1,0,NA 1,1,a 1,2,NA 1,3,b 1,4,NA", {"step": 1}, "a>a:1 a>b:1"),
    ("id,t,state 1,0,a 1,25,b 1,39,c", {"step": "row"}, "a>b:1 b>c:1"),
    ("id,t,state 1,0,a 1,25,b 1,39,a", {"step": 10}, "a>a:1 a>a:1 a>b:1"),
    ("id,t,state,done 1,3,a,0 1,9,b,0 1,18,b,1", {"step": 10}, "a>b:1 b>!:1"),
    ("id,t,state 1,0,a 1,15,dead 2,0,a 2,15,a", {"step": 10}, "a>a:1 a>dead:1 a>a:1"),
    (
        "id,date,state 1,2024-01-31,a 1,2024-02-29,b 1,2024-04-30,a",
        {"step": "1M"},
        "a>b:1 b>b:1 b>a:1",
    ),
    ("id,date,state 1,2024-01-01,a 1,2024-01-09,b 1,2024-01-15,a", {"step": "1W"}, "a>a:1 a>a:1"),
]


@pytest.mark.parametrize(("text", "settings", "steps"), READINGS)
def test_the_steps_of_a_panel(panel, text, settings, steps):
    assert steps_of(panel(text), rewards=1, **settings) == steps


def test_a_grid_keeps_the_total_of_a_reward_column(panel):
    path = panel("id,t,state,reward,done 1,0,a,1,0 1,4,b,2,0 1,25,a,4,1")
    assert steps_of(path, step=10) == "a>b:3 b>b:0 b>!:4"


@pytest.mark.parametrize(
    ("step", "message"),
    [("30D", "holds no dates"), ("fortnight", "a duration such as"), (1e-9, "limit"), (0, "^step")],
)
def test_a_step_that_cannot_be_laid(panel, step, message):
    with pytest.raises(dmfp.InputError, match=message):
        read_log(panel("id,t,state 1,0,a 1,9,b 1,10,a"), rewards=1, step=step)


def test_rewards_by_state_must_cover_the_states_that_are_left(panel):
    path = panel("id,state,done 1,well,0 1,ill,0 1,dead,1")
    assert steps_of(path, rewards={"well": 1, "ill": 0.6}) == "well>ill:1 ill>!:0.6"
    assert steps_of(path, rewards="well=1,ill=0.6,dead=-9") == "well>ill:1 ill>dead:0.6 dead>!:-9"
    with pytest.raises(dmfp.InputError, match=r"no entry for 'ill' \(the log has no 'Ill'\)"):
        read_log(path, rewards={"well": 1, "Ill": 0.6})


def test_only_a_last_row_may_lack_its_action_and_reward(panel):
    text = "id,state,action,reward 1,a,x,1 1,b,y,2 1,c,NA,NA"
    assert steps_of(panel(text)) == "a>b:1 b>c:2"
    for gap, column in (("b,y,", "reward"), ("b,,2", "action")):
        with pytest.raises(dmfp.InputError, match=f"line 3: column '{column}' is empty"):
            read_log(panel(text.replace("b,y,2", gap)))


def test_games_whose_last_rows_pay_are_not_taken_for_cut_offs(rng):
    game = np.repeat(np.arange(40), rng.integers(2, 9, 40))
    last = np.append(np.diff(game) > 0, True)
    rows = {"game": game, "state": rng.integers(0, 3, len(game)), "action": game % 2}
    paid = rows | {"reward": last * rng.choice([-1, 1], len(game))}
    with pytest.raises(dmfp.InputError, match=r"last rows.*dead_ends"):
        read_log(paid)
    belief = dmfp.Belief.from_log(paid, dead_ends="terminal")
    assert logged_value(belief, 1) == pytest.approx(paid["reward"].sum() / 40)
    assert len(read_log(rows | {"reward": rng.random(len(game))}).state) == (~last).sum()


@pytest.mark.parametrize(
    ("extra", "columns"),
    [({"done": [1, 1, 1]}, {}), ({"customer_id": [7, 8, 9]}, {}), ({}, {"next_state": None})],
)
def test_one_step_decisions_need_no_next_state(extra, columns):
    rows = {"state": list("aab"), "action": list("xyx"), "reward": [1, 2, 3]}
    assert steps_of(rows | extra, columns=columns) == "a>!:1 a>!:2 b>!:3"


def test_counts_of_whole_paths(panel):
    path = panel("id,state,count 1,a,3 1,b,3 1,end,3 2,b,1 2,end,1")
    belief = dmfp.Belief.from_log(path, rewards=1, dead_ends="terminal")
    assert logged_value(belief, 1) == pytest.approx(7 / 4)


def test_arrays_of_offline_reinforcement_learning():
    arrays = {
        "observations": np.array([[0, 0], [0, 1], [0, 0], [1, 0], [0, 0], [0, 1]]),
        "actions": np.zeros((6, 1), int),
        "rewards": np.arange(6, dtype=np.float32),
        "terminals": np.array([0, 1, 0, 0, 0, 0], bool),
        "timeouts": np.array([0, 0, 0, 1, 0, 0], bool),
        "metadata": np.array(["made up", "by hand"]),
    }
    assert steps_of(arrays) == "(0, 0)>(0, 1):0 (0, 1)>!:1 (0, 0)>(1, 0):2 (0, 0)>(0, 1):4"
    with pytest.raises(dmfp.InputError, match="differ in length"):
        read_log(arrays | {"rewards": np.zeros(5)})


def test_a_masked_value_is_missing():
    state = np.ma.masked_equal([1, 2, -999, 2, 1], -999)
    with pytest.warns(dmfp.DataWarning, match="missing in 1 row"):
        belief = dmfp.Belief.from_log({"id": [0] * 5, "state": state}, rewards=1)
    assert belief.space.states.tolist() == [1, 2]
    with pytest.raises(dmfp.InputError, match="index 2: column 'reward' is empty"):
        read_log({"id": [0] * 5, "state": [1] * 5, "reward": state})


def test_the_primary_biliary_cirrhosis_trial_against_kaplan_meier(outside_data):
    path = outside_data / "pbc" / "visits.csv"
    columns = {"state": "bili", "done": "ended", "action": None}
    asked = {"columns": columns, "bins": {"bili": [1, 2, 4, 8]}, "rewards": 1 / 12}
    with pytest.raises(dmfp.InputError, match=r"unequally spaced.*step"):
        read_log(path, **asked)
    belief = dmfp.Belief.from_log(path, step=365.25 / 12, **asked)

    ends = pd.read_csv(path).groupby("id").last()
    days = np.arange(3653)[:, None]
    hazard = ((ends.day.values == days) & (ends.ended.values == 1)).sum(1) / (
        ends.day.values >= days
    ).sum(1)
    alive = np.cumprod(1 - hazard)
    for years, published in ((5, 4.17), (10, 6.84)):
        assert alive[: round(365.25 * years)].sum() / 365.25 == pytest.approx(published, abs=0.01)
        # Two standard errors of the Kaplan–Meier figure itself.
        allowed = {5: 0.16, 10: 0.39}[years]
        assert logged_value(belief, 1, horizon=12 * years) == pytest.approx(published, abs=allowed)
