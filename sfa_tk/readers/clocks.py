"""Finding a table's clock: the column, or the combination of columns, with the most even steps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.clock import steps_between, usual_interval
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import MONTH, MONTHS, folded
from sfa_tk.readers.columns import Column, Kind, Role, runs
from sfa_tk.readers.reading import SEQUENCES, Goal
from sfa_tk.readers.table import Table
from sfa_tk.readers.times import (
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    has_dates,
    of_calendar,
    of_compact,
    of_digits,
    read_stamps,
    read_times_of_day,
)

# Unless a name vouches for a clock, more than half of its steps must be the usual one.
_EVEN = 0.5
# A first column may jitter and still be a clock, if nine steps in ten are about the usual one.
_VERY_EVEN = 0.9
# Seconds since 1970 are recognised from the year 1995 to 2049, and so are their thousandths,
# millionths and billionths.
_EPOCHS = 7.9e8, 2.5e9
# A clock lacks a finer part if more than a quarter of its steps are zero.
_COARSE = 0.25
# If more than a tenth of the rows have no time, a date may be meant for the rows below it too.
_FEW_TIMELESS = 0.1
_DATE, _DURATION, _PLAIN = "datetime64[us]", "timedelta64[us]", "float64"


class _Part(NamedTuple):
    """A part of the time that has a column of its own."""

    after: str
    """The finest unit that must be known before it."""
    unit: str
    """The finest unit that is known with it."""
    low: float
    high: float
    steps: tuple[float, ...]
    """What its pairs of digits count."""
    names: str
    """A pattern for the names that vouch for it."""
    whole: bool = True


_PARTS = (
    _Part("year", "month", 1, 12, (), "month|mm|mon?"),
    _Part("year", "quarter", 1, 4, (), "quarter|qtr"),
    _Part("year", "day", 0, 367, (DAY,), "doy|day ?of ?year", whole=False),
    _Part("month", "day", 1, 31, (DAY,), "day|dd|dy"),
    _Part("count of days", "day", 0, np.inf, (DAY,), "day"),
    _Part("day", "hour", 0, 24, (HOUR,), "hour|hh|hr", whole=False),
    _Part("day", "minute", 0, 2400, (HOUR, MINUTE), "hhmm"),
    _Part("day", "second", 0, 240_000, (HOUR, MINUTE, SECOND), "hhmmss"),
    _Part("hour", "minute", 0, 59, (MINUTE,), "minute|mm|mn|min?"),
    _Part("minute", "second", 0, 60, (SECOND,), "second|ss|sec", whole=False),
    _Part("second", "", 0, 999, (SECOND / 1000,), "ms|millis(econd)?"),
)
_YEAR = re.compile(r"#?(year|yyyy|yy|yr)")


class _Clock(NamedTuple):
    """One way to read the time from some columns."""

    columns: tuple[Column, ...]
    ticks: Array
    """Microseconds, unless they are plain numbers."""
    dtype: str
    unit: str = ""
    """The finest unit that is known, if further columns could give finer ones."""
    vouched: bool = True
    """Whether the spelling or the names say that these are times."""
    order: str | None = None
    """Of day, month and year, if that was a choice."""


def find_clock(table: Table, keys: Array, known_order: str | None) -> None:
    """Set the table's times, from the columns with that role or else from the best free ones.

    Parameters
    ----------
    table : Table
        Its rows have been read. If it is a log, a faulty or ambiguous time is an error.
    keys : ndarray of shape (rows,)
        Integers that tell apart the sequences, each of which has its own times.
    known_order : str or None
        The order of day, month and year in the training file, which breaks a tie.
    """
    given = table.having(Role.TIME)
    search = _Search(table, given or [c for c in table.free() if not c.kept], keys)
    found = [clock for clock in search.clocks() if len(clock.columns) >= len(given)]
    if given and not found:
        raise table.error(
            given[0],
            f"no time can be read from {', '.join(repr(c.name) for c in given)}. Give "
            f"{table.reading.option('time')} one column of times, or all parts of a date and time.",
        )
    if not found:
        return
    merits = [search.merit(clock) if len(found) > 1 else () for clock in found]
    best = [clock for clock, merit in zip(found, merits) if merit == max(merits)]
    # What remains of a tie is the same columns in several orders of day, month and year.
    best = [c for c in best if (c.columns, c.unit) == (best[0].columns, best[0].unit)]
    best = [clock for clock in best if clock.order == known_order] or best
    table.assign(() if given else best[0].columns, Role.TIME)
    if table.goal is Goal.LOG:
        best = _without_timeless_rows(table, best)
    clock = best[0]
    if doubt := _doubt(table, clock, [other for other in best if other.order != clock.order]):
        if table.goal is Goal.LOG:
            raise doubt
        return
    table.settled["dates"] = clock.order if len(best) == 1 else None
    table.times = clock.ticks if clock.dtype == _PLAIN else clock.ticks.round().astype(clock.dtype)


def _without_timeless_rows(table: Table, clocks: list[_Clock]) -> list[_Clock]:
    """Leave out a few rows that have no time at all, as a footer has none."""
    unknown, first = np.isnan(clocks[0].ticks), clocks[0].columns[0]
    rows = np.flatnonzero(unknown)
    timeless = [row for row, cell in zip(rows, first.written(rows)) if not re.search(r"\d", cell)]
    if not 0 < len(timeless) <= _FEW_TIMELESS * len(unknown):
        return clocks
    table.leave_out_rows(np.isin(np.arange(len(unknown)), timeless), "for want of a time")
    return [clock._replace(ticks=np.delete(clock.ticks, timeless)) for clock in clocks]


def _doubt(table: Table, clock: _Clock, rivals: list[_Clock]) -> ValueError | None:
    """Return the error for a cell that is no time, or for dates that can be read in two ways."""
    option = table.reading.option
    for row in np.flatnonzero(~(np.abs(clock.ticks) < 2.0**63))[:1]:
        number = table.row_numbers[row]
        written = " ".join(c.unread.get(number) or c.written()[row] for c in clock.columns)
        return table.error(
            clock.columns[0],
            f"{written!r} is not a time like the others. Correct it or delete the row, or leave "
            f"the column out with {option('ignore')}.",
            row,
        )
    # If the readings differ only by a shift, as on a single day, the choice changes no result.
    if any(np.ptp(rival.ticks - clock.ticks) > 0 for rival in rivals):
        row = int(np.argmax(rivals[0].ticks != clock.ticks))
        choices = " or ".join(
            f"{np.datetime64(int(c.ticks[row] // DAY), 'D')} ({option('dates')} {c.order})"
            for c in (clock, *rivals)
        )
        cell = clock.columns[0].written()[row]
        return table.error(clock.columns[0], f"the dates are ambiguous. Is {cell!r} {choices}?")
    return None


class _Search:
    """The ways in which some columns could be read as a clock."""

    def __init__(self, table: Table, columns: list[Column], keys: Array) -> None:
        self.table, self.given = table, bool(table.having(Role.TIME))
        self.combining = len(table.having(Role.TIME)) > 1
        self.keys, self.rows = keys, np.argsort(keys, kind="stable")
        self.within = np.diff(self.keys[self.rows]) == 0
        self.numeric = [c for c in columns if c.kind is Kind.NUMBER and c.sample]
        for column in (c for c in columns if table.goal is Goal.LOG and c.kind is Kind.TEXT):
            if all(re.fullmatch(MONTH, cell.lower()) for cell in column.sample):
                numbers = dict(zip(MONTHS, range(1, 13)))
                cells = table.words(column)
                column.values = np.array([numbers.get(c[:3].lower(), np.nan) for c in cells])
                self.numeric.append(column)
        # The toolkit has no use for times, and leaves such columns out anyway.
        timed = [c for c in columns if c.kind is Kind.TIME and not table.reading.strict]
        self.dated = [column for column in timed if has_dates(column.sample)]
        self.times_of_day = {
            column: read_times_of_day(column.written().tolist())
            for column in timed
            if column not in self.dated
        }

    def clocks(self) -> Iterator[_Clock]:
        """Yield every reading that may be the clock."""
        for start in self._starts():
            for clock in self._refined(start):
                if clock.dtype == _DURATION:
                    clock = clock._replace(ticks=self._over_midnight(clock.ticks))
                if self._is_credible(clock):
                    yield clock

    def merit(self, clock: _Clock) -> tuple[Any, ...]:
        """Rank a clock. Dates come first, since a counter or a time of day hides absent rows."""
        steps, evenness = self._steps(clock.ticks, in_order=True), self._evenness(clock.ticks)
        moves, counts = (np.count_nonzero(s) > len(steps) / 2 for s in (steps > 0, steps == 1))
        is_fine = moves and (clock.dtype != _PLAIN or evenness > _EVEN)
        kind, parts = [_PLAIN, _DURATION, _DATE].index(clock.dtype), len(clock.columns)
        # Without a date, the clock with more parts knows more about absent rows.
        reach = parts if clock.dtype == _DURATION else 0
        return is_fine, kind, reach, not counts, evenness, clock.vouched, parts

    def _starts(self) -> Iterator[_Clock]:
        """Yield the clocks that one column gives, to which finer parts may then be added."""
        for column in self.dated:
            stamps = read_stamps(column.written().tolist(), self.table.reading.dates)
            for order, ticks in stamps.items():
                yield _Clock((column,), ticks, _DATE, _finest_unit(ticks), order=order)
        for column, ticks in self.times_of_day.items():
            yield _Clock((column,), ticks, _DURATION, _finest_unit(ticks))
        for column in self.numeric:
            values, alone, first = column.values, (column,), abs(column.values[0])
            called_year = bool(_YEAR.fullmatch(folded(column.name))) or self.combining
            if (called_year or 1900 <= first <= 2100) and _are_years(values, called_year):
                yield _Clock(alone, of_calendar(values), _DATE, "year", called_year)
            vouched = self.given or column.is_called_date
            vouched = vouched or (column.is_called_time and self._is_clock_like(values))
            if (stamped := _stamps_in(values)) is not None:
                yield _Clock(alone, stamped, _DATE, _finest_unit(stamped), vouched)
            elif vouched or self._is_unnamed_clock(column):
                yield _Clock(alone, values, _PLAIN, vouched=vouched)
        if self.table.goal is Goal.LOG and not self.dated:
            # Without a year, only their names show the parts of a clock.
            for unit in ("year", "count of days", "day", "hour"):
                yield _Clock((), np.zeros(len(self.keys)), _DURATION, unit, False)

    def _refined(self, clock: _Clock) -> Iterator[_Clock]:
        """Yield a clock, and the finer ones that further columns make of it."""
        superseded = False
        for column, ticks, unit, sure in self._next_parts(clock):
            if sure or (clock.dtype == _DATE and self._is_finer(clock, ticks, unit)):
                superseded |= sure
                columns, vouched = (*clock.columns, column), clock.vouched and sure
                finer = clock._replace(columns=columns, ticks=ticks, unit=unit, vouched=vouched)
                yield from self._refined(finer)
        if not superseded:
            yield clock

    def _next_parts(self, clock: _Clock) -> Iterator[tuple[Column, Array, str, bool]]:
        """Yield a column that may come next, the new ticks and unit, and whether that is sure."""
        is_date = clock.unit == "day" and clock.dtype == _DATE
        if is_date and self.times_of_day.keys().isdisjoint(clock.columns):
            for column, ticks in self.times_of_day.items():
                yield column, clock.ticks + ticks, _finest_unit(ticks), True
        for part in (part for part in _PARTS if part.after == clock.unit):
            for column in (column for column in self.numeric if column not in clock.columns):
                near = any(abs(column.position - own.position) <= 2 for own in clock.columns)
                named, values = bool(re.fullmatch(part.names, folded(column.name))), column.values
                # Nearly any counter would pass for HHMM, so that must be seen to start over.
                near = near and (len(part.steps) < 2 or np.ptp(clock.ticks) > 0)
                if not ((named or near or self.combining) and _fits(values, part)):
                    continue
                if part.unit in ("month", "quarter"):
                    years = clock.columns[0].values if clock.columns else np.full(len(values), 1970)
                    ticks = of_calendar(years, values if part.unit == "month" else 3 * values - 2)
                else:
                    ticks = clock.ticks + of_digits(values - (part.unit == "day"), part.steps)
                # "min" may be a minimum and "mm" the rain, so a short name needs more evidence.
                in_calendar = near and (part.unit in ("month", "day") or len(clock.columns) > 2)
                sure = named and (
                    len(column.name) > 3 or in_calendar or self._is_finer(clock, ticks, part.unit)
                )
                yield column, ticks, part.unit, sure or self.combining

    def _is_finer(self, clock: _Clock, ticks: Array, unit: str) -> bool:
        """Tell whether new ticks part a clock's equal times, as a counter's next wheel does."""
        if (self._steps(clock.ticks, in_order=True) == 0).sum() <= _COARSE * self.within.sum():
            return False
        before, after = (self._steps(own) for own in (clock.ticks, ticks))
        against = [min((steps > 0).sum(), (steps < 0).sum()) for steps in (before, after)]
        # A month or a day may well stay the same throughout a log.
        return bool(against[1] <= 1.1 * against[0] + len(after) / 100) and (
            unit in ("month", "day") or self._evenness(ticks) > self._evenness(clock.ticks)
        )

    def _is_credible(self, clock: _Clock) -> bool:
        # Outside a log, a year or a month is a feature like any other.
        is_log = self.table.goal is Goal.LOG or self.given
        if not clock.columns or (clock.unit in ("year", "quarter", "month") and not is_log):
            return False
        if clock.vouched or clock.unit == "year":
            return clock.vouched
        # Shuffled serial numbers are even too, so numbers must also run one way.
        is_steady = clock.columns[0].kind is Kind.TIME or runs(self._steps(clock.ticks))
        return is_steady and self._evenness(clock.ticks) > _EVEN

    def _is_clock_like(self, values: Array) -> bool:
        shuffled = self.table.goal in SEQUENCES and self._evenness(values) > _EVEN
        return shuffled or runs(self._steps(values))

    def _is_unnamed_clock(self, column: Column) -> bool:
        """Tell whether plain numbers rise like a clock, and are more than row numbers."""
        is_first = column is self.table.columns[0]
        goals = SEQUENCES if is_first else (Goal.LOG,)
        if self.table.goal not in goals or not runs(np.diff(column.values[:100])):
            return False
        steps = self._steps(column.values)
        others = len(self.numeric) + len(self.table.having(Role.FEATURE)) - 1
        if not others or len(steps) < 2 or min((steps > 0).mean(), (steps < 0).mean()) > 0.01:
            return False
        usual = np.median(steps)
        exact = np.isclose(steps, usual, rtol=0.01).mean() > _EVEN
        return usual not in (0, 1) and (
            exact or (is_first and self._evenness(column.values) > _VERY_EVEN)
        )

    def _over_midnight(self, ticks: Array) -> Array:
        """Return times of day as durations that go on past midnight, unless they are shuffled."""
        own = ticks[self.rows]
        steps = np.diff(own, prepend=own[0])
        direction = np.sign(np.nansum(np.sign(steps)))
        forward = np.count_nonzero(direction * steps > 0)
        if np.fmax.reduce(ticks) > DAY or forward < 2 * np.count_nonzero(direction * steps < 0):
            return ticks
        days = np.cumsum((direction * steps < -DAY / 2) & np.r_[False, self.within])
        return (own + DAY * direction * days)[np.argsort(self.rows)]

    def _steps(self, ticks: Array, in_order: bool = False) -> Array:
        """Return the steps within the sequences, as the rows lie or in the order of time."""
        rows = np.lexsort((ticks, self.keys)) if in_order else self.rows
        return np.diff(ticks[rows])[self.within]

    def _evenness(self, ticks: Array) -> float:
        """Return the share of steps that are the usual one, once the rows are in time order."""
        order = np.lexsort((ticks, self.keys))
        source = Source(order[:, None], "", times=ticks[order], groups=self.keys[order])
        usual = steps_between(source, usual_interval(source), 2)[1:] == 1
        return np.count_nonzero(usual & (np.diff(ticks[order]) > 0)) / max(1, self.within.sum())


def _fits(values: Array, part: _Part) -> bool:
    """Tell whether a column has the values that a part of the time can have."""
    in_range = part.low <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= part.high
    return bool(in_range) and not (part.whole and (values % 1 > 0).any())


def _are_years(values: Array, may_be_short: bool) -> bool:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    in_range = 1000 <= low <= high <= 2100 or (may_be_short and 0 <= low <= high < 100)
    return in_range and not (values % 1 > 0).any()


def _stamps_in(values: Array) -> Array | None:
    """Read long numbers as stamps without separators or as the time since 1970, if they fit."""
    if not (values[0] > 1e7 or (180_000 < values[0] < 210_100 and not (values % 1 > 0).any())):
        return None
    if (ticks := of_compact(values)) is not None and not np.isnan(ticks[values > 0]).any():
        return ticks
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    scales = [s for s in (1, 1e3, 1e6, 1e9) if _EPOCHS[0] * s < low and high < _EPOCHS[1] * s]
    return values * (SECOND / scales[0]) if scales else None


def _finest_unit(ticks: Array) -> str:
    """Return "day" for dates at midnight, "hour" for whole hours and so on, and else ""."""
    units = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
    return next((unit for unit, size in units.items() if not (ticks % size > 0).any()), "")


def repeats_clock(column: Column, times: Array) -> bool:
    """Tell whether a column is the time in another unit, or a part of the date such as the hour."""
    rows = np.unique(np.linspace(0, len(times) - 1, 200).astype(np.intp))
    # Decimal years stray from a line by up to a tenth of a step, since months differ in length.
    tolerance = max(1e-4, 0.1 / max(len(times), 100))
    values, times = column.values[rows], times[rows]
    ticks, stamped = times.astype(np.float64), _stamps_in(values)
    values = values if stamped is None else stamped
    line = np.interp(ticks, [ticks.min(), ticks.max()], values[[ticks.argmin(), ticks.argmax()]])
    if len(rows) > 3 and np.abs(values - line).max() < tolerance * np.ptp(values):
        return True
    if times.dtype.kind != "M" or (values % 1).any():
        return False
    years, months, days, hours, minutes = (times.astype(f"M8[{unit}]") for unit in "YMDhm")
    weekdays = (days.astype(np.int64) + 3) % 7
    thursdays = days - weekdays + 3
    weeks = (thursdays - thursdays.astype("M8[Y]")) // 7
    parts = years, months - years, weeks, days - years, days - months, hours - days, minutes - hours
    if not np.ptp(values):
        return bool((values == 1970 + years.astype(np.int64)).all())
    # A part may count from 0 or from 1, and the week may start on any day.
    is_weekday = np.ptp(values) < 7 and not np.ptp((values - weekdays) % 7)
    return is_weekday or any(not np.ptp(values - part.astype(np.int64)) for part in parts)
