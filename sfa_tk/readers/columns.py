"""What a column holds, judged by its name and its first cells."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

import numpy as np

from sfa_tk.readers.cells import (
    is_missing,
    is_number,
    is_quantity,
    is_time,
    non_numbers,
    with_points,
)

# IDs may be repeated or skipped now and then, and times start again with each recording.
_NEARLY_ALL, _MOST = 0.9, 0.75
# In fewer rows, a measurement may count upwards by chance.
_COUNTING_ROWS = 8

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|#")
_ID_WORDS = {"id", "uuid", "guid"}
PEOPLE = {"subject", "participant", "patient", "person", "speaker", "writer", "user", "session"}
_SERIAL_WORDS = {"no", "nr", "number", "index", "idx", "row", "sample", "case", "record", "#"}
_NAME_WORDS = {"name", "file", "filename", "path"}
_REMARK_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks"}
_DATE_WORDS = {"timestamp", "datetime", "date", "when"}
TIME_WORDS = {*_DATE_WORDS, "time", "ts", "epoch", "elapsed", "seconds", "millis", "step", "frame"}
# Each part of a date, and its short names.
CALENDAR = (
    ("year", "yyyy", "yy", "yr"),
    ("month", "mm", "mo", "mon"),
    ("day", "dd", "dy"),
    ("hour", "hh", "hr"),
    ("minute", "mm", "mn", "mi", "min"),
    ("second", "ss", "sec"),
)


class Kind(Enum):
    """What most cells of a column are."""

    NUMBER = "numbers"
    TIME = "times"
    TEXT = "text"


class Column(NamedTuple):
    """A column of a table."""

    position: int
    """In the sheet, from 0."""
    name: str
    """From the header, or else made from the column's number."""
    kind: Kind
    sample: list[str]
    """The first cells that are not missing."""
    is_row_names: bool
    """Whether it has no name, in a header that names the others."""

    @property
    def words(self) -> list[str]:
        """The words of the name in lower case, without a unit in brackets."""
        return [word.lower() for word in _WORDS.findall(re.split(r"[(\[]", self.name)[0])] or [""]

    @property
    def values(self) -> np.ndarray:
        """The finite numbers in the sample."""
        values = np.array([float(with_points(cell)) for cell in self.sample if is_number(cell)])
        return values[np.isfinite(values)]


def describe(position: int, name: str, cells: list[str], is_row_names: bool) -> Column:
    """Return a column with these first cells."""
    others = [cell for _, cell in non_numbers(cells)]
    missing = set(filter(is_missing, others))
    sample = [cell.strip() for cell in cells if cell not in missing]
    others = [cell.strip() for cell in others if cell not in missing]
    if 2 * sum(map(is_time, others)) > len(sample):
        kind = Kind.TIME
    else:
        kind = (
            Kind.TEXT if 2 * sum(not is_quantity(c) for c in others) > len(sample) else Kind.NUMBER
        )
    return Column(position, name, kind, sample, is_row_names)


def are_distinct(cells: list[str]) -> bool:
    """Tell whether nearly every cell differs from all others."""
    return len(set(cells)) >= _NEARLY_ALL * len(cells)


def rises(column: Column) -> bool:
    """Tell whether each of the first numbers is larger than the one before."""
    return column.kind is Kind.NUMBER and bool((np.diff(column.values) > 0).all())


def holds_times(column: Column) -> bool:
    """Tell whether a column holds dates, or numbers that are called a time and run like one."""
    words = column.words
    if column.kind is not Kind.NUMBER or not column.sample:
        return column.kind is Kind.TIME
    if _DATE_WORDS & {words[0], words[-1], "".join(words)}:
        return True
    # A capital T is a temperature.
    if not (TIME_WORDS & set(words) or re.fullmatch(r"t([ _/]*[(\[]?m?s[)\]]?)?", column.name)):
        return False
    steps = np.diff(column.values)
    moves = steps[steps != 0]
    return len(moves) > 0 and max(np.mean(moves > 0), np.mean(moves < 0)) >= _MOST


def why_no_measurement(column: Column) -> str | None:
    """Return what a column holds if that is row numbers, IDs, names or times."""
    if holds_times(column):
        return "times"
    if column.is_row_names:
        return "row names"
    words, sample = column.words, column.sample
    called_id = bool(_ID_WORDS & {words[0], words[-1]}) or (
        words[0] in {*PEOPLE, "trial", "recording"} and set(words[1:]) <= _SERIAL_WORDS
    )
    if words[-1] in _REMARK_WORDS and (column.kind is Kind.TEXT or not sample):
        return "remarks"
    if column.kind is Kind.TEXT:
        return "IDs" if called_id else "names" if words[-1] in _NAME_WORDS else None
    # The name alone is not enough: Id is also a current, and NO a gas.
    if not sample or any(is_number(cell) and not _is_whole(cell) for cell in sample):
        return None
    if called_id:
        return "IDs"
    if not are_distinct(sample):
        return None
    steps = np.diff(column.values)
    if len(steps) + 1 >= _COUNTING_ROWS and np.mean(steps == 1) >= _MOST:
        return "row numbers"
    serial = set(words) <= {*_SERIAL_WORDS, *_NAME_WORDS, "code", "serial"}
    return "IDs" if serial and column.name != "NO" else None


def _is_whole(cell: str) -> bool:
    return float(with_points(cell)).is_integer()
