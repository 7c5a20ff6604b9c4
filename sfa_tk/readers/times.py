"""Dates and times of day as microseconds. NaN stands for a cell that is not such a time."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import MONTH, TIME, ZONE, is_missing
from sfa_tk.readers.sheet import SAMPLE_ROWS

SECOND = 1e6
MINUTE, HOUR, DAY = 60 * SECOND, 3600 * SECOND, 86400 * SECOND
# Each order's spellings, once the parts of a date are separated by spaces.
_FORMATS = {
    "dmy": ("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y"),
    "mdy": ("%m %d %Y", "%m %d %y", "%b %d %Y", "%b %Y", "%m %Y"),
    "ymd": ("%Y %m %d", "%Y %b %d", "%Y %m", "%Y%m%d", "%y %m %d"),
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?")
_CLOCK = re.compile(
    r"[-:T_,\s]*(?:(\d+) days?,? )?(\d+(?=:)|\d\d?)"
    r"(?:[-:.]?([0-5]\d)(?:[-:.]?([0-6]\d)(?:[.,:](\d+))?)?)?"
    rf"\s*([ap]m)?{ZONE}\s*",
    re.IGNORECASE,
)
# Spellings that are read only if a whole column has them, and how they are put in a usual one.
_RESPELLINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    rf"(?:[a-z]+ )?({MONTH}) +(\d\d?) ([\d:.]+)(?: [a-z]+)? (\d{{4}})": r"\2 \1 \4 \3",
    r"(\d\d?:[\d:.]+(?: ?[ap]m)?),? (\d+[-./]\w+[-./]\d+)": r"\2 \1",
    r"(.+\d{4}),? (?:at|@) (\d\d?:.+)": r"\1 \2",
    r"\[(\d+[-./]\w+[-./]\d.*)\]": r"\1",
    r"(\d{4})[:_.年] ?(\d\d?)[:_.月] ?(\d\d?)[.日]?((?: \d\d?:.+)?)": r"\1-\2-\3\4",
    r"(\d{4})_(\d\d)_(\d\d)[_ ](\d\d)_(\d\d)_(\d\d)": r"\1-\2-\3 \4:\5:\6",
    rf"((?:1[89]|20)\d\d)[-/ M](0?[1-9]|1[012]|{MONTH})": r"\1-\2-1",
    r"(\d{4})[- ]?Q([1-4])": lambda match: f"{match[1]}-{3 * int(match[2]) - 2}-1",
}
SHORT_MONTH = re.compile(rf"({MONTH})[- ](\d\d)|(\d\d?)-({MONTH})", re.IGNORECASE)
_CENTURY = 36525 * DAY


def respelt(cells: list[str]) -> list[str]:
    """Rewrite a column of dates such as ``Jan-80`` or ``1980Q1``. Others come back as they are."""
    firsts = [cell.strip() for cell in dict.fromkeys(cells[:SAMPLE_ROWS]) if not is_missing(cell)]
    if not firsts or TIME.fullmatch(firsts[0]):
        return cells
    if all(map(SHORT_MONTH.fullmatch, firsts)):
        # The number is a year if the month moves on from row to row, and else it may be a day.
        months = [re.sub(r"[\d\W]", "", cell) for cell in firsts]
        if all(map(str.__ne__, months, months[1:])):
            return [
                SHORT_MONTH.sub(lambda m: f"1 {m[1] or m[4]} {m[2] or m[3]:0>2}", cell)
                for cell in cells
            ]
    for pattern, usual in _RESPELLINGS.items():
        spelling = re.compile(rf"^\s*{pattern}\s*$", re.IGNORECASE)
        if all(map(spelling.match, firsts)):
            return [spelling.sub(usual, cell) for cell in cells]
    return cells


def has_dates(sample: list[str]) -> bool:
    """Tell whether a column of times has dates, and not only times of day or durations."""
    # 18.00.00 has the form of a date, but there is no such month.
    if all(re.fullmatch(r"\d\d?\.\d\d\.\d\d", cell) for cell in sample):
        return all(1 <= int(cell.split(".")[1]) <= 12 for cell in sample)
    return any(match and match["date"] for match in map(TIME.fullmatch, respelt(sample)))


def read_stamps(cells: list[str], order: str | None) -> dict[str | None, Array]:
    """Read dates, with any time of day, in each order of day, month and year that fits best.

    The key is None if the spelling leaves no choice. `order` is the one that the user gave.
    """
    cells = respelt(cells)
    if all(map(_ISO.fullmatch, cells)):
        with suppress(ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # NumPy says that it converts to UTC
            return {None: np.array(cells, dtype="datetime64[us]").astype(np.float64)}
    # Most files give every date the same width, which saves matching each cell.
    cut = len(_halves(cells[0])[0])
    dates, clocks = [cell[:cut] for cell in cells], [cell[cut:] for cell in cells]
    if any(clock[:1].isdigit() or clock[:2].isspace() for clock in set(clocks)) or any(
        _halves(date)[1] or not date[-1:].isdigit() for date in set(dates)
    ):
        dates, clocks = map(list, zip(*map(_halves, cells)))
    orders = list(_FORMATS)
    if short := re.fullmatch(r"\s*\d\d?([-./])\d\d?[-./]\d+", dates[0]):
        # Nobody writes a short year first with these marks, or the month first with points.
        orders = [order] if order else orders[: {".": 1, "/": 2, "-": 3}[short[1]]]
    days = {order: _in_one_century(_each(dates, partial(_date, order))) for order in orders}
    failures = {order: np.isnan(found).sum() for order, found in days.items()}
    best = [order for order in orders if failures[order] == min(failures.values())]
    within_day = _each(clocks, lambda clock: _time_of_day(clock) if clock.strip() else 0.0)
    return {order if short else None: days[order] + within_day for order in best}


def _in_one_century(days: Array) -> Array:
    """Mend years of two digits that run from 68 to 69, which are first read as 2068 and 1969."""
    low, high = np.fmin.reduce(days), np.fmax.reduce(days)
    if -365 * DAY <= low < 0 and low + _CENTURY - 366 * DAY <= high < low + _CENTURY:
        ordered = np.unique(days[~np.isnan(days)])
        steps = np.diff(ordered)
        if steps.max() > low + _CENTURY - high:
            return days - _CENTURY * (days > ordered[steps.argmax()])
    return days


def read_times_of_day(cells: list[str]) -> Array:
    """Read times of day or durations, in UTC if they name their offset."""
    return _each(cells, _time_of_day)


def of_calendar(years: Array, months: Array | int = 1) -> Array:
    """Return the beginnings of months. A year of two digits lies between 1969 and 2068."""
    years = np.where(years < 100, (years + 31) % 100 + 1969, years)
    count = 12 * (years - 1970) + months - 1
    beginnings = np.nan_to_num(count).astype("datetime64[M]").astype("datetime64[us]")
    return np.where(np.isnan(count), np.nan, beginnings.astype(np.float64))


def of_digits(values: Array, units: tuple[float, ...]) -> Array:
    """Read numbers such as 1430, in which each pair of digits counts one of the `units`."""
    total = np.zeros(len(values))
    for unit in units[:0:-1]:
        values, pair = np.divmod(values, 100)
        total += np.where(pair < 60, pair * unit, np.nan)
    return total + values * units[0]


def of_compact(values: Array) -> Array | None:
    """Read stamps without separators, from 202401 to 20240131235959, if these are such."""
    if values[0] < 1e6:
        values = 100 * values + 1
    pairs = (len(f"{np.fmax.reduce(values):.0f}") - 8) / 2
    if pairs not in (0, 1, 2, 3):
        return None
    dates, clocks = np.divmod(values, 100**pairs)
    years, months, days = dates // 10_000, dates // 100 % 100, dates % 100
    if ((years < 1800) | (years > 2100) | (months < 1) | (months > 12) | (days > 31)).any():
        return None
    within_day = of_digits(clocks, (HOUR, MINUTE, SECOND)[: max(1, int(pairs))])
    return of_calendar(years, months) + (days - 1) * DAY + within_day


def _each(cells: list[str], read: Callable[[str], float]) -> Array:
    """Read each distinct cell once, since dates and times of day repeat."""
    known = {cell: read(cell) for cell in set(cells)}
    return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))


def _halves(cell: str) -> tuple[str, str]:
    """Return the date, and what follows it. Midnight is often left out."""
    match = TIME.fullmatch(cell)
    cut = match.end("date") if match and match["date"] else len(cell)
    return cell[:cut], cell[cut:]


def _time_of_day(cell: str) -> float:
    if not (match := _CLOCK.fullmatch(cell)):
        return math.nan
    days, hours, minutes, seconds, fraction, half, sign, *offset = match.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else float(hours)
    minute = 60 * (24 * float(days or 0) + hour) + int(minutes or 0)
    if sign:
        minute -= int(sign + "1") * (60 * int(offset[0]) + int(offset[1] or 0))
    return minute * MINUTE + int(seconds or 0) * SECOND + int(fraction.ljust(6, "0")[:6])


def _date(order: str, cell: str) -> float:
    match = TIME.fullmatch(cell)
    parts = re.findall(r"\d+|[^\W\d]+", (match and match["date"]) or cell)
    words = " ".join(part[:3] if part.isalpha() else part for part in parts)
    for form in _FORMATS[order]:
        with suppress(ValueError):
            return (datetime.strptime(words, form) - datetime(1970, 1, 1)).days * DAY
    return math.nan
