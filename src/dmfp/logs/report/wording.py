"""The sentences of a report, which the summary and the page share."""

import textwrap
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import pandas as pd

from dmfp.io.tables.columns import listed, shown
from dmfp.logs.evidence import Coverage
from dmfp.logs.findings import Facts, StartStates
from dmfp.logs.log import Reading
from dmfp.logs.report.formats import Precision, chance, counted, part, printable, sentence
from dmfp.logs.report.tables import Tables
from dmfp.logs.settings import OWN_POLICIES

CALIBRATED_VISITS = 50  # the median at which the calibration study checks the intervals
TOSS_UP = 0.6  # a lesser chance of helping is not worth a trial
MAX_COLUMN_CHECKS = 2  # that fail, and get a paragraph each in the summary
PASSED, FAILED, UNCHECKED = "passed", "failed", "not checked"
START_RULES = {
    "given": "as set",
    "episodes": "where the episodes start",
    "states never entered": "the states that the log never enters",
    "state frequencies": "every state, as often as the log is in it",
}


def gain_word(tables: Tables) -> str:
    return "saving" if tables.measure == "cost" else "gain"


def subject(tables: Tables) -> str:
    """The log's name, without folders that mean nothing to the next reader."""
    return printable(PurePath(tables.findings.settings["log"] or "The log").name)


def question(tables: Tables) -> str:
    """What the numbers measure."""
    settings = tables.findings.settings
    asked = [f"discount {settings['discount']:.15g}"]
    asked += [f"horizon {settings['horizon']:,}"] if settings["horizon"] is not None else []
    asked += [f"temperature {settings['temperature']:g}"] if settings["temperature"] else []
    return f"{tables.measure} from the start states, {', '.join(asked)}"


def verdict(tables: Tables) -> list[str]:
    """What to do, in one sentence, and then what that rests on."""
    digits = Precision.of(tables.policies["mean"], tables.policies["sd"])
    said = list((_no_change if tables.changes.empty else _change)(tables, digits))
    said += _better_policy(tables, digits)
    words = outcomes(tables)
    if failed := int((words == FAILED).sum()):
        made = counted(int((words != UNCHECKED).sum()), "check")
        said += [f"The log failed {failed} of {made}, so its states miss something: see Checks."]
    return said


def _no_change(tables: Tables, digits: Precision) -> Iterator[str]:
    logged, measure = tables.policies.iloc[0], tables.measure
    now, interval = digits.number(logged["mean"]), digits.interval(logged["q05"], logged["q95"])
    if not tables.findings.facts.reading.has_actions:
        yield f"The {measure} from the start is {now}."
        yield f"Its 90% interval is {interval}."
        yield "The log has no actions, so there is nothing to advise."
        return
    yield "Change nothing."
    if not tables.has_choices:
        yield "The log has one action in each state, so there is nothing to compare."
    else:
        withheld = sentence(tables.findings.advice.attrs.get("withheld", ""))
        yield withheld or "The log does not show that any change would help."
    yield f"As logged, the {measure} from the start is {now} (90% interval {interval})."


def _change(tables: Tables, digits: Precision) -> Iterator[str]:
    logged, advised = tables.policies.iloc[0], tables.policies.iloc[1]
    coverage, parts = tables.findings.facts.coverage, tables.changes.groupby("state")
    where = f"{parts.ngroups:,} of {counted(coverage.states - coverage.terminal_states, 'state')}"
    clear = advised["gain_q05"] > 0
    if clear:
        yield f"Change what is done in {where}."
    else:
        yield f"A change in {where} may help, but this log is not enough to show it."
    yield (
        f"The expected {gain_word(tables)} is {_gain(advised, digits)} on a logged "
        f"{tables.measure} of {digits.number(logged['mean'])}, and the chance that it helps is "
        f"{chance(advised['prob_beats_logged'])}."
    )
    if idle := int((parts["share_of_gain"].sum() == 0).sum()):
        yield f"The changes in {counted(idle, 'state')} add nothing from this start."
    if advised["prob_beats_logged"] < TOSS_UP:
        yield "That is no better than a toss-up, so gather more rows before you act."
    elif not clear:
        yield "Try it on a part first."


def _better_policy(tables: Tables, digits: Precision) -> Iterator[str]:
    """A policy of the user's own that clearly helps, where the advice does not or helps less."""
    advised, own = tables.policies.iloc[1], tables.policies.iloc[len(OWN_POLICIES) :]
    own = own[(own["gain_q05"] > 0) & (own["gain_mean"] > advised["gain_q95"])]
    if len(own):
        best = own.loc[own["gain_mean"].idxmax()]
        yield (
            f"But your policy {shown(best['policy'])} shows a {gain_word(tables)} of "
            f"{_gain(best, digits)}, which holds only if it was not chosen from this log."
        )


def _gain(policy: pd.Series, digits: Precision) -> str:
    interval = digits.interval(policy["gain_q05"], policy["gain_q95"])
    return f"{digits.number(policy['gain_mean'])} (90% interval {interval})"


def by_action(tables: Tables, most: int = 4) -> str:
    """Many changes in a sentence."""
    groups = tables.increases.groupby("action")["share_of_gain"]
    totals = groups.agg(["sum", "size"]).sort_values("sum", ascending=False, kind="stable")
    parts = [
        f"{shown(action)} in {counted(states, 'state')} ({part(share)})"
        for action, share, states in totals.head(most).itertuples()
    ]
    parts += [f"{len(totals) - most:,} more"] * (len(totals) > most)
    return f"By action, with its share of the {gain_word(tables)}: {', '.join(parts)}."


def remarks(tables: Tables) -> list[str]:
    """How each policy's numbers were made, where that was not the usual way."""
    policies = tables.distinct_policies
    named: dict[str, list[str]] = {}
    for name, remark in zip(policies["policy"], policies["remark"], strict=True):
        named.setdefault(remark, []).append(printable(name))
    told = [f"{', '.join(names)}: {remark}" for remark, names in named.items() if remark]
    return told + list(map(sentence, tables.findings.facts.policy_notes))


def outcomes(tables: Tables) -> pd.Series:
    """The word for each check's result."""
    checks = tables.checks
    words = pd.Series(PASSED, checks.index).mask(checks["p_value"].isna(), UNCHECKED)
    return words.where(checks["passed"], FAILED)


def checks(tables: Tables) -> list[str]:
    """A paragraph for each check that failed, and one on the others."""
    table, words = tables.checks, outcomes(tables)
    failed = table[words == FAILED]
    columns = failed[failed["check"].str.startswith("column ")].sort_values("size", ascending=False)
    many = len(columns) > MAX_COLUMN_CHECKS
    apart = failed.drop(columns.index) if many else failed
    told = [f"Failed, {row.check}. {row.finding} {row.suggestion}" for row in apart.itertuples()]
    if many:
        names = columns["check"].str.removeprefix("column ")
        sizes = ", ".join(map("{} ({})".format, map(shown, names), map(part, columns["size"])))
        told += [
            f"Failed, unused columns. These explain part of the outcomes' variance: {sizes}. Add "
            "to the state any that is known before the action is chosen."
        ]
    others = [
        sentence(f"{word}: {', '.join(names)}")
        for word in (PASSED, UNCHECKED)
        if (names := table["check"][words == word].tolist())
    ]
    return [*told, " ".join([*others, *unseen(tables)])]


def unseen(tables: Tables) -> list[str]:
    """What no check can see. It is about the choice of actions, so a chain is spared it."""
    return [tables.findings.checks.attrs["unseen"]] * tables.has_choices


def assumptions(tables: Tables) -> dict[str, str]:
    """What was read and assumed, by heading."""
    facts, settings = tables.findings.facts, tables.findings.settings
    sections = {
        "Notes": map(sentence, facts.reading.notes),
        "Start": _start(facts.start),
        "Log": _coverage(facts.coverage, facts.reading),
        "Columns": _columns(facts.reading),
        "Dead ends": _dead_ends(facts.coverage),
        "Method": _method(facts, settings, tables.has_choices),
    }
    return {title: text for title, said in sections.items() if (text := " ".join(said))}


def _start(start: StartStates) -> Iterator[str]:
    examples = start.examples[:3]
    more = f" and {start.count - len(examples):,} more" if start.count > len(examples) else ""
    yield f"{listed(examples)}{more}: {START_RULES[start.rule]}."


def _coverage(log: Coverage, reading: Reading) -> Iterator[str]:
    rows, has_actions = reading.rows or log.rows, reading.has_actions
    sizes = {"row": rows, "transition": log.transitions * (log.transitions != rows)}
    sizes |= {
        "episode": log.episodes or 0,
        "state": log.states,
        "action": log.actions * has_actions,
    }
    yield f"{', '.join(counted(size, noun) for noun, size in sizes.items() if size)}."
    visits = f"a median of {counted(log.median_visits, 'visit')}"
    if has_actions:
        yield f"{counted(log.pairs_seen, 'state-action pair')} seen, with {visits}."
    else:
        yield f"The states have {visits}."
    if log.pairs_never_seen:
        yield f"{counted(log.pairs_never_seen, 'pair')} never seen, and so never advised."
    if log.median_visits < CALIBRATED_VISITS:
        yield f"Below {CALIBRATED_VISITS} visits, intervals can be too narrow."


def _columns(reading: Reading) -> Iterator[str]:
    used = []
    for role, names in reading.columns.items():
        own = " & ".join(map(shown, [names] if isinstance(names, str) else names))
        used.append(role if names == role else f"{role}={own}")
    if used:
        yield f"{', '.join(used)}."
    if reading.ignored_columns:
        yield f"Not used: {listed(reading.ignored_columns, 8)}."
    for column, edges in reading.settings.get("bins", {}).items():
        cuts = ", ".join(f"{edge:g}" for edge in edges)
        yield f"{shown(column)} is cut at {textwrap.shorten(cuts, 100, placeholder=' …')}."
    if (rewards := reading.settings.get("rewards")) is not None:
        yield (
            "Each state pays as set."
            if isinstance(rewards, dict)
            else f"Each step pays {rewards:g}."
        )
    if step := reading.settings.get("step"):
        yield f"One step: {step if isinstance(step, str) else format(step, 'g')}."


def _dead_ends(log: Coverage) -> Iterator[str]:
    if not log.dead_ends:
        return
    found = (
        f"{counted(log.dead_ends, 'state')} entered but never left, such as "
        f"{listed(log.dead_end_examples[:2])},"
    )
    if log.dead_ends_as == "terminal":
        yield f"{found} taken as terminal."
        return
    cut_off = counted(log.cut_off_transitions, "transition")
    yield f"{found} taken as cut-off recordings: {cut_off} informed only the reward."
    if log.pairs_dropped:
        pairs, states = counted(log.pairs_dropped, "pair"), counted(log.states_dropped, "state")
        yield f"That left {pairs} and {states} with no outcome, and no value."


def _method(facts: Facts, settings: dict[str, Any], has_choices: bool) -> Iterator[str]:
    caution = f", caution {settings['caution']:g}" * has_choices
    yield f"{settings['draws']:,} draws, seed {settings['seed']}{caution}."
    if facts.coverage.prior in ("none", 0):
        yield "No prior: only what was logged can happen."
    else:
        yield f"Prior: {facts.coverage.prior}, so any state can follow any other."
    if facts.no_optimum:
        yield f"There is no optimum, so values.csv is empty: {facts.no_optimum.rstrip('.')}."
    elif has_choices:
        yield "values.csv holds the optimum of each drawn MDP, which no one policy earns."
    if error := facts.accuracy:
        yield (
            f"values.csv is from {settings['method']}: against {error.draws:,} draws, its means of "
            f"Q are off by {error.mean_error_in_sd:.2g} sd (RMS), and its sd is "
            f"{error.sd_ratio:.2g} times theirs (median)."
        )
