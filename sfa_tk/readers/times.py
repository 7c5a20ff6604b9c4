"""The time of each row of a log, from one column or several."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NoReturn

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import TIME, is_number, with_points
from sfa_tk.readers.columns import Column, Kind, holds_times
from sfa_tk.readers.table import Rows, Table

_INSTANT, _DAY = "datetime64[us]", np.timedelta64(1, "D")
# Each order's spellings, once the parts of a date are separated by spaces.
_FORMATS = {
    "ymd": ("%Y %m %d", "%Y %b %d", "%Y %m", "%Y%m%d", "%y %m %d"),
    "dmy": ("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y"),
    "mdy": ("%m %d %Y", "%m %d %y", "%b %d %Y"),
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?")


def time_columns(table: Table, unused: list[Column]) -> list[Column]:
    """Return the columns that give the time: one, a date and a time of day, or a calendar's."""
    if table.reading.time:
        return table.named("time")
    if (calendar := table.calendar()) and all(column in unused for column in calendar):
        return calendar
    found = [column for column in unused if holds_times(column)]
    parts = {column.position: _parts(column) for column in found}
    stamps, dates, clocks = (
        [column for column in found if parts[column.position] == wanted]
        for wanted in ({"date", "clock"}, {"date"}, {"clock"})
    )
    if stamps or (dates and clocks):
        return stamps[:1] or [dates[0], clocks[0]]
    # Of the rest, the finest is the one that changes most often.
    return sorted(found, key=lambda column: -len(set(column.sample)))[:1]


def read_times(table: Table, rows: Rows, columns: list[Column]) -> Array:
    """Return the times as numbers if they are plain numbers, and else as datetime64."""
    first, cells = columns[0], rows.texts[columns[0].position].tolist()

    def refuse(row: int) -> NoReturn:
        written = " ".join(rows.texts[column.position][row] for column in columns)
        raise table.sheet.error(
            rows.row_numbers[row],
            first.position,
            f"{written!r} is not a time like the others. Correct it or delete the row, or leave "
            f"the column out with {table.sheet.option('ignore')}.",
        )

    if len(columns) == 1 and not _parts(first):
        return _each(cells, _plain_number, refuse)
    if len(columns) > 2:
        fields = list(zip(*(rows.texts[column.position] for column in columns)))
        return _each(fields, _from_calendar, refuse).astype(_INSTANT)
    if len(columns) == 2:
        dates, clocks = cells, rows.texts[columns[1].position].tolist()
    else:
        if all(map(_ISO.fullmatch, cells)):
            with suppress(ValueError), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # NumPy says that it converts to UTC
                return np.array(cells, dtype=_INSTANT)
        if _parts(first) == {"clock"}:
            return _over_midnight(_each(cells, _time_of_day, refuse))
        halves = [_halves(cell) for cell in cells]
        dates, clocks = [date for date, _ in halves], [clock for _, clock in halves]
    days = _each(dates, _date_reader(table, first, dates), refuse).astype(_INSTANT)
    return days + _each(clocks, _time_of_day, refuse).astype("timedelta64[us]")


def _parts(column: Column) -> set[str]:
    """Tell whether a column has dates, times of day, both, or (for plain numbers) neither."""
    if column.kind is Kind.NUMBER:
        compact = all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", cell) for cell in column.sample)
        return {"date"} if compact and "date" in column.words else set()
    # 18.00.00 has the form of a date, but there is no such month.
    if all(re.fullmatch(r"\d\d?\.\d\d\.\d\d", cell) for cell in column.sample):
        months = {int(cell.split(".")[1]) for cell in column.sample}
        return {"date"} if months <= set(range(1, 13)) else {"clock"}
    matches = list(filter(None, map(TIME.fullmatch, column.sample)))
    return {part for part in ("date", "clock") if any(match[part] for match in matches)}


def _each(cells: list, read: Callable, refuse: Callable[[int], NoReturn]) -> Array:
    """Read each distinct cell once, since dates and times of day repeat."""
    codes, values = {}, []
    for code, cell in enumerate(dict.fromkeys(cells)):
        try:
            values.append(read(cell))
        except (ValueError, OverflowError):
            refuse(cells.index(cell))
        codes[cell] = code
    return np.array(values)[np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))]


def _plain_number(cell: str) -> float:
    if not (is_number(cell) and math.isfinite(value := float(with_points(cell)))):
        raise ValueError(cell)
    return value


def _from_calendar(fields: tuple[str, ...]) -> np.datetime64:
    year, *rest = map(int, fields)
    if 0 <= year < 100:
        year = datetime.strptime(f"{year:02}", "%y").year
    return np.datetime64(datetime(year, *rest))  # type: ignore[arg-type]


def _halves(cell: str) -> tuple[str, str]:
    """Return the date, and what follows it. Midnight is often left out."""
    match = TIME.fullmatch(cell)
    if not (match and match["date"]):
        return cell, "0:00"
    return match["date"], cell[match.start("clock") :] if match["clock"] else "0:00"


_CLOCK = re.compile(
    r"\s*(\d\d?)[:.]?([0-5]\d)(?:[:.]?([0-6]\d)(?:[.,:](\d+))?)?\s*([ap]m)?\s*"
    r"(?:Z|UTC|GMT|([-+])(\d\d):?(\d\d)?)?\s*",
    re.IGNORECASE,
)


def _time_of_day(cell: str) -> int:
    """Return the microseconds since midnight, in UTC if the cell names its offset."""
    if not (match := _CLOCK.fullmatch(cell)):
        raise ValueError(cell)
    hours, minutes, seconds, fraction, half, sign, *offset = match.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
    minute = 60 * hour + int(minutes)
    if sign:
        minute -= int(sign + "1") * (60 * int(offset[0]) + int(offset[1] or 0))
    return (60 * minute + int(seconds or 0)) * 10**6 + int(fraction.ljust(6, "0")[:6])


def _over_midnight(microseconds: Array) -> Array:
    """Return times of day as durations that go on past midnight."""
    times = microseconds.astype("timedelta64[us]")
    return times + _DAY * np.cumsum(np.diff(times, prepend=times[0]) < -np.timedelta64(12, "h"))


def _date_reader(table: Table, column: Column, cells: list[str]) -> Callable[[str], np.datetime64]:
    """Return a reader for the one order of day, month and year that fits most of these dates."""
    distinct, orders = list(dict.fromkeys(cells)), list(_FORMATS)
    if table.reading.dates:
        orders = [table.reading.dates]
    elif re.fullmatch(r"\d\d?([./])\d\d?[./]\d+", distinct[0].strip()):
        # Nobody writes a short year first with these marks, or the month first with points.
        orders = ["dmy"] if "." in distinct[0] else ["dmy", "mdy"]
    readings = {order: [_date(cell, order) for cell in distinct] for order in orders}
    failures = {order: days.count(None) for order, days in readings.items()}
    best = [order for order in orders if failures[order] == min(failures.values())]
    for cell, *days in zip(distinct, *(readings[order] for order in best)):
        if None not in days and len(set(days)) > 1:
            option = table.sheet.option("dates")
            choices = " or ".join(f"{day} ({option} {order})" for day, order in zip(days, best))
            raise table.error(column, f"the dates are ambiguous. Is {cell!r} {choices}?")
    days_by_cell = dict(zip(distinct, readings[best[0]]))

    def read(cell: str) -> np.datetime64:
        if (day := days_by_cell[cell]) is None:
            raise ValueError(cell)
        return day

    return read


def _date(cell: str, order: str) -> np.datetime64 | None:
    # A workbook may give a date with midnight after it.
    words = " ".join(
        word[:3] if word.isalpha() else word
        for word in re.findall(r"\d+|[^\W\d]+", _halves(cell)[0])
    )
    for form in _FORMATS[order]:
        with suppress(ValueError):
            return np.datetime64(datetime.strptime(words, form), "D")
    return None
