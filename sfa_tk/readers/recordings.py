"""Recordings: a folder for each class with a file for each recording, or one long table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, tidy
from sfa_tk.readers.columns import PEOPLE, Column, Kind
from sfa_tk.readers.labelled import names_label, roles, take_group
from sfa_tk.readers.labels import LABEL_NAMES, find_label, require_classes
from sfa_tk.readers.log import header_test, runs_evenly, take_first_as_time
from sfa_tk.readers.plausible import require_plausible
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.table import Rows, Table
from sfa_tk.readers.times import read_times, time_columns

RECORDING_NAMES = ("recording", "recording_id")
# Files that systems and people leave in a folder of data.
_NO_DATA = ("thumbs.db", "desktop.ini", "readme", "license", "licence", ".", "~$", "__")

Wanted = tuple[Sequence[str] | None, int]
"""The names of a model's channels, if it knows them, and their number."""


@dataclass
class Recordings:
    """Arrays of time × channels, with what is known about each."""

    arrays: list[Array]
    ids: list[tuple[str, Array]]
    """The columns that name the recordings, each with its heading."""
    example: Rows
    """Says which columns are the channels, and which were left out."""
    has_header: bool
    labels: Array | None = None
    groups: Array | None = None
    roles: Sequence[str] = ()
    """Sentences that say where the labels and the groups come from."""


def read_folder(
    folder: Path,
    reading: Reading,
    wanted: Wanted | None = None,
    track: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Recordings:
    """Read every file below a folder. For training, the first level of folders names the classes.

    A second level names the groups. With `wanted`, the files may lie at any depth.
    """
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.lower().startswith(_NO_DATA) for part in path.relative_to(folder).parts)
    )
    places = [path.relative_to(folder) for path in paths]
    depths = {len(place.parts) for place in places}
    if not paths or (not wanted and depths not in ({2}, {3})):
        odd = f", unlike {min(places, key=lambda place: len(place.parts))}" if paths else ""
        raise ValueError(
            f"{folder} must hold all recordings as CLASS/FILE, or all as CLASS/PERSON/FILE{odd}."
        )
    read = [_read_file(path, reading, wanted) for path in track(paths)]
    first_table, first = read[0]
    if not wanted and all(runs_evenly(table, rows) for table, rows in read):
        for _, rows in read:
            take_first_as_time(rows)
    arrays = [_lined_up(table, rows, first_table, first) for table, rows in read]
    ids = [("file", np.array([place.as_posix() for place in places], dtype=object))]
    recordings = Recordings(arrays, ids, first, first_table.has_header)
    if depths in ({2}, {3}):
        levels = np.array([[*map(tidy, place.parts[:-1])] for place in places], dtype=object).T
        recordings.labels, recordings.groups = levels[0], levels[1] if len(levels) > 1 else None
        recordings.roles = ["Labels: the folders", "Groups: the folders in them"][: len(levels)]
        if reading.group is not None:
            recordings.roles = [recordings.roles[0], f"Groups: {reading.group}"]
            columns = ((table, rows, table.find(reading.group, "group")) for table, rows in read)
            named = [table.words(rows, column, "group")[0] for table, rows, column in columns]
            recordings.groups = np.array(named, dtype=object)
    return recordings


def read_long_table(path: Path, reading: Reading, wanted: Wanted | None = None) -> Recordings:
    """Read a table with a row for each step. If no column names recordings, it holds one."""
    with_names, with_label = header_test(wanted and wanted[0]), names_label(reading)
    table = Table(path, reading, lambda cells: with_names(cells) or with_label(cells))
    keys = recording_columns(table)
    group = table.named("group")
    label = table.named("label") if wanted else [find_label(table, [*keys, *group])]
    rows = _channels(table, [*keys, *group, *label], wanted)
    names = [table.words(rows, column, "recording") for column in keys]
    numbers: dict[tuple[str, ...], int] = {}
    codes = [numbers.setdefault(key, len(numbers)) for key in zip(*names)] or [0] * len(rows.x)
    members = encode(np.array(codes)).members()
    times = _times(table, rows)
    if times is not None:
        members = [_by_time(table, rows, steps, times) for steps in members]
    firsts = [steps[0] for steps in members]
    ids = [(column.name, cells[firsts]) for column, cells in zip(keys, names)]
    ids = ids or [("file", np.array([path.name], dtype=object))]
    recordings = Recordings([rows.x[steps] for steps in members], ids, rows, table.has_header)

    def one_each(column: Column, what: str) -> Array:
        words = table.words(rows, column, what)
        for row in np.flatnonzero(words != words[firsts][codes])[:1]:
            raise table.sheet.error(
                rows.row_numbers[row],
                column.position,
                f"the {what} changes within a recording. If it takes several columns to name a "
                f"recording, give each with {table.sheet.option('recording')}.",
            )
        return words

    if not (group or wanted):
        group = take_group(table, rows, only_people=True) or [
            column
            for column, cells in zip(keys, names)
            # A person may also be one of the columns that name a recording.
            if reading.find_group
            and column.words[0] in PEOPLE
            and column not in (*label, *table.named("ignore"))
            and 1 < len(set(cells)) < len(members)
        ]
    if label:
        recordings.roles = roles(label[0], group[0] if group else None)
        labels = one_each(label[0], "label")
        require_classes(table, rows, label[0], labels, set())
        recordings.labels = labels[firsts]
    if group:
        recordings.groups = one_each(group[0], "group")[firsts]
    return recordings


def recording_columns(table: Table) -> list[Column]:
    """Return the columns that together name a recording: the user's, or one that is called so."""
    given = table.named("recording")
    ignored = table.named("ignore")
    called = [column for name in RECORDING_NAMES for column in table.called(name)]
    # A table with one row for each recording is an ordinary table.
    repeating = [c for c in called if c not in ignored and 2 * len(set(c.sample)) <= len(c.sample)]
    return given or repeating[:1]


def _read_file(path: Path, reading: Reading, wanted: Wanted | None) -> tuple[Table, Rows]:
    table = Table(path, reading, header_test(wanted and wanted[0]))
    group = table.named("group")
    rows = _channels(table, group, wanted)
    if (times := _times(table, rows)) is not None:
        rows.reorder(_by_time(table, rows, np.arange(len(times)), times))
    return table, rows


def _channels(table: Table, taken: list[Column], wanted: Wanted | None) -> Rows:
    timed = table.named("time")
    if wanted:
        rows = table.read(table.match(*wanted, [*taken, *timed], clock_first=True))
        left_out = table.unused([*rows.features, *taken, *timed])
    else:
        possible, left_out = table.choose([*taken, *timed])
        # A file in a class's folder may repeat that class in a column.
        named = [column for column in possible if folded(column.name) in LABEL_NAMES]
        left_out += [(column, "labels") for column in named]
        possible = [column for column in possible if column not in named]
        rows = table.read([column for column in possible if column.kind is Kind.NUMBER])
        left_out += [(column, "text") for column in possible if column.kind is not Kind.NUMBER]
    rows.left_out = [*((column, "times") for column in timed), *left_out]
    require_plausible(table, rows)
    return rows


def _times(table: Table, rows: Rows) -> Array | None:
    columns = time_columns(table, [column for column, why in rows.left_out if why == "times"])
    # Dates and times of day may be ambiguous, and only the order of the steps matters here.
    numeric = len(columns) == 1 and columns[0].kind is Kind.NUMBER
    return read_times(table, rows, columns) if numeric else None


def _by_time(table: Table, rows: Rows, steps: Array, times: Array) -> Array:
    """Return the rows of one recording in the order of time. It must not start over."""
    own = times[steps]
    for restart in np.flatnonzero((own[1:] == own[0]) & (own[:-1] > own[0]))[:1]:
        raise table.sheet.error(
            rows.row_numbers[steps[restart + 1]],
            None,
            "the time starts again within a recording. Name the columns that tell the recordings "
            f"apart, each with {table.sheet.option('recording')}.",
        )
    return steps[np.argsort(own, kind="stable")]


def _lined_up(table: Table, rows: Rows, first_table: Table, first: Rows) -> Array:
    """Return the channels of a file in the order of the first file."""
    ours, theirs = ([name.casefold() for name in r.names] for r in (rows, first))
    by_name = table.has_header and first_table.has_header and ours != theirs
    if sorted(ours) != sorted(theirs) if by_name else len(ours) != len(theirs):
        raise table.error(
            None,
            f"the channels are {rows.names}, but {first_table.sheet.place} has {first.names}. Give "
            f"all files the same columns. {table.sheet.option('keep')} and "
            f"{table.sheet.option('ignore')} decide on a column for all of them.",
        )
    return rows.x[:, [ours.index(name) for name in theirs]] if by_name else rows.x
