"""The checks of a log, each with its finding in plain words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from dmfp.arrays import Floats, Integers
from dmfp.io.tables.columns import shown
from dmfp.logs.checks.residuals import Residuals
from dmfp.logs.evidence import Evidence

UNSEEN = (
    "No check can see a cause that is missing from the log and steers both the action and its "
    "outcome at the same step, such as a doctor's impression of a patient. Nor can one see a habit "
    "that never varies within an episode, or an outcome too rare to have been logged."
)

# The chance that a check fails on a Markov log. The three that can hold back advice add up to less
# than 1%, and all five kinds to less than 3%.
FALSE_ALARM = 0.003
FALSE_LEAD = 0.01
# A large log fails any test of an exact null, so a dependence must also be large enough to matter.
MIN_VARIANCE_RATIO = 1.1
MIN_EXPLAINED = 0.002
MIN_RETURN_GAP = 0.5  # in standard deviations of the model's value
PERIODS = 10  # into which time is cut
MIN_SUBJECTS = 10  # for their sums to stand in for those of independent rows


@dataclass(frozen=True, eq=False)
class Check:
    name: str
    passed: bool
    finding: str
    suggestion: str = ""
    p_value: float = np.nan  # NaN where the log does not allow the check
    size: float = np.nan
    confounder: Integers | None = None  # [row]: groups within which actions must be compared


def residual_checks(evidence: Evidence, residuals: Residuals) -> Iterator[Check]:
    yield _episode_check(evidence, residuals)
    subject = evidence.episodes.subject
    clusters = subject if subject is not None and subject.max() + 1 >= MIN_SUBJECTS else None
    yield _group_check(
        "previous step",
        _before(evidence, residuals),
        residuals,
        "Add what happened before to the state, such as the last action or a running mean.",
    )
    yield _group_check(
        "time",
        _periods(evidence),
        residuals,
        "Add the period or the step number to the state, or analyse the recent rows alone.",
        clusters,
    )
    columns = evidence.log.covariates
    for name, group in columns.items():
        subject_words = f"the unused column {shown(name)}"
        lead = f"If {shown(name)} is known before the action is chosen, add it to the state."
        false_alarm = FALSE_LEAD / len(columns)
        yield _group_check(
            f"column {name}",
            {subject_words: group},
            residuals,
            lead,
            clusters,
            false_alarm,
            confounds=False,
        )


def return_check(observed: float, model: float, sd: float, gap_sd: float, episodes: int) -> Check:
    """Whether the episodes earned the `model`'s value, of that `sd`. Their gap has `gap_sd`."""
    gap = abs(observed - model)
    p_value = float(2 * stdtr(episodes - 1, -gap / gap_sd)) if gap_sd else 1.0
    passed = p_value >= FALSE_LEAD or gap <= MIN_RETURN_GAP * sd
    finding = f"The episodes came to {observed:.4g} on average, and the model gives {model:.4g}"
    if passed:
        return Check(
            "observed return", True, f"{finding}, which agrees.", "", p_value, gap / (sd or 1)
        )
    suggestion = "The observed figure is used. The state may omit how long an episode has run."
    finding += ", which is further off than chance allows."
    return Check("observed return", False, finding, suggestion, p_value, gap / (sd or 1))


def _episode_check(evidence: Evidence, residuals: Residuals) -> Check:
    episodes = evidence.episodes
    by = {"episode": episodes.subject, "stretch of the run": episodes.stretch}
    groups = {words: group for words, group in by.items() if group is not None}
    if not groups:
        finding = "Not checked: the log names no episodes, and its rows are few or out of order."
        return Check("episode", True, finding, "Name the column of the customer or run as episode.")
    found = {words: residuals.between(group) for words, group in groups.items()}
    words = min(found, key=lambda each: found[each].p_value)
    p_value, ratio = min(found[words].p_value * len(found), 1), found[words].size
    if p_value >= FALSE_ALARM or ratio < MIN_VARIANCE_RATIO:
        finding = f"Given the state and action, outcomes show no clear link to the {words}."
        return Check("episode", True, finding, "", p_value, ratio)
    finding = (
        f"Outcomes depend on the {words}, beyond the state and action: their totals vary "
        f"{ratio:,.1f} times as much as in a Markov log."
    )
    suggestion = "Add to the state what sets them apart, such as a size or the past mean reward."
    return Check("episode", False, finding, suggestion, p_value, ratio, groups[words])


def _group_check(
    name: str,
    groupings: Mapping[str, Integers],
    residuals: Residuals,
    suggestion: str,
    clusters: Integers | None = None,
    false_alarm: float = FALSE_ALARM,
    confounds: bool = True,
) -> Check:
    """Reports the one of the `groupings`, which are named in words, that explains the most."""
    if not groupings:
        finding = "Not checked: the rows do not follow on from each other."
        return Check(name, True, finding, "Name the columns of the episode and the time.")
    found = {words: residuals.explained_by(group, clusters) for words, group in groupings.items()}
    failed = [
        words
        for words, each in found.items()
        if each.p_value * len(found) < false_alarm and each.size >= MIN_EXPLAINED
    ]
    words = max(failed or found, key=lambda each: found[each].size)
    p_value, size = min(found[words].p_value * len(found), 1), found[words].size
    if not failed:
        finding = (
            f"Given the state and action, outcomes show no clear link to {' or '.join(found)}."
        )
        return Check(name, True, finding, "", p_value, size)
    finding = (
        f"Outcomes depend on {words}, beyond the state and action: it explains {size:.1%} of their "
        f"variance, or about ±{residuals.sd * np.sqrt(size):.2g} a step."
    )
    return Check(
        name, False, finding, suggestion, p_value, size, groupings[words] if confounds else None
    )


def _before(evidence: Evidence, residuals: Residuals) -> dict[str, Integers]:
    """Group 0 holds the first rows."""
    previous, log = evidence.episodes.previous, evidence.log
    if previous is None or (previous < 0).all():
        return {}
    known = {
        "the previous state": log.state,
        "the previous action": log.action,
        "the previous move": np.maximum(evidence.transition_of_row, 0),
        "the previous step's luck": np.digitize(residuals.residual, (-1, 0, 1)),
    }
    return {
        words: (each[previous] + 1) * (previous >= 0) for words, each in known.items() if each.any()
    }


def _periods(evidence: Evidence) -> dict[str, Integers]:
    episodes, time = evidence.episodes, evidence.log.time
    clocks: dict[str, Floats | None] = {"the time": time}
    if episodes.order is not None:
        clocks = (
            {"the time": time}
            if time is not None
            else {"the place in the log": np.arange(len(episodes.order))}
        )
        clocks["the step number"] = episodes.step if episodes.subject is not None else None
    return {words: _cut(clock) for words, clock in clocks.items() if clock is not None}


def _cut(clock: Floats) -> Integers:
    """About equally full periods. The earliest moment, which often differs, has one to itself."""
    edges = np.quantile(clock[:: 1 + len(clock) // 100_000], np.arange(PERIODS) / PERIODS)
    return np.searchsorted(np.unique(edges), clock)
