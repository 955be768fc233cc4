"""The checks of a log, each with its finding in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtr

from dmfp.arrays import Floats, Integers
from dmfp.io.tables.columns import shown
from dmfp.logs.checks.residuals import Dependence, Residuals
from dmfp.logs.evidence import Evidence
from dmfp.logs.uncertainty.pair_errors import PairErrors

UNSEEN = (
    "No check can see a cause that is missing from the log and steers both the action and its "
    "outcome at the same step, such as a doctor's impression of a patient. Nor can one see a habit "
    "that never varies within an episode, or an outcome too rare to have been logged."
)

FALSE_ALARM = 0.008  # the most that one kind of check may fail on Markov logs
# Where habits are known to differ, half of a false gain is in place, and less evidence will do.
FALSE_ALARM_OF_HABITS = 0.015
# A large log fails any test of an exact null, so a dependence must also be large enough to matter.
MIN_VARIANCE_RATIO = 1.1
MIN_EXPLAINED = 0.002
MIN_CONFOUNDED = 0.02
MIN_RETURN_GAP = 0.5  # in standard deviations of the model's value
PERIODS = 10  # into which time is cut
MIN_SUBJECTS = 10  # for their sums to stand in for those of independent rows

Groupings = Mapping[str, Integers]  # the group of each row, by what the grouping is in words


@dataclass(frozen=True, eq=False)
class Check:
    name: str
    passed: bool
    finding: str
    suggestion: str = ""
    p_value: float = np.nan  # NaN where the log does not allow the check
    size: float = np.nan
    confounder: Integers | None = None  # [row]: groups within which actions must be compared


@dataclass(frozen=True, eq=False)
class Sign:
    """One test of one kind of residual against one grouping, and what it would mean."""

    dependence: Dependence
    min_size: float
    finding: str
    group: Integers
    confounds: bool  # whether the actions must then be compared within the groups
    false_alarm: float = 0.0  # its own; otherwise it takes an even share of the check's


def residual_checks(errors: PairErrors) -> Iterator[Check]:
    """The checks of the residuals at the logged policy's values."""
    evidence = errors.belief.evidence
    episodes, columns = evidence.rows.episodes, evidence.log.covariates
    paid = "Costs" if evidence.log.reading.costs else "Rewards"
    kinds = {"Outcomes": Residuals.of(errors)}
    if errors.surprise.any() and (alone := Residuals.of(replace(errors, discount=0.0))).sd:
        kinds[paid] = alone
    subject = episodes.subject
    clusters = subject if subject is not None and subject.max() + 1 >= MIN_SUBJECTS else None

    known = {"the episode": subject, "the stretch of the run": episodes.stretch}
    runs = {words: group for words, group in known.items() if group is not None}
    yield _check(
        "episode",
        runs,
        [*_spread_signs(kinds, runs), *_habit_signs(kinds, runs)],
        "Add to the state what sets them apart, such as a size or the past mean reward.",
    )
    before = _before(evidence, list(kinds.values())[-1])
    yield _check(
        "previous step",
        before,
        [*_mean_signs(kinds, before), *_habit_signs(kinds, before)],
        "Add what happened before to the state, such as the last action or a running mean.",
    )
    periods = _periods(evidence)
    yield _check(
        "time",
        periods,
        [*_mean_signs(kinds, periods, clusters), *_habit_signs(kinds, periods)],
        "Add the period or the step number to the state, or analyse the recent rows alone.",
    )
    for name, group in columns.items():
        column = {f"the unused column {shown(name)}": group}
        lead = f"If {shown(name)} is known before the action is chosen, add it to the state."
        signs = list(_mean_signs(kinds, column, clusters))
        yield _check(f"column {name}", column, signs, lead, len(columns))


def return_check(observed: float, model: float, sd: float, gap_sd: float, episodes: int) -> Check:
    """Whether the episodes earned the `model`'s value, of that `sd`. Their gap has `gap_sd`."""
    gap = abs(observed - model)
    p_value = float(2 * stdtr(episodes - 1, -gap / gap_sd)) if gap_sd else 1.0
    passed = p_value >= FALSE_ALARM or gap <= MIN_RETURN_GAP * sd
    finding = (
        f"The episodes came to {figure(observed)} on average, and the model gives {figure(model)}"
    )
    if passed:
        return Check(
            "observed return", True, f"{finding}, which agrees.", "", p_value, gap / (sd or 1)
        )
    suggestion = "The observed figure is used. The state may omit how long an episode has run."
    finding += ", which is further off than chance allows."
    return Check("observed return", False, finding, suggestion, p_value, gap / (sd or 1))


def figure(number: float, digits: int = 4) -> str:
    """A number in a sentence, to so many significant digits."""
    return f"{float(f'{number:.{digits}g}'):z,.12g}"


def _check(
    name: str, groupings: Groupings, signs: Sequence[Sign], suggestion: str, siblings: int = 1
) -> Check:
    """Fails on the clearest sign that is large enough. `siblings` share one false-alarm rate."""
    if not signs:
        finding = "Not checked: the rows name no episodes, or do not follow on from each other."
        return Check(name, True, finding, "Name the columns of the episode and the time.")

    def p_value(sign: Sign) -> float:
        share = sign.false_alarm / FALSE_ALARM or 1 / len(signs)
        return min(sign.dependence.p_value / share, 1.0)

    large = [sign for sign in signs if sign.dependence.size >= sign.min_size]
    sign = min(large or signs, key=lambda each: (p_value(each), -each.dependence.size))
    size = max(each.dependence.size for each in signs if each.min_size == signs[0].min_size)
    failed = sorted((each for each in large if p_value(each) * siblings < FALSE_ALARM), key=p_value)
    if failed:
        confounder = next((each.group for each in failed if each.confounds), None)
        return Check(name, False, sign.finding, suggestion, p_value(sign), size, confounder)
    links = " or ".join(list(groupings)[:2])
    finding = f"Given the state and action, outcomes show no link to {links} that would matter."
    return Check(name, True, finding, "", p_value(sign), size)


def _spread_signs(kinds: Mapping[str, Residuals], groupings: Groupings) -> Iterator[Sign]:
    for (kind, residuals), (words, group) in product(kinds.items(), groupings.items()):
        found = residuals.between(group)
        finding = (
            f"{kind} depend on {words}, beyond the state and action: their totals vary "
            f"{found.size:,.1f} times as much as in a Markov log."
        )
        yield Sign(found, MIN_VARIANCE_RATIO, finding, group, confounds=True)


def _mean_signs(
    kinds: Mapping[str, Residuals], groupings: Groupings, clusters: Integers | None = None
) -> Iterator[Sign]:
    for (kind, residuals), (words, group) in product(kinds.items(), groupings.items()):
        found = residuals.explained_by(group, clusters)
        finding = (
            f"{kind} depend on {words}, beyond the state and action: it explains {found.size:.1%} "
            f"of their variance, or about ±{figure(residuals.sd * np.sqrt(found.size), 2)} a step."
        )
        yield Sign(found, MIN_EXPLAINED, finding, group, confounds=False)


def _habit_signs(kinds: Mapping[str, Residuals], groupings: Groupings) -> Iterator[Sign]:
    for (kind, residuals), (words, group) in product(kinds.items(), groupings.items()):
        if residuals.lead.any():
            found = residuals.with_habit(group)
            finding = (
                f"{kind} and habits both depend on {words}, which gives some actions false credit: "
                f"at least {min(found.size, 1):.0%} of their lead."
            )
            habits = replace(residuals, residual=residuals.lead).between(group)
            differ = habits.p_value < FALSE_ALARM and habits.size >= MIN_VARIANCE_RATIO
            yield Sign(found, MIN_CONFOUNDED, finding, group, True, FALSE_ALARM_OF_HABITS * differ)


def _before(evidence: Evidence, residuals: Residuals) -> dict[str, Integers]:
    """Group 0 holds the first rows."""
    previous, log = evidence.rows.episodes.previous, evidence.log
    if previous is None or (previous < 0).all():
        return {}
    known = {
        "the previous state": log.state,
        "the previous action": log.action,
        "the previous move": pd.factorize(
            log.state.astype(np.int64) * (len(log.states) + 1) + log.next_state
        )[0],
        "the previous step's luck": np.digitize(residuals.residual, (-1, 0, 1)),
    }
    return {
        words: (each[previous] + 1) * (previous >= 0) for words, each in known.items() if each.any()
    }


def _periods(evidence: Evidence) -> dict[str, Integers]:
    episodes, time = evidence.rows.episodes, evidence.log.time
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
