"""Panels whose columns have unforeseen names are asked about, and not misread."""

import numpy as np
import pandas as pd
import pytest
from reading_checks import steps_of

import dmfp
from dmfp.logs.reading.reader import read_log

MONTHS = pd.date_range("2023-11-01", periods=12, freq="MS")


def histories(ending=0.0):
    """30 customers over 12 periods. `ending` is each row's chance of being the last."""
    rng = np.random.default_rng(0)
    customer, period = np.divmod(np.arange(360), 12)
    frame = pd.DataFrame({"id": customer, "t": period, "state": rng.choice([*"abc"], 360)})
    frame = frame.assign(action=rng.choice([*"xy"], 360), reward=rng.integers(9, size=360))
    if not ending:
        return frame
    frame["done"] = rng.random(360) < ending
    return frame[frame.groupby("id")["done"].cumsum() == frame["done"]]


PLAIN, ENDING = histories(), histories(0.15)
UNTIMED = PLAIN.drop(columns="t")
HOURS = pd.to_timedelta(24 * PLAIN["t"] + PLAIN["id"] / 7, unit="h")
DOUBTFUL = {
    "newest first": (UNTIMED.assign(sold=MONTHS[PLAIN["t"]])[::-1], {"time": "sold"}, PLAIN),
    "a counter": (PLAIN.rename(columns={"t": "cycle"})[::-1], {"time": "cycle"}, PLAIN),
    "a new year": (UNTIMED.assign(month=MONTHS.month[PLAIN["t"]]), {"time": ""}, PLAIN),
    "an end": (ENDING.rename(columns={"done": "quit"}), {"done": "quit"}, ENDING),
    "side by side": (
        ENDING.sort_values("t").drop(columns="t").rename(columns={"id": "shop"}),
        {"episode": "shop"},
        ENDING,
    ),
}


@pytest.mark.parametrize(("frame", "answer", "meant"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_the_question_shows_the_answer(frame, answer, meant):
    ((role, name),) = answer.items()
    with pytest.raises(dmfp.InputError, match=rf"\({role}={name}\)"):
        read_log(frame)
    assert steps_of(frame, columns=answer) == steps_of(meant)


def test_unused_dates_at_unequal_gaps():
    frame = UNTIMED.assign(seen=MONTHS[0] + pd.to_timedelta(PLAIN["t"] ** 2, unit="D"))
    with pytest.raises(dmfp.InputError, match="time=seen"):
        read_log(frame)
    assert steps_of(frame, step="row") == steps_of(PLAIN)


def test_events_of_several_shops_are_not_one_run():
    frame = UNTIMED.rename(columns={"id": "shop"}).assign(timestamp=MONTHS[0] + HOURS)
    with pytest.raises(dmfp.InputError, match="episode=shop"):
        read_log(frame.sort_values("timestamp"), step="row")


def test_measurements_raise_no_doubt():
    rng = np.random.default_rng(1)
    extra = {"age": rng.integers(20, 60, 360), "x": rng.random(360), "rain": rng.random(360) < 0.1}
    assert steps_of(UNTIMED.assign(**extra, born=MONTHS[PLAIN["id"] % 12])) == steps_of(PLAIN)


def test_decisions_of_customers_who_seldom_return():
    frame = UNTIMED.assign(id=np.arange(360) % 340)
    with pytest.raises(dmfp.InputError, match=r"94% of the labels.*next_state="):
        read_log(frame)
    log = read_log(frame, columns={"next_state": None})
    assert log.done.sum() == 360
    assert "one-step" in log.reading.notes[0]


def test_turning_the_next_state_off_keeps_the_ends():
    assert steps_of(ENDING, columns={"next_state": None}) == steps_of(ENDING)


def test_an_outcome_in_every_row_marks_the_last():
    frame = ENDING.assign(done=ENDING.groupby("id")["done"].transform("max"))
    assert steps_of(frame) == steps_of(ENDING)


@pytest.mark.parametrize("first", ["2020-11-15", "2023-11-15"])  # with a week 53, and without
def test_years_and_weeks(first):
    weeks = pd.date_range(first, periods=12, freq="W").isocalendar().iloc[PLAIN["t"]]
    frame = UNTIMED.assign(year=weeks["year"].to_numpy(), week=weeks["week"].to_numpy())
    assert steps_of(frame[::-1]) == steps_of(PLAIN)


def test_a_measurement_called_n_does_not_count_the_rows_of_a_thin_log():
    steps = {"state": range(9), "action": "x", "reward": 1, "next_state": range(1, 10)}
    assert read_log(pd.DataFrame(steps).assign(n=[4, 9, 2, 7, 5, 3, 8, 2, 6])).count is None


def test_a_duration_does_not_move_the_start():
    steps = {"episode": 1, "state": [*"ab"], "action": "x", "reward": 1, "next_state": [*"ba"]}
    assert steps_of(pd.DataFrame(steps).assign(time=[0.7, 0.2])) == steps_of(pd.DataFrame(steps))


def test_costs_beside_revenue_are_not_minimised_unasked():
    frame = PLAIN.rename(columns={"reward": "cost"}).assign(revenue=5.5)
    with pytest.raises(dmfp.InputError, match="costs alone"):
        read_log(frame)
    assert read_log(frame, columns={"cost": "cost"}).reading.costs


def test_a_reward_that_is_never_paid_is_noted():
    rewards = {"a": 1, "b": 1, "c": 0, "dead": -100}
    log = read_log(ENDING.drop(columns="reward"), rewards=rewards)
    assert log.reading.notes == ["no step starts from 'dead', so its reward is never paid"]


def test_a_count_that_could_be_a_measurement_is_noted():
    steps = {"state": [*"abc"], "action": "x", "reward": 1, "next_state": [*"cab"], "n": [4, 9, 2]}
    assert "was read as how many times" in read_log(pd.DataFrame(steps)).reading.notes[0]


def test_a_drift_is_not_taken_for_a_last_step_that_pays():
    assert read_log(PLAIN.assign(reward=PLAIN["reward"] + PLAIN["t"])).done is None
    with pytest.raises(dmfp.InputError, match="last rows"):
        read_log(PLAIN.assign(reward=PLAIN["reward"] + 6 * (PLAIN["t"] == 11)))


def test_a_column_that_parts_the_runs_of_a_log_of_pairs_is_noted():
    pairs = UNTIMED.assign(next_state=PLAIN.groupby("id")["state"].shift(-1)).dropna()
    log = read_log(pairs.rename(columns={"id": "bus"}).assign(x=np.arange(330) % 7))
    assert log.episode is None
    assert [note.split()[0] for note in log.reading.notes] == ["'bus'"]


def test_numbered_episodes_as_exports_spell_them():
    ids = PLAIN["id"].astype(str)
    assert steps_of(PLAIN.assign(id=ids.mask(PLAIN["t"] > 5, ids + ".0"))) == steps_of(PLAIN)
    with pytest.raises(dmfp.InputError, match="holds 'NA'; fill it in"):
        read_log(PLAIN.assign(id=ids.replace("3", "NA")))
    assert read_log(PLAIN.assign(id=("C" + ids).replace("C3", "NA"))).episode.max() == 29
