"""Files as people save them give the result of a clean one, or one message that names the place."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_logs import CLEAN, HEADER

import dmfp
from dmfp.io.tables import labels, table, text_file
from dmfp.logs.reading.reader import read_log

ROWS = [
    ("low", "wait", 0.5, "high", False),
    ("high", "sell", 1200.25, "low", True),
    ("low", "sell", -3.0, "low", False),
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def rows_of(source, **settings):
    log = read_log(source, **settings)
    columns = log.states[log.state], log.actions[log.action], log.reward, log.states[log.next_state]
    return list(zip(*columns, log.done, strict=True))


def with_header(header):
    return CLEAN.replace(HEADER, header)


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("log.csv", content)
    return buffer.getvalue()


SAVED_OTHERWISE = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "numpy": "# " + CLEAN.replace(",", " "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "typographic minus": CLEAN.replace("-3", "−3"),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Russian": EUROPEAN.replace(";0\n", ";ЛОЖЬ\n").replace(";1\n", ";ИСТИНА\n"),
    "time steps": with_header("state_t,action_t,reward_t,state_t+1,is_terminated"),
    "R's write.table": '"state" "action" "reward" "next_state" "done" "note"\n'
    '"1" "low" "wait" 0.5 "high" FALSE ""\n"2" "high" "sell" 1200.25 "low" TRUE ""\n'
    '"3" "low" "sell" -3 "low" FALSE ""\n',
    "old Mac": CLEAN.replace("\n", "\r"),
    "titles": 'sep=,\nThe "state, action and reward log\n\n,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\nhigh", "\n\n  \n,,,,\nhigh") + ",,\n",
    "joined files": CLEAN.replace("\nhigh", f"\n\ufeff{HEADER}\nhigh"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",high,", ', "high", '),
    "separator after rows": CLEAN.replace("\n", ",\n").replace("done,", "done"),
    "separator after header": with_header(HEADER + ","),
    "notes": CLEAN.replace("\n", ',"two,\nlines"\n').replace('done,"two,\nlines"', "done,note"),
    "a line break in the header": with_header('state,action,"reward\n(EUR)",next_state,done'),
    "notes with commas": CLEAN.replace("\n", ',"one,\ntwo, 3, four, 5, six, 7, eight"\n').replace(
        'done,"one,\ntwo, 3, four, 5, six, 7, eight"', "done,note"
    ),
    "inches and notes": CLEAN.replace("\n", ',5" pipe,"two\nlines"\n').replace(
        'done,5" pipe,"two\nlines"', "done,part,note"
    ),
    "other names": with_header("idstatefrom, ACTION ,Reward (EUR),NextState,terminated"),
    "short names": with_header("s,a,r,s',terminal"),
    "words": CLEAN.replace(",0\n", ",false\n").replace(",1\n", ",TRUE\n"),
    "only the ends marked": CLEAN.replace(",0\n", ",\n"),
}


@pytest.mark.parametrize("kind", SAVED_OTHERWISE)
def test_the_way_of_saving_changes_nothing(saved, kind):
    assert rows_of(saved(SAVED_OTHERWISE[kind])) == ROWS


@pytest.mark.parametrize(
    ("suffix", "pack"),
    [("GZ", gzip.compress), ("bz2", bz2.compress), ("xz", lzma.compress), ("zip", zipped)],
)
def test_compressed_files(saved, suffix, pack):
    packed = pack(CLEAN.encode())
    assert rows_of(saved(packed, f"log.csv.{suffix}")) == ROWS
    with pytest.raises(dmfp.InputError, match="cannot be read"):
        read_log(saved(packed[:-12], f"cut.csv.{suffix}"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved(CLEAN.replace("sell", "café").encode(encoding))
    with pytest.raises(dmfp.InputError, match=r"not utf-8 text.*encoding"):
        read_log(path)
    assert rows_of(path, encoding=encoding)[1][1] == "café"


FAULTS = [
    (CLEAN + "Total,,1197.75,,\n", "line 5: column 'done' is empty|line 5: column 'action'"),
    (CLEAN + "Total: 3 rows\n", "line 5: .* 1 cell, not 5.*column 'action'"),
    (CLEAN.replace("0.5", "0,5"), "line 2: .* 6 cells, not 5.*quotes"),
    (CLEAN.replace("1200", "1,200"), "line 3: .* 6 cells, not 5"),
    ("title\n\n" + CLEAN.replace("\nlow,sell,-3", "\n\nlow,sell,"), "line 7: column 'reward' is e"),
    (CLEAN.replace("-3", "inf"), "line 4: column 'reward' holds inf"),
    (CLEAN.replace("low,1", "low,maybe"), "line 3: column 'done' holds 'maybe'; write true"),
    (CLEAN.replace("0.5,high", "0.5,"), "line 2: column 'next_state' is empty.*dead_ends"),
    (EUROPEAN.replace("1200,25", "1200.25"), "line 3: .*line 2 holds '0,5'.*one decimal mark"),
    (CLEAN.replace("high,0", 'high,"0'), "line 2: a quote opens"),
    (with_header("state,action,reward,next_state,State"), "line 1: columns 1 .* and 5 .*state"),
    ("title\n" + with_header("state,action,gain,next_state,done"), "no reward column"),
    ("ward;drug;gain;then\n1;2;3;4\n", "no state column among 'ward', 'drug'"),
    (with_header("state,action,reward,next_state,count").replace(",1\n", ",-1\n"), "line 3.*count"),
    (with_header("s_t-1,a,r,s_t,done"), "no next_state column"),
    (CLEAN.replace("-3", "-1e308"), "line 4: column 'reward' .*limit"),
    (CLEAN.replace("high,0", '"high,0').replace("low,0", 'low",0'), "line 2: a quote opens"),
    (HEADER, "no rows"),
    ("", "is empty"),
    (CLEAN + "x" * 2**21, "line 5: longer than the limit"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_named_with_its_place(saved, content, message):
    with pytest.raises(dmfp.InputError, match=message):
        read_log(saved(content))


def test_faults_far_into_a_long_file(saved):
    long = CLEAN + "low,wait,1,low,0\n" * 70_000
    assert len(read_log(saved(long + "new,wait,1,low,0\n")).states) == 3
    for last, message in [(b"low,wait,?,low,0", "line 70005: "), (b"\xe9,a,1,b,0", "not utf-8")]:
        with pytest.raises(dmfp.InputError, match=message):
            read_log(saved(long.encode() + last))


@pytest.mark.parametrize(
    "kind", ["notes", "inches and notes", "Windows", "empty rows", "thousands commas"]
)
def test_blocks_may_end_anywhere(saved, monkeypatch, kind):
    for size in range(30, 60, 3):
        monkeypatch.setattr(text_file, "BLOCK", size)
        assert rows_of(saved(SAVED_OTHERWISE[kind])) == ROWS


@pytest.mark.parametrize(("cell", "values"), [("1,250", (1250, 1.25)), ("1.250", (1.25, 1250))])
def test_a_mark_that_could_part_thousands_needs_the_setting(saved, cell, values):
    path = saved(f"state;action;reward;next_state\na;x;7;a\na;x;{cell};a\n")
    with pytest.raises(dmfp.InputError, match=r"line 3: .*decimal"):
        read_log(path)
    assert tuple(read_log(path, decimal=mark).reward[1] for mark in ".,") == values


def with_rewards(cells, separator):
    rows = [HEADER.split(","), *(["s", "a", f'"{cell}"', "s", "0"] for cell in cells)]
    return "\n".join(map(separator.join, rows))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (
            ["$1,200.50", "-$3.00", "($4.00)", " $ (5.00)", " $ -   ", "7"],
            [1200.5, -3, -4, -5, 0, 7],
        ),
        (
            ["1.200,50 €", "-3,00\u00a0€", "-   4,00 € ", " -   € ", "(5 €)"],
            [1200.5, -3, -4, 0, -5],
        ),
        (["5%", "-12,5 %", "(50%)"], [0.05, -0.125, -0.5]),
        (["(2.25)", "3.5-", "1e-3"], [-2.25, -3.5, 0.001]),
        (["1.125", "950"], [1.125, 950]),
        (["1.200", "950.000"], [1.2, 950]),
    ],
)
def test_numbers_in_a_spreadsheet_format(saved, cells, values):
    assert read_log(saved(with_rewards(cells, "\t"))).reward.tolist() == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["$5", "€7"], "line 3: .*line 2 holds '\\$5'"),
        (["5%", "7"], "line 3: .*each number with %"),
        (["$5", "-"], "line 3: .*plain"),
        (["$5", "(-3)"], "line 3: .*plain"),
        (["$5", "$"], "line 3: .*plain"),
        (["2.500 €", "1.200 €"], "line 2: .*thousands or decimals"),
        (["950", "1.200"], "line 3: .*thousands or decimals"),
    ],
)
def test_formats_that_leave_a_number_in_doubt(saved, cells, message):
    with pytest.raises(dmfp.InputError, match=message):
        read_log(saved(with_rewards(cells, "\t")))


def test_columns_can_be_chosen_and_turned_off(saved):
    path = saved(with_header("Ward,action,state,next_state,count"))
    log = read_log(path, columns={"state": "ward", "reward": "state", "count": None})
    facts = vars(log.reading)
    assert (log.reward.tolist(), log.count) == ([0.5, 1200.25, -3], None)
    assert (facts["columns"]["state"], facts["ignored_columns"]) == ("Ward", ["count"])
    for columns, message in [({"done": "end"}, "'end' as the done"), ({"ward": "state"}, "roles")]:
        with pytest.raises(dmfp.InputError, match=message):
            read_log(saved(CLEAN), columns=columns)


def test_an_unused_column_that_may_mark_the_ends_is_noted(saved):
    path = saved(CLEAN.replace("done", "Finished"))
    assert "(done=Finished)" in read_log(path).reading.notes[0]
    for chosen in ("Finished", None):
        assert not read_log(path, columns={"done": chosen}).reading.notes


def test_labels_that_look_alike_are_noted(saved):
    rows = ["(0, 1);x;1;(0,1)", "at risk;x;1;at  risk", "Low;x;1;low", "Up;x;1;up"]
    rows += [";".join(row.split(";")[::-1]).replace(";1;x;", ";x;1;") for row in rows]
    path = saved("\n".join(["state;action;reward;next_state", *rows]))
    (note,) = read_log(path).reading.notes
    assert all(words in note for words in ("'(0,1)'", "'at  risk'", "'Low' and 'low'", "1 more"))


@pytest.mark.parametrize("setting", [{"columns": ["state"]}, {"encoding": None}])
def test_a_setting_of_the_wrong_type_is_named(saved, setting):
    with pytest.raises(dmfp.InputError, match=f"^{next(iter(setting))} "):
        read_log(saved(CLEAN), **setting)


def test_labels_stay_as_typed(saved):
    belief = dmfp.Belief.from_log(saved("state,action,reward,next_state\n01,None,1,1\n1,NA,0,01\n"))
    assert belief.space.states.tolist() == ["01", "1"]
    assert belief.space.actions.tolist() == ["NA", "None"]


@pytest.mark.parametrize(
    ("steps", "states"),
    [
        ("s10>s2 s2>10 10>9 9>-1.5", ["-1.5", "9", "10", "s2", "s10"]),
        ("1>2.0 2>1.0", ["1", "2"]),
        ("1>1.0 1.0>1", ["1", "1.0"]),
        ("X__>__X __X>X__", ["  X", "X  "]),
        ("é>e\u0301", ["é"]),
    ],
)
def test_which_labels_are_one_state_and_their_order(saved, steps, states):
    rows = [step.replace(">", ",a,0,").replace("_", " ") for step in steps.split()]
    log = read_log(saved("\n".join(["state,action,reward,next_state", *rows])))
    assert log.states.tolist() == states


@pytest.mark.parametrize(
    ("flags", "cells", "value"),
    [("done", "0", 10), ("terminated,truncated", "0,1", 10), ("done,truncated", "1,1", 10)],
)
def test_the_end_of_a_recording_is_not_terminal(saved, flags, cells, value):
    rows = [f"state,action,reward,next_state,{flags}"]
    rows += ["s,a,1,s" + ",0" * len(cells.split(","))] * 9 + [f"s,a,1,s,{cells}"]
    belief = dmfp.Belief.from_log(saved("\n".join(rows)))
    assert dmfp.solve(belief.mean_mdp, discount=0.9).v.item() == pytest.approx(value)


@pytest.mark.parametrize(("dead_ends", "value"), [("terminal", 4 / 3), ("unknown", 2)])
def test_an_empty_next_state_is_a_dead_end_on_request(saved, dead_ends, value):
    path = saved("state,action,reward,next_state\ns,a,1,s\ns,a,1,\n")
    result = dmfp.posterior(
        dmfp.Belief.from_log(path, dead_ends=dead_ends), discount=0.5, method="plugin"
    )
    assert result.v_mean.sel(state="s") == pytest.approx(value)


def test_a_data_frame_reads_like_its_file(saved):
    frame = pd.read_csv(saved(CLEAN))
    assert rows_of(frame) == rows_of(frame.set_index(["state", "action"])) == ROWS
    numbered = frame.assign(state=[1, 2, 1], next_state=[2, np.nan, 1])
    log = read_log(numbered)
    assert (log.states.tolist(), log.next_state.tolist()) == ([1, 2], [1, -1, 0])
    with pytest.raises(dmfp.InputError, match="index 1: column 'reward'"):
        read_log(frame.assign(reward=[1, None, 2]))


episodes = st.lists(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 1), st.integers(-5, 5)), min_size=1),
    min_size=1,
    max_size=6,
)


@given(episodes, st.booleans(), st.randoms())
def test_the_logged_policy_is_worth_the_mean_return_in_any_order(runs, numbered, random):
    rows = [
        (f"e{number}", *step, run[t + 1][0] if t + 1 < len(run) else None, t + 1 == len(run))
        for number, run in enumerate(runs)
        for t, step in enumerate(run)
    ]
    random.shuffle(rows)
    frame = pd.DataFrame(rows, columns=["episode", *HEADER.split(",")])
    belief = dmfp.Belief.from_log(frame if numbered else frame.drop(columns="episode"))
    value = dmfp.compare(belief, {"logged": "logged"}, discount=1, draws=2).plugin.item()
    assert value == pytest.approx(frame.reward.sum() / len(runs), abs=1e-8)


@pytest.mark.parametrize(
    ("rows", "value", "note"),
    [
        ("1,a,x,1,b,0 2,a,x,2,,1 1,b,x,3,,1 1,b,x,3,,1 2,b,x,3,,1", 3, "split at each end"),
        ("1,a,x,1,b,0 1,b,x,3,z,1 1,z,x,0,z,1 1,z,x,0,z,1", 4, None),
        ("1,a,x,1,b,0 1,a,x,1,b,0 1,b,x,3,,1 1,b,x,3,,1", 4, "its own label"),
    ],
    ids=["reused labels", "padded", "sorted"],
)
def test_an_episode_label_that_ends_more_than_once(saved, rows, value, note):
    belief = dmfp.Belief.from_log(saved("\n".join([f"episode,{HEADER}", *rows.split()])))
    result = dmfp.compare(belief, {"logged": "logged"}, discount=1, draws=2)
    assert result.plugin.item() == pytest.approx(value)
    assert [note in text for text in belief.evidence.assumptions["notes"]] == [True] * bool(note)


def test_limits_are_stated(saved, monkeypatch):
    for module, limit in [(table, "MAX_ROWS"), (labels, "MAX_LABELS"), (labels, "MAX_PAIRS")]:
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 1)
            with pytest.raises(dmfp.InputError, match=r"limit (is|of) 1\b"):
                read_log(saved(CLEAN))


def test_a_stray_quote_in_a_long_file(saved):
    notes = 'low,wait,1,low,0,"two\nlines"\n' * 50_000
    log = read_log(saved(f'{HEADER},note\nlow,wait,1,low,0,5" pipe\n{notes}'))
    assert len(log.state) == 50_001


def test_an_encrypted_archive_is_refused(saved):
    packed = bytearray(zipped(CLEAN))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(dmfp.InputError, match="encrypted"):
        read_log(saved(bytes(packed), "log.zip"))


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "xlsx", "jsonl", "npz", "jsonl.gz"])
def test_a_damaged_file_of_any_format_is_refused(saved, tmp_path, suffix):
    for path in (saved(CLEAN, f"log.{suffix}"), tmp_path / f"absent.{suffix}"):
        with pytest.raises(dmfp.InputError, match="cannot be read"):
            read_log(path)


@pytest.mark.parametrize("role", HEADER.split(","))
@pytest.mark.parametrize("cell", [{"a": 1}, [[1], [2, 3]], [{"a": 1}], {1}])
def test_a_column_of_objects_is_refused_unless_it_is_unused(saved, role, cell):
    frame = pd.read_csv(saved(CLEAN))
    assert rows_of(frame.assign(info=[cell] * 3)) == ROWS
    with pytest.raises(dmfp.InputError, match=f"column '{role}'"):
        read_log(frame.assign(**{role: [cell] * 3}))


@pytest.mark.parametrize("role", ["reward", "done"])
def test_a_column_of_lists_is_no_number(saved, role):
    with pytest.raises(dmfp.InputError, match=f"column '{role}'"):
        read_log(pd.read_csv(saved(CLEAN)).assign(**{role: [[1, 2]] * 3}))


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(saved, tmp_path):
    frame, path = pd.read_csv(saved(CLEAN)), tmp_path / "log.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["About this export"]]).to_excel(book, sheet_name="notes", header=False)
        for top, part in ((2, frame[:1]), (6, frame[1:])):
            dated = part.assign(seen=pd.Timestamp("2024-01-31"))
            dated.to_excel(book, sheet_name="log", startrow=top, startcol=1, index=False)
    assert rows_of(path) == ROWS
    with pd.ExcelWriter(path, mode="a") as book:
        frame.to_excel(book, sheet_name="more")
    with pytest.raises(dmfp.InputError, match="sheets 'log', 'more'"):
        read_log(path)
    frame.assign(reward=[1, "n/a", 2]).to_excel(path, index=False)
    with pytest.raises(dmfp.InputError, match="row 3: column 'reward' holds 'n/a'"):
        read_log(path)


@pytest.mark.parametrize(
    ("state", "following", "labels"),
    [
        (
            [(0, 0), (0, 1)],
            [tuple(np.array([0, 1])), tuple(np.zeros(2, int))],
            ["(0, 0)", "(0, 1)"],
        ),
        ([(0, 0), (0, 1)], [np.array([0.0, 1.0]), np.zeros(2)], ["(0, 0)", "(0, 1)"]),
        (["(0, 0)", "(0, 1)"], ["(np.int64(0), np.int64(1))", "[0 0]"], ["(0, 1)", "[0 0]"]),
        ([0.1, 0.7], np.float32([0.7, 0.1]), ["0.1", "0.7"]),
        ([0.1, 0.7], np.float32([0.7, 0.1]).astype(float), ["0.1", "0.7"]),
        ([0.1 + 0.2, 1 / 3], np.float32([1 / 3, 0.3]), ["0.3", "0.33333334"]),
    ],
)
def test_equal_labels_are_one_state_whatever_their_types(state, following, labels):
    log = read_log(pd.DataFrame({"state": state, "next_state": following, "a": 0, "reward": 1}))
    assert log.states.tolist() == labels
    assert log.state.tolist() == log.next_state.tolist()[::-1]


def test_a_tuple_names_its_state():
    cells = [tuple(cell) for cell in np.array([[0, 0], [0, 1]])]
    rows = {"state": [(0, 0), (0, 1)], "next_state": cells[::-1], "reward": [3, 0]}
    result = dmfp.compare(dmfp.Belief.from_log(rows), {"now": "logged"}, discount=0.5, start=(0, 0))
    assert result.plugin.item() == pytest.approx(4)
