"""A log: sensor values in the order of time, with gaps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.columns import TIME_WORDS, Column, Kind, rises
from sfa_tk.data.grid_sheet import as_text
from sfa_tk.data.layout import HeaderTest
from sfa_tk.data.reading import Reading
from sfa_tk.data.table import Rows, Table, names_all
from sfa_tk.data.times import read_times, time_columns

# A row is used only if it is complete, so an emptier column would cost more than it brings.
_MOST_MISSING = 0.5
# A clock that is set back makes one step backwards. This many mean another order of the rows.
_UNSORTED_SHARE = 0.25
# A line may be logged twice. This many repeats mean several sources, or too coarse a clock.
_REPEATED_SHARE = 0.1
# What loggers write for "no value".
_SENTINELS = (-99, -99.9, -99.99, -200, -999, -999.9, -999.25, -9999, -99999, -32768, 9999, 99999)


@dataclass
class Log:
    """The rows of a log, by group and then by time."""

    table: Table
    rows: Rows
    times: Array | None = None
    """Numbers, datetime64, or timedelta64 for times of day."""
    time_name: str = ""
    runs: Array | None = None
    """Numbers the stretches in which time runs forwards, if there is more than one."""
    notes: list[str] = field(default_factory=list)


def names_time(cells: list[str]) -> bool:
    """Know a header by its first name, as in ``time, 400, 410``, or by pandas' ``0, 1, 2``."""
    counted = [str(number) for number in range(len(cells))]
    return cells[0] in TIME_WORDS or (len(cells) > 2 and cells in (counted, ["", *counted[:-1]]))


def header_test(names: Sequence[str] | None) -> HeaderTest:
    """Return the test for the header of a log, which may have to hold these names."""
    with_names = names_all(names)
    return lambda cells: names_time(cells) or with_names(cells)


def read_log(path: Path, reading: Reading) -> Log:
    """Read a log for training, without its text and the columns that are mostly missing."""
    table = Table(path, reading, header_test(None))
    taken = _taken(table)
    possible, left_out = table.choose([column for column, _ in taken])
    rows = table.read([column for column in possible if column.kind is Kind.NUMBER])
    rows.left_out = [
        *taken,
        *left_out,
        *((c, "text") for c in possible if c.kind is not Kind.NUMBER),
    ]
    if all(reason != "times" for _, reason in rows.left_out) and runs_evenly(table, rows):
        take_first_as_time(rows)
    missing = np.isnan(rows.x)
    shares = missing[~missing.all(axis=1)].mean(axis=0) if not missing.all() else missing[0] * 1.0
    kept = [table.find(key, "keep").position for key in reading.keep]
    rows.drop(
        {
            index: "empty" if share == 1 else f"{min(share, 0.99):.0%} missing"
            for index, (column, share) in enumerate(zip(rows.features, shares))
            if share > _MOST_MISSING and column.position not in kept
        }
    )
    if not rows.features:
        raise ValueError(f"{table.sheet.place}: every column lacks more than half of its values.")
    return _in_order(table, rows)


def read_new_log(path: Path, reading: Reading, names: Sequence[str] | None, count: int) -> Log:
    """Read the columns of a log that a model was trained on."""
    table = Table(path, reading, header_test(names))
    taken = _taken(table)
    features = table.match(names, count, [column for column, _ in taken], clock_first=True)
    rows = table.read(features)
    rows.left_out = [*taken, *table.unused([*features, *(column for column, _ in taken)])]
    first = table.columns[0]
    timed = any(reason == "times" for _, reason in rows.left_out)
    if not timed and rows.left_out[:1] == [(first, "not in the model")] and rises(first):
        rows.left_out[0] = first, "times"
    return _in_order(table, rows)


def runs_evenly(table: Table, rows: Rows) -> bool:
    """Tell whether the first column rises like a clock, although its name does not say so."""
    steps = np.diff(rows.x[:, 0])
    kept = [table.find(key, "keep").position for key in table.reading.keep]
    first = rows.features[0].position
    if first != table.columns[0].position or first in kept or len(rows.features) == 1:
        return False
    rising = len(steps) > 1 and (steps > 0).all()
    return bool(rising and np.mean(np.abs(steps / np.median(steps) - 1) < 0.5) > 0.9)


def take_first_as_time(rows: Rows) -> None:
    """Make the first feature the column of times."""
    rows.texts[rows.features[0].position] = np.array([*map(as_text, rows.x[:, 0].tolist())], object)
    rows.drop({0: "times"})


def require_no_sentinel(table: Table, rows: Rows) -> None:
    """Refuse a value that looks like a logger's mark for a gap, unless the user named the marks."""
    if table.reading.missing:
        return
    lowest, highest = np.fmin.reduce(rows.x), np.fmax.reduce(rows.x)
    for extremes in (lowest, highest):
        for index in np.flatnonzero(np.isin(extremes, _SENTINELS)):
            values, mark = rows.x[:, index], extremes[index]
            others = values[(values != mark) & ~np.isnan(values)]
            # It must lie further from the other values than they lie from one another.
            if len(others) and np.abs(others - mark).min() > np.ptp(others) > 0:
                option = table.sheet.option("missing")
                raise table.sheet.error(
                    rows.row_numbers[np.argmax(values == mark)],
                    rows.features[index].position,
                    f"{mark:g} looks like a mark for a missing value. If it is, pass {option} "
                    f"{mark:g}; if it is a real value, pass {option} none.",
                )


def _taken(table: Table) -> list[tuple[Column, str]]:
    """Return the columns that the user named as the times and the groups."""
    reading = table.reading
    times = [(table.find(key, "time"), "times") for key in reading.time]
    return times + (
        [] if reading.group is None else [(table.find(reading.group, "group"), "groups")]
    )


def _in_order(table: Table, rows: Rows) -> Log:
    """Sort the rows by group, and by time where they run backwards; then number the runs."""
    require_no_sentinel(table, rows)
    log, groups = Log(table, rows), np.zeros(len(rows.x), np.intp)
    if table.reading.group is not None:
        column = table.find(table.reading.group, "group")
        groups = encode(table.words(rows, column, "group").astype(str)).codes
    order = np.argsort(groups, kind="stable")
    groups = groups[order]
    breaks = np.diff(groups) != 0
    timed = [column for column, reason in rows.left_out if reason == "times"]
    if columns := time_columns(table, timed) or timed[:1]:
        times = read_times(table, rows, columns)
        log.time_name = " and ".join(column.name for column in columns)
        if (_signs(times[order]) < 0)[~breaks].sum() > _UNSORTED_SHARE * (~breaks).sum():
            order = order[np.lexsort((times[order], groups))]
            log.notes.append("The rows were sorted by time.")
        log.times = times[order]
        repeated = (_signs(log.times) == 0) & ~breaks
        if repeated.sum() > max(1, _REPEATED_SHARE * len(repeated)):
            raise table.sheet.error(
                rows.row_numbers[order[np.argmax(repeated) + 1]],
                columns[0].position,
                "many rows share their time with another. If they come from several sources, name "
                f"the column of sources with {table.sheet.option('group')}. If the clock is too "
                f"coarse, leave it out with {table.sheet.option('ignore')}.",
            )
        stalls = np.flatnonzero((_signs(log.times) <= 0) & ~breaks)
        if len(stalls):
            first = rows.row_numbers[order[stalls[0] + 1]]
            log.notes.append(
                f"The time stands still or goes back in row {first}"
                + f" and {len(stalls) - 1:,} more" * (len(stalls) > 1)
                + ". A new sequence starts there."
            )
            breaks[stalls] = True
    if (np.diff(order) != 1).any():
        rows.reorder(order)
    log.runs = np.append(0, np.cumsum(breaks)) if breaks.any() else None
    return log


def _signs(times: Array) -> Array:
    return np.sign(np.diff(times).astype(np.float64))
