"""A log: sensor values in the order of time, with gaps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import TIME_WORDS, Column, Kind, rises
from sfa_tk.readers.grid_sheet import as_text
from sfa_tk.readers.layout import HeaderTest
from sfa_tk.readers.plausible import require_plausible
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.table import Rows, Table, names_all
from sfa_tk.readers.times import read_times, time_columns

# A row is used only if it is complete, so an emptier column would cost more than it brings.
_MOST_MISSING = 0.5
# A clock that is set back makes one step backwards. This many mean another order of the rows.
_UNSORTED_SHARE = 0.25
# A line may be logged twice. This many repeats mean several sources, or too coarse a clock.
_REPEATED_SHARE = 0.1

SECONDS = "seconds"
_IN_SECONDS = re.compile(r"(?<![^ _(\[/])(s|sec|secs|seconds)[)\]]?$", re.IGNORECASE)


@dataclass
class Log:
    """The rows of a log, in the order of time."""

    table: Table
    rows: Rows
    times: Array | None = None
    """Numbers, datetime64, or timedelta64 for times of day."""
    time_columns: Sequence[Column] = ()
    groups: Array | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str] | None:
        """The names of the sensors, if the file has a header."""
        return self.rows.names if self.table.has_header else None

    @property
    def time_unit(self) -> str | None:
        """What a difference of two times is measured in."""
        if self.times is None:
            return None
        name = self.time_columns[0].name
        in_seconds = self.times.dtype.kind in "mM" or _IN_SECONDS.search(name)
        return SECONDS if in_seconds else f"units of {name}"

    def when(self, row: int | np.integer) -> str:
        """Return a row's time as the file has it, or else its number in the file."""
        cells = [self.rows.texts[column.position][row].strip() for column in self.time_columns]
        return " ".join(cells) or f"row {self.rows.row_numbers[row]}"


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
    kept = [column.position for column in table.named("keep")]
    rows.drop(
        {
            index: "empty" if share == 1 else f"{min(share, 0.99):.0%} missing"
            for index, (column, share) in enumerate(zip(rows.features, shares))
            if share > _MOST_MISSING and column.position not in kept
        }
    )
    if not rows.features:
        raise ValueError(f"{table.sheet.place}: every column lacks more than half of its values.")
    return _with_times(table, rows)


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
    return _with_times(table, rows)


def read_log_like(path: Path, training: Log) -> Log:
    """Read a later log of the same sensors."""
    reading = training.table.reading
    if not training.table.has_header:
        # Without names, only their numbers tell which columns were too empty to learn from.
        sparse = [c for c, _ in training.rows.left_out if c.position not in training.rows.texts]
        reading = reading._replace(ignore=[*reading.ignore, *(column.name for column in sparse)])
    return read_new_log(path, reading, training.names, len(training.rows.features))


def runs_evenly(table: Table, rows: Rows) -> bool:
    """Tell whether the first column rises like a clock, although its name does not say so."""
    steps = np.diff(rows.x[:, 0])
    kept = [column.position for column in table.named("keep")]
    first = rows.features[0].position
    if first != table.columns[0].position or first in kept or len(rows.features) == 1:
        return False
    rising = len(steps) > 1 and (steps > 0).all()
    return bool(rising and np.mean(np.abs(steps / np.median(steps) - 1) < 0.5) > 0.9)


def take_first_as_time(rows: Rows) -> None:
    """Make the first feature the column of times."""
    rows.texts[rows.features[0].position] = np.array([*map(as_text, rows.x[:, 0].tolist())], object)
    rows.drop({0: "times"})


def _taken(table: Table) -> list[tuple[Column, str]]:
    """Return the columns that the user named as the times and the groups."""
    return [
        (column, f"{option}s") for option in ("time", "group") for column in table.named(option)
    ]


def _with_times(table: Table, rows: Rows) -> Log:
    """Read the groups and the times, and sort the rows if they are not in the order of time."""
    require_plausible(table, rows)
    log, codes = Log(table, rows), np.zeros(len(rows.x), np.intp)
    for column in table.named("group"):
        log.groups = table.words(rows, column, "group").astype(str)
        codes = encode(log.groups).codes
    timed = [column for column, reason in rows.left_out if reason == "times"]
    log.time_columns = time_columns(table, timed) or timed[:1]
    if not log.time_columns:
        return log
    times = read_times(table, rows, log.time_columns)
    arrivals, steps = _steps(times, codes)
    if (steps < 0).sum() > _UNSORTED_SHARE * len(steps):
        order = np.argsort(times, kind="stable")
        rows.reorder(order)
        times, log.groups = times[order], None if log.groups is None else log.groups[order]
        arrivals, steps = _steps(times, codes[order])
        log.notes.append("The rows were sorted by time.")
    if (steps == 0).sum() > max(1, _REPEATED_SHARE * len(steps)):
        raise table.sheet.error(
            rows.row_numbers[arrivals[np.argmax(steps == 0)]],
            log.time_columns[0].position,
            "many rows share their time with another. If they come from several sources, name "
            f"the column of sources with {table.sheet.option('group')}. If the clock is too "
            f"coarse, leave it out with {table.sheet.option('ignore')}.",
        )
    if len(back := rows.row_numbers[arrivals[steps < 0]]):
        others = f" and in {len(back) - 1:,} more" * (len(back) > 1)
        log.notes.append(
            f"The time goes back in row {back[0]}{others}; a new sequence starts there."
        )
    log.times = times
    return log


def _steps(times: Array, groups: Array) -> tuple[Array, Array]:
    """Return the rows that follow another of their group, and the time from that one to them."""
    order = np.argsort(groups, kind="stable")
    within = np.diff(groups[order]) == 0
    return order[1:][within], np.diff(times[order]).astype(np.float64)[within]
