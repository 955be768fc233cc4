"""How long a step of a panel is: the gap between its rows, or a given length."""

import re

import numpy as np

from dmfp.arrays import Booleans, Floats, Integers
from dmfp.errors import InputError
from dmfp.io.tables.columns import name_key, shown
from dmfp.io.tables.times import SECONDS_A_DAY
from dmfp.logs.reading.timeline import Timeline

GAP_SLACK = 0.05  # of the usual gap; it covers leap years, and the hour of summer time
DAYS_IN = {
    "s sec second seconds": 1 / SECONDS_A_DAY,
    "min minute minutes": 1 / 1440,
    "h hr hour hours": 1 / 24,
    "d day days": 1.0,
    "w week weeks": 7.0,
}
MONTHS_IN = {"M MS ME mo month months": 1, "q quarter quarters": 3, "y yr year years": 12}


def time_in_steps(timeline: Timeline, step: float | str | None) -> Floats | None:
    """The time of each of the table's rows in units of `step`; None if each row is a step."""
    times = timeline.times
    if step == "row" or (step is None and times is None):
        return None
    if times is None:
        raise InputError(
            f"step is {step!r}, but there is no time column; choose one with the setting columns "
            "(time=NAME)"
        )
    if step is None:
        _require_equal_gaps(timeline, times.values[timeline.order], timeline.episode)
        return None
    name = timeline.table["time"].name
    if not isinstance(step, str):
        if times.in_days:
            raise InputError(f'{shown(name)} holds dates, so give step a unit, as in "{step:g}D"')
        return times.values / step
    days, months = _duration(step)
    if months and times.is_date:
        return _months(times.values) / months
    if days and (times.in_days or name_key(name) in ("day", "days")):
        return times.values / days
    raise InputError(
        f"step is {step!r}, but {shown(name)} holds no dates; give step as a number in its own unit"
    )


def _duration(step: str) -> tuple[float, float]:
    """Days, or else calendar months."""
    if match := re.fullmatch(r"(\d+\.?\d*)? *([A-Za-z]+)", step):
        number, spellings = float(match[1] or 1), {match[2], match[2].lower()}
        days, months = (
            sum(number * size for names, size in units.items() if spellings & {*names.split()})
            for units in (DAYS_IN, MONTHS_IN)
        )
        if days or months:
            return days, months
    raise InputError(
        f'step is {step!r}; write "row", a number, or a duration such as "15min", "6h", "30D", '
        '"2W", "3M" (calendar months) or "1Y"'
    )


def _months(days: Floats) -> Floats:
    """Calendar months from 1970. A month's last day counts as its 31st."""
    day = np.floor(days).astype(np.int64).astype("datetime64[D]")
    month = day.astype("datetime64[M]")
    into = np.where((day + 1).astype("datetime64[M]") > month, 30, (day - month).astype(int))
    return month.astype(int) + into / 31


def odd_gaps(gaps: Floats, of_dates: bool) -> Booleans:
    """Which gaps differ from the usual one."""
    usual = float(np.median(gaps))
    odd = np.abs(gaps - usual) > GAP_SLACK * usual
    # Calendar months last 28 to 31 days, and their last working days are a little further apart.
    if of_dates and usual > 27:
        months = round(usual / 30.44)
        odd &= (np.abs(gaps - 30.44 * months) > 4) | (abs(usual - 30.44 * months) > 4)
    return odd


def _require_equal_gaps(timeline: Timeline, time: Floats, episode: Integers) -> None:
    assert timeline.times is not None
    within = episode[1:] == episode[:-1]
    gaps = np.diff(time)[within]
    if not len(gaps):
        return
    usual, odd = np.median(gaps), odd_gaps(gaps, timeline.times.is_date)
    if not odd.any():
        return
    column, in_days = timeline.table["time"], timeline.times.in_days
    row = timeline.order[1:][within][int(np.argmax(odd))]
    raise InputError(
        f"the rows of an episode are unequally spaced in {shown(column.name)}, from {gaps.min():g} "
        f"to {gaps.max():g}{' days' * in_days} apart, as at {column.origin.locate(row)}; give the "
        f"setting step as a length, such as {usual:.4g}{'D' * in_days}, to lay a grid and carry "
        'the last state forward, or as "row" to count each row as a step'
    )
