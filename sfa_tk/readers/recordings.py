"""Recordings: a folder for each class with a file for each recording, or one long table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.frames import column_order
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, tidy
from sfa_tk.readers.columns import Role, why_no_measurement
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Precedent, Reading
from sfa_tk.readers.table import Table, codes_of

# Files that systems and people leave in a folder of data.
_NO_DATA = ("thumbs.db", "desktop.ini", "readme", "license", "licence", ".", "~$", "__")


@dataclass
class Recordings:
    """Arrays of time × channels, with what is known about each."""

    arrays: list[Array]
    ids: list[tuple[str, Array]]
    """The columns that name the recordings, each with its heading."""
    example: Table
    """Says which columns are the channels, and which were left out."""
    labels: Array | None = None
    groups: Array | None = None
    roles: Sequence[str] = ()
    """Sentences that say where the labels and the groups come from, if not from columns."""


def read_folder(
    folder: Path,
    reading: Reading,
    precedent: Precedent | None = None,
    track: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Recordings:
    """Read every file below a folder. For training, the first level of folders names the classes.

    A second level names the groups. With a `precedent`, the files may lie at any depth.
    """
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.lower().startswith(_NO_DATA) for part in path.relative_to(folder).parts)
    )
    places = [path.relative_to(folder) for path in paths]
    depths = {len(place.parts) for place in places}
    if not paths or (not precedent and depths not in ({2}, {3})):
        odd = f", unlike {min(places, key=lambda place: len(place.parts))}" if paths else ""
        raise ValueError(
            f"{folder} must hold all recordings as CLASS/FILE, or all as CLASS/PERSON/FILE{odd}."
        )
    tables = [read_table(path, reading, Goal.RECORDINGS, precedent) for path in track(paths)]
    if any(table.times is None for table in tables):
        # A first channel that rises evenly is a clock only if it does so in every file.
        keeping = reading._replace(keep=[*reading.keep, 1])
        for index, first in enumerate(table.columns[0] for table in tables[:]):
            if first.role is Role.TIME and not (reading.time or why_no_measurement(first)):
                tables[index] = read_table(paths[index], keeping, Goal.RECORDINGS, precedent)
    ids = [("file", np.array([place.as_posix() for place in places], dtype=object))]
    recordings = Recordings([_lined_up(table, tables[0]) for table in tables], ids, tables[0])
    if depths in ({2}, {3}):
        levels = np.array([[*map(tidy, place.parts[:-1])] for place in places], dtype=object).T
        recordings.labels, recordings.groups = levels[0], levels[1] if len(levels) > 1 else None
        recordings.roles = ["Labels: the folders", "Groups: the folders in them"][: len(levels)]
        if reading.group:
            named = [table.groups[0] for table in tables if table.groups is not None]
            recordings.groups, recordings.roles = np.array(named, object), recordings.roles[:1]
    return recordings


def split_recordings(table: Table, name: str) -> Recordings:
    """Split a table with a row for each step. If no column names recordings, it is one `name`."""
    codes = codes_of(table.recordings, len(table.x))
    firsts = np.flatnonzero(np.diff(codes, prepend=-1))
    advice = (
        f"Name the columns that tell them apart, each with {table.reading.option('recording')}."
    )
    if table.times is not None and table.recordings is not None:
        start = table.times[firsts][codes]
        again = (table.times == start)[1:] & (table.times > start)[:-1] & (np.diff(codes) == 0)
        for row in np.flatnonzero(again)[:1]:
            raise table.error(None, f"the time starts again within a recording. {advice}", row + 1)

    def one_each(words: Array | None, role: Role, what: str) -> Array | None:
        if words is None:
            return None
        for row in np.flatnonzero(words != words[firsts][codes])[:1]:
            problem = f"the {what} changes within a recording. {advice}"
            raise table.error(table.having(role)[0], problem, row)
        return words[firsts]

    return Recordings(
        np.split(table.x, firsts[1:]),
        [(column.name, table.words(column)[firsts]) for column in table.having(Role.RECORDING)]
        or [("file", np.array([name], dtype=object))],
        table,
        one_each(table.labels, Role.LABEL, "label"),
        one_each(table.groups, Role.GROUP, "group"),
    )


def _lined_up(table: Table, first: Table) -> Array:
    """Return the channels of a file in the order of the first file."""
    ours, theirs = ([*map(folded, t.names)] for t in (table, first))
    by_name = table.has_header and first.has_header
    if sorted(ours) != sorted(theirs) if by_name else len(ours) != len(theirs):
        option = table.reading.option
        raise table.error(
            None,
            f"the channels are {table.names}, but {first.sheet.place} has {first.names}. Give all "
            f"files the same columns. {option('keep')} and {option('ignore')} decide on a column "
            "for all of them.",
        )
    return table.x[:, column_order(ours, theirs, table.sheet.place)] if by_name else table.x
