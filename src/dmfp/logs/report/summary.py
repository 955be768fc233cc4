"""A page of text on a log: what the policies are worth, what to do, and what was assumed."""

import math
import textwrap
import unicodedata
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import xarray as xr

from dmfp.io.tables.columns import listed, shown
from dmfp.logs.findings import Findings
from dmfp.logs.report.tables import policies_table

WIDTH, MARGIN = 96, 11
CALIBRATED_VISITS = 50  # the median at which the calibration study checks the intervals
START_RULES = {
    "given": "as set",
    "episodes": "where the episodes start",
    "states never entered": "the states that the log never enters",
    "state frequencies": "every state, as often as the log is in it",
}

Facts = dict[str, Any]


def summary(found: Findings) -> str:
    posterior, policies, settings = found.posterior, found.policies, found.settings
    facts = asdict(found.facts)
    facts |= facts["coverage"] | facts["reading"]
    facts["notes"] = found.facts.reading.notes + found.facts.notes
    asked = [f"discount {settings['discount']:.15g}"]
    asked += [f"{name} {settings[name]:g}" for name in ("horizon", "temperature") if settings[name]]
    sections = {
        "Scoring": _scoring(facts),
        "Start": [_start(facts["start"])],
        "Log": _coverage(facts),
        "Columns": _columns(facts),
        "Dead ends": _dead_ends(facts),
        "Method": _method(facts, settings),
        "Notes": [f"{note[0].upper()}{note[1:]}." for note in facts["notes"]],
    }
    name = _printable(settings["log"] or "The log")
    lines = [
        f"{name}: value from the start states, {', '.join(asked)}",
        "",
    ]
    lines += [*_scores(policies), ""]
    heading, *choices = _advice(posterior, policies)
    lines += [f"{'Advice':<{MARGIN}}{heading}", *(" " * MARGIN + line for line in choices)]
    for title, sentences in sections.items():
        lines += textwrap.wrap(
            " ".join(sentences),
            WIDTH,
            initial_indent=f"{title:<{MARGIN}}",
            subsequent_indent=" " * MARGIN,
            break_on_hyphens=False,
        )
    return "\n".join(lines) + "\n"


def _scores(policies: xr.Dataset) -> list[str]:
    table = policies_table(policies)
    # Two digits of the least sd; where nothing is uncertain, six of the values.
    size = table["mean"].abs().max() or 1.0
    least = min(table["sd"][table["sd"] > 1e-9 * size], default=1e-4 * size)
    decimals = max(0, 1 - math.floor(math.log10(least)))

    def number(value: float, sign: str = "") -> str:
        form = f",.{decimals}f" if decimals < 9 and size < 1e12 else ".4e"
        return f"{value:{sign}z{form}}"

    rows = [["policy", "mean", "sd", "90% interval", "gain", "90% interval", "beats logged"]]
    for row in table.itertuples():
        name = _printable(row.policy)
        cells = [name, number(row.mean), number(row.sd), f"{number(row.q05)} to {number(row.q95)}"]
        if row.policy != "logged":
            interval = f"{number(row.gain_q05, '+')} to {number(row.gain_q95, '+')}"
            cells += [number(row.gain_mean, "+"), interval, _percent(row.prob_beats_logged)]
        rows.append(cells)
    widths = [max(_width(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    lines = []
    for name, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=False)]
        lines.append("   ".join([f"  {name}{' ' * (widths[0] - _width(name))}", *padded]))
    return lines


def _advice(posterior: xr.Dataset, policies: xr.Dataset) -> Iterator[str]:
    acting = policies["recommended"].values.any(axis=-1)
    chosen, visits = policies["recommended"].values[acting], posterior["visits"].values[acting]
    states, best = posterior["state"].values[acting], chosen.argmax(axis=-1)
    changed = visits[np.arange(len(best)), best] < visits.max(axis=-1)
    verb = "takes" if np.isin(chosen, (0, 1)).all() else "favours"
    yield (
        f"policy.csv departs from the usual action in {changed.sum():,} of "
        f"{_count(len(best), 'state')}. It {verb}:"
    )
    uses = np.bincount(best)
    common = np.argsort(-uses, kind="stable")[: min(4, np.count_nonzero(uses))]
    for action, label in zip(common, posterior["action"].values[common].tolist(), strict=True):
        where = states[best == action].tolist()
        many = f"{_count(len(where), 'state')}, the first being {shown(where[0])}"
        yield f"  {shown(label)} in {many if len(where) > 4 else listed(where)}"
    if rest := len(best) - int(uses[common].sum()):
        yield f"  other actions in {_count(rest, 'state')}"
    gain = policies["gain_quantile"].sel(policy="recommended", quantile=0.05)
    if changed.any() and gain <= 0:
        yield "This log is not enough to show that the change would help."


def _scoring(facts: Facts) -> Iterator[str]:
    if facts["split"] is None:
        yield "The log is too short to halve, so the recommendation is scored as the logged policy."
    else:
        yield (
            "The recommended value and gain are those of policies chosen on half of the "
            f"{facts['split']} and scored on the other half; policy.csv was chosen on all."
        )
    if facts["split"] and facts["fallback_share"]:
        yield (
            f"For {_percent(facts['fallback_share'])} of their steps, a half lacked the data and "
            "they followed the logged policy."
        )
    if facts["actions_barred"]:
        pairs = _count(facts["actions_barred"], "pair")
        yield f"The optimum avoids {pairs} that could loop for ever."


def _start(facts: Facts) -> str:
    examples, count = facts["examples"][:3], facts["count"]
    more = f" and {count - len(examples):,} more" if count > len(examples) else ""
    return f"{listed(examples)}{more}: {START_RULES[facts['rule']]}."


def _coverage(facts: Facts) -> Iterator[str]:
    sizes = [_count(facts["rows"], "row")]
    if facts["transitions"] != facts["rows"]:
        sizes.append(_count(facts["transitions"], "transition"))
    sizes += [
        _count(facts[f"{kind}s"], kind)
        for kind in ("episode", "state", "action")
        if facts[f"{kind}s"]
    ]
    yield f"{', '.join(sizes)}."
    visits = f"a median of {_count(facts['median_visits'], 'visit')}"
    yield f"{_count(facts['pairs_seen'], 'state-action pair')} seen, with {visits};"
    never = facts["pairs_never_seen"]
    yield f"{never:,} never seen{', and so unavailable' * bool(never)}."
    if facts["median_visits"] < CALIBRATED_VISITS:
        yield f"Below {CALIBRATED_VISITS} visits, intervals can be too narrow."


def _columns(facts: Facts) -> Iterator[str]:
    used = facts["columns"].items()
    names = [name if name == role else f"{role}={shown(name)}" for role, name in used]
    yield f"{', '.join(names)}."
    if facts["ignored_columns"]:
        yield f"Not used: {listed(facts['ignored_columns'], 8)}."


def _dead_ends(facts: Facts) -> Iterator[str]:
    if not facts["dead_ends"]:
        yield "None."
        return
    found = (
        f"{_count(facts['dead_ends'], 'state')} entered but never left, such as "
        f"{listed(facts['dead_end_examples'][:2])},"
    )
    if facts["dead_ends_as"] == "terminal":
        yield f"{found} taken as terminal."
        return
    cut_off = _count(facts["cut_off_transitions"], "transition")
    yield f"{found} taken as cut-off recordings: {cut_off} informed only the reward."
    if facts["pairs_dropped"]:
        pairs, states = _count(facts["pairs_dropped"], "pair"), facts["states_dropped"]
        yield f"That left {pairs} and {_count(states, 'state')} with no outcome, and no value."


def _method(facts: Facts, settings: Facts) -> Iterator[str]:
    yield f"{settings['draws']:,} drawn MDPs, seed {settings['seed']}."
    if error := facts["approximation"]:
        yield (
            f"values.csv is from {error['method']}: against {error['draws']:,} draws, its means of "
            f"Q are off by {error['mean_error_in_sd']:.2g} sd (RMS), and its sd is "
            f"{error['sd_ratio']:.2g} times theirs (median)."
        )
    if facts["prior"] in ("none", 0):
        yield "No prior: only what was logged can happen."
    else:
        yield f"Prior: {facts['prior']}, so any state can follow any other."
    yield "The log is taken to be Markov and unconfounded."
    yield "values.csv holds the optimum of each drawn MDP, which no one policy earns."


def _count(number: float, noun: str) -> str:
    return f"{number:,.15g} {noun}{'s' * int(number != 1)}"


def _percent(share: float) -> str:
    """A sample cannot show certainty."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
