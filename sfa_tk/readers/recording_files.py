"""The recordings in one file: a row for each step, a row for each recording, or the .ts format."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, is_number, tidy, with_points
from sfa_tk.readers.columns import PEOPLE, Column, Kind, Role
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.formats import open_sheet
from sfa_tk.readers.labels import LABEL_NAMES, may_be_classes
from sfa_tk.readers.reading import Goal, Precedent, Reading
from sfa_tk.readers.sheet import as_text, parsing
from sfa_tk.readers.table import Table, codes_of

_NUMBERED = re.compile(r"([^\W\d]\D*)\d+")
_STAMPED_VALUE = re.compile(r"\([^()]*,([^(),]*)\)")


@dataclass
class Recording:
    """An array of steps × channels, with what is known about it."""

    x: Array
    ids: dict[str, str]
    """The cells that name it, by their headings."""
    labels: Array
    """The label of each step, or a single one for all. It is "" where it is unknown."""
    group: str = ""
    when: Callable[[int], str] | None = None
    """Gives the time of a step as it is written."""


def long_recordings(table: Table) -> list[Recording]:
    """Split a table with a row for each step. If no column names recordings, it holds one."""
    codes = codes_of(table.recordings, len(table.x))
    firsts = np.flatnonzero(np.diff(codes, prepend=-1))
    advice = "Name the columns that tell the recordings apart, each with --recording."
    if table.times is not None and table.recordings is not None:
        start = table.times[firsts][codes]
        again = (table.times == start)[1:] & (table.times > start)[:-1] & (np.diff(codes) == 0)
        for row in np.flatnonzero(again)[:1]:
            raise table.error(None, f"the time starts again within a recording. {advice}", row + 1)
    if table.groups is not None and table.recordings is not None:
        for row in np.flatnonzero(table.groups != table.groups[firsts][codes])[:1]:
            raise table.error(None, f"the group changes within a recording. {advice}", row)
    if table.groups is not None:
        firsts = np.union1d(firsts, 1 + np.flatnonzero(table.groups[1:] != table.groups[:-1]))
    return _split(
        table,
        np.split(table.x, firsts[1:]),
        firsts,
        table.having(Role.RECORDING) or table.having(Role.GROUP),
    )


def read_rows(path: Path, reading: Reading) -> Table:
    """Read a table with a recording in each row, whose width may differ from that in training."""
    # One of a numbered series such as step_1, step_2, step_3 is no clock, even if it rises.
    sheet = open_sheet(path, reading, Goal.ROWS, None)
    widest = max((row for _, row in sheet.first_rows()), key=len, default=[])
    header = (sheet.layout and sheet.layout.names) or map(tidy, widest)
    stems = {name: match[1] for name in header if (match := _NUMBERED.fullmatch(name))}
    counts = Counter(stems.values())
    series = [name for name, stem in stems.items() if counts[stem] > 2]
    return read_table(path, reading._replace(keep=[*reading.keep, *series]), Goal.ROWS)


def row_recordings(table: Table, precedent: Precedent | None) -> list[Recording]:
    """Take each row as a recording of one channel, without the NaN that pads it at the end."""
    roles = precedent.roles if precedent else {}
    unwanted = {name for role in (Role.IGNORED, Role.GROUP) for name in roles.get(role.value, ())}
    steps = [c for c in table.having(Role.FEATURE) if c.kind is Kind.NUMBER]
    steps = [column for column in steps if column.name not in unwanted]
    if not steps:
        raise table.error(None, "no column holds numbers, so the rows are no recordings.")
    table.notes = [note for note in table.notes if not note.startswith("Missing cells")]
    rows = np.array([column.values for column in steps]).T
    ends = len(steps) - np.isnan(rows)[:, ::-1].argmin(axis=1)
    arrays = [row[:end, None] for row, end in zip(rows, ends)]
    recordings = _split(table, arrays, np.arange(len(rows)), table.having(Role.ID))
    for recording, number in zip(recordings, table.row_numbers):
        recording.ids, recording.when = recording.ids or {"row": str(number)}, None
    return recordings


def _split(
    table: Table, arrays: list[Array], firsts: Array, naming: list[Column]
) -> list[Recording]:
    ids = {column.name: column.written()[firsts] for column in naming}
    labels = np.full(len(table.x), "", object) if table.labels is None else table.labels

    def clock(first: int) -> Callable[[int], str] | None:
        return None if table.times is None else lambda step: table.when(first + step)

    return [
        Recording(
            x,
            {name: cells[index] for name, cells in ids.items()},
            own_labels,
            "" if table.groups is None else table.groups[first],
            clock(first),
        )
        for index, (x, first, own_labels) in enumerate(
            zip(arrays, firsts, np.split(labels, firsts[1:]))
        )
    ]


def is_ts(path: Path) -> bool:
    """Tell whether a file is named as one in the .ts format."""
    return path.suffix.lower() == ".ts"


def ts_recordings(path: Path, reading: Reading) -> list[Recording]:
    """Read the format of the UEA archive: a line for each recording, a colon after each channel."""
    with parsing(path, "in the encoding of --encoding (by default UTF-8)"):
        lines = path.read_text(reading.encoding or "utf-8-sig").split("\n")
    header: dict[str, list[str]] = {}
    recordings: list[Recording] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("@"):
            key, *header[key] = line.lower().split()
        elif line and line[0] not in "#%":
            channels = _STAMPED_VALUE.sub(r"\1", line).split(":")
            labelled, *classes = header.get("@classlabel") or header.get("@targetlabel") or [""]
            label = channels.pop().strip() if labelled == "true" else ""
            with parsing(Path(f"{path}, line {number},"), "a recording in the .ts format"):
                if "@data" not in header or (classes and label.lower() not in classes):
                    raise ValueError("it must follow @data, and end in one of the listed classes")
                cells = zip_longest(*(c.replace("?", "nan").split(",") for c in channels))
                x = np.array([*cells], dtype=np.float64)
            ids = {"recording": str(len(recordings) + 1)}
            recordings.append(Recording(x, ids, np.array([label], dtype=object)))
    if len({recording.x.shape[1:] for recording in recordings}) != 1:
        raise ValueError(f"{path} must hold recordings that all have the same channels.")
    return recordings


def find_labels(table: Table, in_rows: bool, classes: Collection[str]) -> None:
    """Take labels from the only column that is called so, or holds text, or ends the rows.

    Numbers at either end of a recording in a row are labels if they repeat as classes do, or, in a
    later file, if most are among the model's `classes`.
    """
    free = [c for c in table.columns if c.role in (Role.UNUSED, Role.FEATURE) and c.why != "empty"]
    named = [column for column in free if folded(column.name) in LABEL_NAMES]
    texts = [column for column in free if column.kind is Kind.TEXT and column.why != "remarks"]
    ends = [column for column in free if in_rows and column in (free[0], free[-1])]
    known = [*classes, *(as_text(float(with_points(c))) for c in classes if is_number(c))]
    if known:
        found = named or [c for c in {*texts, *ends} if np.isin(table.words(c), known).mean() > 0.5]
    else:
        found = named or texts or [c for c in ends if may_be_classes(c) and all(table.words(c))]
    if table.labels is None and len(found) == 1:
        table.labels = _taken(table, found[0], Role.LABEL)


def find_people(table: Table) -> None:
    """Take groups from a column of people, also if the file holds only one of them."""
    for column in table.having(Role.ID):
        if table.groups is None and column.words[0] in PEOPLE:
            table.groups = _taken(table, column, Role.GROUP)


def _taken(table: Table, column: Column, role: Role) -> Array:
    """Give a column another role than the driver did, and return its cells."""
    table.having(column.role or role).remove(column)
    column.role = None
    table.assign([column], role)
    return table.words(column)
