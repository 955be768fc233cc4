"""A time column: numbers, dates, or the parts of a date in several columns."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Floats
from dmfp.errors import InputError
from dmfp.io.tables.cells import MISSING, is_text, numbers
from dmfp.io.tables.columns import listed, name_key, shown
from dmfp.io.tables.table import Column

SECONDS_A_DAY = 86_400
CALENDAR_PARTS = ("year", "quarter", "month", "week", "day")
# Dates are tried in these forms, once their punctuation has become spaces.
DATES = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y",
    "%d %b %Y", "%d %b %y", "%b %d %Y", "%d%b%Y", "%Y %b %d", "%b %Y", "%b %y", "%Y %b",
    "%d %B %Y", "%B %d %Y", "%B %Y", "%a %d %b %Y", "%A %B %d %Y", "%A %d %B %Y",
)  # fmt: skip
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|[-+]\d\d:?(?:\d\d)?)$"
UNREAD = "write a number or a date such as 2024-03-31, or give the setting date_format"


class AmbiguousDateError(InputError):
    """Dates that can be read with the day first or with the month first."""

    def __init__(self, message: str, likeliest: str = "") -> None:
        super().__init__(message)
        self.likeliest = likeliest  # a format that fits them all


@dataclass(frozen=True, eq=False)
class Times:
    """Dates count in days from 1970, and durations in days; other numbers are as given."""

    values: Floats
    in_days: bool = False
    is_date: bool = False


def read_times(columns: Sequence[Column], date_format: str | None = None) -> Times:
    """Several columns are a year with its parts, such as a month; or a date and a time of day."""
    if len(columns) == 1:
        times = _of_column(columns[0], date_format)
        columns[0].refuse(np.isnan(times.values), UNREAD)
        return times
    parts = {name_key(column.name): column for column in columns}
    if "year" in parts and parts.keys() <= {*CALENDAR_PARTS}:
        return _of_calendar(parts)
    date, clock = read_times(columns[:1], date_format), read_times(columns[1:2])
    if len(columns) > 2 or not (date.is_date and clock.in_days and not clock.is_date):
        raise InputError(
            f"{columns[0].origin.name}: {listed([column.name for column in columns])} do not make "
            "one time; give one column, or year,month or the like, or a date and a time of day"
        )
    return replace(date, values=date.values + clock.values)


def _of_column(column: Column, date_format: str | None) -> Times:
    cells = column.cells
    if pa.types.is_temporal(cells.type) and not pa.types.is_time(cells.type):
        stamps = pd.Series(cells.to_pandas(date_as_object=False))
        if getattr(stamps.dtype, "tz", None) is not None:
            return Times(_steadiest(_days(stamps), _days(stamps.dt.tz_localize(None))), True, True)
        return Times(_days(stamps), in_days=True, is_date=stamps.dtype.kind == "M")
    if date_format is None and not is_text(cells):
        values = numbers(column, gaps=True)
        if not _are_packed_dates(values):
            return Times(values)
    distinct, codes = column.encoded
    if pa.types.is_floating(distinct.type):
        distinct = distinct.cast(pa.int64(), safe=False)
    texts = pc.utf8_trim(distinct.cast(pa.string()).fill_null(""), ' \t\u00a0"').to_pandas()
    texts = texts.mask(texts.isin(MISSING))
    if date_format is not None:
        try:
            stamps = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True)
        except (ValueError, re.error) as error:
            raise InputError(
                f"date_format is {date_format!r}, which is no format: {error}"
            ) from None
        column.refuse(stamps.isna().to_numpy()[codes], f"that is no date as {date_format!r}")
        return Times(_days(stamps)[codes], True, True)
    column.refuse(texts.isna().to_numpy()[codes], UNREAD)
    if re.fullmatch(r"[-+−]?[\d\s]*([.,]\d+|(,\d{3})+(\.\d+)?)?([eE][-+]?\d+)?", texts[0]):
        values = numbers(column)
        if not _are_packed_dates(values):
            return Times(values)
        packed = "%Y%m%d" if values[0] > 1e7 else "%Y%m"
        times = Times(_days(pd.to_datetime(texts, format=packed, errors="coerce")), True, True)
    else:
        times = _of_texts(texts, column)
    return replace(times, values=times.values[codes])


def _are_packed_dates(values: Floats) -> bool:
    """Whether numbers are all like 20240331, or all like 202403."""
    low, high = values.min(), values.max()
    by_day = low > 1900_00_00 and high < 2100_00_00
    if not (by_day or (low > 1900_00 and high < 2100_00)) or (values % 1).any():
        return False
    month, day = (values // 100 % 100, values % 100) if by_day else (values % 100, np.ones(1))
    return bool(month.min() >= 1 and month.max() <= 12 and day.min() >= 1 and day.max() <= 31)


def _of_texts(texts: pd.Series, column: Column) -> Times:
    """The first text says what kind of time they all are. Those of another kind become NaN."""
    first = texts[0]
    if re.fullmatch(r"(\d+ days? )?\d+:\d\d(:[\d.]+)?", first):
        clock = texts.str.replace(r"^(\d+:\d\d)$", r"\1:00", regex=True)
        return Times(_days(pd.to_timedelta(clock, errors="coerce")), in_days=True)
    if re.fullmatch(r"(?i)\d{4}\W?Q[1-4]|Q[1-4]\W?\d{4}", first):
        year = texts.str.extract(r"(\d{4})")[0].astype(float)
        month = 3 * texts.str.extract(r"[Qq]([1-4])")[0].astype(float) - 2
        return _dated(year, month, 1)
    if re.fullmatch(r"(?i)\d{4}M\d\d?", first):  # as Stata and statistical offices write months
        parts = texts.str.extract(r"^(\d{4})[Mm](\d\d?)$").astype(float)
        return _dated(parts[0], parts[1], 1)
    if re.fullmatch(r"\d{4}-?W\d\d", first):
        mondays = texts.str.replace("-", "") + "1"
        return Times(_days(pd.to_datetime(mondays, format="%GW%V%u", errors="coerce")), True, True)
    if re.match(r"\d{4}-\d\d($|-\d\d)", first):
        # pandas writes a week as a range, and BigQuery names the zone.
        starts = texts.str.replace(r"/\d{4}-.*| UTC$", "", regex=True)
        stamps = pd.to_datetime(starts, format="ISO8601", errors="coerce", utc=True)
        if stamps.notna().all():
            if not re.search(OFFSET, first):
                return Times(_days(stamps), True, True)
            local = pd.to_datetime(starts.str.replace(OFFSET, r"\1", regex=True), format="ISO8601")
            return Times(_steadiest(_days(stamps), _days(local)), True, True)
    if (dates := _of_written_dates(texts, column)) is not None:
        return dates
    counted = re.fullmatch(r"(\D+)\d+", first)  # such as "wave 3"
    pattern = rf"^{re.escape(counted[1])}(\d+)$" if counted else r"^(\d+)$"
    return Times(texts.str.extract(pattern)[0].astype(float).to_numpy())


def _of_written_dates(texts: pd.Series, column: Column) -> Times | None:
    """Dates in the one form that fits them all, or else in that which fits the most."""
    spaced = texts.str.replace(r"[-/.,\s]+", " ", regex=True).str.strip()
    readings = {}
    for date, clock in product(DATES, CLOCKS):
        with suppress(ValueError):
            datetime.strptime(spaced[0], date + clock)
            # A spreadsheet leaves out the time of day at midnight.
            stamps = pd.to_datetime(spaced, format=date + clock, errors="coerce")
            if stamps.isna().any():
                for other in CLOCKS:
                    rest = pd.to_datetime(spaced, format=date + other, errors="coerce")
                    stamps = stamps.fillna(rest)
            readings[_punctuated(date + clock, texts[0])] = _days(stamps)
    if not readings:
        return None
    # Nearly any 30/12/23 could be a day of 2030, so that is a rival only if it spans less time.
    spans = {form: np.ptp(days) for form, days in readings.items()}
    shortest = min([span for span in spans.values() if span >= 0], default=0)
    rivals = [form for form in readings if form[:2] != "%y" or spans[form] <= shortest]
    readings = {form: readings[form] for form in rivals or readings}
    best = min(readings, key=lambda form: np.isnan(readings[form]).sum())
    for form, days in readings.items():
        if not np.isnan(days).any() and (days != readings[best]).any():
            example = texts[int(np.argmax(days != readings[best]))]
            raise AmbiguousDateError(
                f"{column.origin.name}: in column {shown(column.name)}, the parts of the date "
                f"{shown(example)} could be in either order; give the setting date_format as "
                f"{best!r} or {form!r}",
                best,
            )
    return Times(readings[best], True, True)


def _punctuated(form: str, example: str) -> str:
    """The form with the example's own marks in place of its spaces."""
    marks = iter(re.findall(r"[-/.,\s]+", example.replace("%", "")))
    return re.sub(" ", lambda _: next(marks, " "), form)


def _of_calendar(parts: dict[str, Column]) -> Times:
    if parts.keys() == {"year", "week"}:
        return _of_weeks(numbers(parts["year"]), read_times([parts["week"]]).values)
    month: Floats | int = 1
    if "month" in parts:
        distinct, codes = parts["month"].encoded
        if is_text(distinct) and str(distinct[0]).strip().isalpha():
            names = distinct.to_pandas().str.strip().str[:3]
            month = pd.to_datetime(names, format="%b", errors="coerce").dt.month.to_numpy()[codes]
        else:
            month = read_times([parts["month"]]).values
    elif "quarter" in parts:
        month = 3 * read_times([parts["quarter"]]).values - 2
    day = numbers(parts["day"]) if "day" in parts else 1
    times = _dated(numbers(parts["year"]), month, day)
    list(parts.values())[-1].refuse(np.isnan(times.values), f"{', '.join(parts)} make no date")
    return times


def _of_weeks(year: Floats, week: Floats) -> Times:
    """Calendars differ on which years have a week 53, so each has as many as the log shows."""
    years, which = np.unique(year, return_inverse=True)
    weeks = np.full(len(years), 52.0)
    np.maximum.at(weeks, which, week)
    longer = (np.cumsum(weeks - 52) - (weeks - 52))[which]
    return Times(7 * (52 * (year - years[0]) + longer + week), in_days=True)


def _dated(year: object, month: object, day: object) -> Times:
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    valid = parts.year.between(1000, 9999) & parts.month.between(1, 12) & parts.day.between(1, 31)
    stamps = pd.to_datetime(parts.where(valid, axis=0), errors="coerce")
    return Times(_days(stamps), True, True)


def _steadiest(universal: Floats, local: Floats) -> Floats:
    """Rows that keep to one local time of day are whole days apart, also across summer time."""
    return local if np.ptp(local % 1) < 1 / SECONDS_A_DAY else universal


def _days(stamps: pd.Series) -> Floats:
    """Dates as days from 1970 in UTC, or durations as days."""
    if stamps.dtype.kind == "M":
        stamps = stamps.dt.tz_convert(None) if stamps.dt.tz else stamps
        stamps = stamps - np.datetime64(0, "s")
    return np.asarray(stamps.dt.total_seconds().to_numpy(float) / SECONDS_A_DAY)
