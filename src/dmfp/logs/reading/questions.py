"""What a log's header leaves open. Each question shows the setting that answers it."""

import re
from collections.abc import Iterator

import numpy as np

from dmfp.io.tables.cells import MISSING, is_text, read_flags, texts_of
from dmfp.io.tables.columns import listed, name_key, shown, suggestion
from dmfp.io.tables.table import Column, Table
from dmfp.logs.reading.roles import COUNT_NAMES, PAYING, SUBJECT_NAMES, TIME_NAMES, WEIGHT_NAMES
from dmfp.logs.reading.settings import ReadingSettings

# Too unsure to take as `done`: they may as well mark the end of a recording.
MAY_END = re.compile(
    "(is|has|episode)?(done|end|ended|finished|final|last|terminal|gameover)(flag)?"
)
MAY_BE_EVENT = re.compile("(is|has)?(died|dead|death|event|churn|churned|failed|failure|exit)")
MAY_ACT = re.compile("action|treat|dose|drug|decision|choice|offer|price|move|control|order")
MAY_FOLLOW = re.compile(
    "(next|prev|dest|following)(s|state|obs|ious|ination|iousstate)?|then|to"
    "|(s|state|obs)t?(next|new|after|before|prev|to|end|2)"
)
MAY_EARN = re.compile("revenue|profit|income|sales|earning|margin|benefit|utility|qaly")
MAX_ACTIONS = 30  # labels in a column that is suspected of being the action
SAMPLE = 10_000  # rows


def open_questions(table: Table, asked: ReadingSettings) -> Iterator[str]:
    """The roles that are missing, or that an unused column might play."""
    chosen, unused = asked.columns, [column.name for column in table.others]
    if "state" not in table:
        yield (
            f"no state column among {listed(table.header, 20)}; choose it, or several, with the "
            f"setting columns ({suggestion('state', unused)})"
        )
    elif len(table.roles.get("next_state", table.roles["state"])) != len(table.roles["state"]):
        yield "the state and the next state must have as many columns; see the setting columns"
    paid = [role for role in PAYING if role in table]
    if not paid and asked.rewards is None:
        yield (
            "no reward column; choose one with the setting columns "
            f"({suggestion('reward', unused)}, or cost=NAME), or give the setting rewards: "
            "STATE=NUMBER for each state, or 1 to count the steps"
        )
    if len(chosen.keys() & paid) + (asked.rewards is not None) > 1:
        yield "give only one of a reward column, a cost column and the setting rewards"
    earning = [name for name in unused if MAY_EARN.search(name_key(name))]
    if earning and paid == ["cost"] and asked.rewards is None and not chosen.keys() & PAYING:
        yield (
            f"the costs alone would be minimised, without {listed(earning)}; add a column of their "
            "difference and choose it with the setting columns (reward=NAME), or confirm "
            f"cost={table['cost'].name}"
        )

    following, ending = [], []
    if "next_state" not in table:
        following = [column for column in table.others if could_be_next_state(column, table)]
        if following and "next_state" not in chosen:
            yield _either("next_state", following, "to take the state of the next row")
        if "done" not in table and "done" not in chosen:
            ending = [column for column in table.others if could_be_done(column)]
        if ending:
            yield _either("done", ending, "if it does not mark where the process ends")
    if "action" not in table and "action" not in chosen:
        acting = [c for c in table.others if c not in following + ending and _could_act(c)]
        if acting:
            yield _either("action", acting, "for a Markov chain, which has no actions")


def _either(role: str, columns: list[Column], otherwise: str) -> str:
    names = [column.name for column in columns]
    return (
        f"no {role} column, but {listed(names)} could be it; choose with the setting columns "
        f"({role}={names[0]}), or turn the role off ({role}=, or None in Python) {otherwise}"
    )


def could_be_next_state(column: Column, table: Table) -> bool:
    """By its name, or because its cells are the state's own labels."""
    key = name_key(column.name)
    stems = [name_key(part.name) for part in table.roles.get("state", [])]
    if any(MAY_FOLLOW.fullmatch(name) for name in (key, *(key.replace(s, "state") for s in stems))):
        return True
    if len(table.roles.get("state", ())) != 1 or table["state"].is_vector or column.is_vector:
        return False
    states, own = texts_of(table["state"]), texts_of(column)
    if len(set(own)) < 2:
        return False
    if np.mean(own[:-1] == states[1:]) > 0.7 and np.mean(states[:-1] == states[1:]) < 0.5:
        return True
    words = {text for text in own if not re.fullmatch(r"[-\d.]*", text)} - MISSING
    return len(words) > 1 and len(words.intersection(states)) > len(words) / 2


def could_be_done(column: Column) -> bool:
    key = name_key(column.name)
    return (
        bool(MAY_END.fullmatch(key) or MAY_BE_EVENT.fullmatch(key)) and read_flags(column)[1].all()
    )


def _could_act(column: Column) -> bool:
    key = name_key(column.name)
    if key in {*SUBJECT_NAMES, *TIME_NAMES, *COUNT_NAMES, *WEIGHT_NAMES}:
        return False
    sample = Column(column.name, column.cells[:: max(1, len(column) // SAMPLE)], column.origin)
    labels = len(np.unique(sample.encoded[1]))
    few = labels <= MAX_ACTIONS and (labels <= len(sample) / 2 or is_text(column.cells))
    return labels > 1 and (few or bool(MAY_ACT.search(key)))


def note_possible_ends(table: Table, asked: ReadingSettings) -> None:
    """Where the next state is given, an end column that went unused is no error."""
    if "done" not in table and "done" not in asked.columns:
        table.notes.extend(
            f"column {shown(column.name)} was not used; if it marks where the process ends, name "
            f"it with the setting columns (done={column.name})"
            for column in table.others
            if MAY_END.fullmatch(name_key(column.name))
        )
