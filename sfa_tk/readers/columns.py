"""What a column holds. Its values decide, and its name only breaks a tie."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import islice

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import is_missing, is_number, is_quantity, is_time, with_points
from sfa_tk.readers.numbers import without_unit
from sfa_tk.readers.sheet import SAMPLE_ROWS, as_texts
from sfa_tk.readers.times import SHORT_MONTH, respelt

# IDs may be repeated or skipped now and then, and times start again with each recording.
_NEARLY_ALL, _MOST = 0.9, 0.75
# In fewer than 8 rows, a measurement may count upwards by chance.
_COUNTING_ROWS = 8
# A logger has at most 20 words for its troubles, and a scale such as "2, 3, 4, 5+" 20 levels.
_FEW = 20
# As a number, a date is at least a year. Smaller ones are offsets or counts of days.
_LEAST_DATE = 1000

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+|#")
# No values tell these from measurements or categories, so the names have to.
PEOPLE = {"subject", "participant", "patient", "person", "speaker", "writer", "user", "session"}
_SERIAL_WORDS = {"no", "nr", "number", "index", "idx", "row", "sample", "case", "record", "#"}
_ID = re.compile(r"(uu|gu)?id")
_NAME = re.compile(r"(file)?name|file|path")
_REMARK = re.compile(r"(comment|note|remark)s?")
_DATE = re.compile(r"timestamp|date(time)?|when")
_SHORT_TIME = re.compile(r"t([ _/]*[(\[]?m?s[)\]]?)?")
TIME_NAME = re.compile(rf"{_DATE.pattern}|time|ts|epoch|elapsed|seconds|millis|step|frame")


class Kind(Enum):
    """What most cells of a column are."""

    NUMBER = "numbers"
    TIME = "times"
    TEXT = "text"


class Role(Enum):
    """What a column is used for. The values are the words of the report."""

    FEATURE = "features"
    LABEL = "labels"
    GROUP = "groups"
    TIME = "times"
    RECORDING = "recordings"
    SENSOR = "sensors"
    ID = "IDs"
    """Left out, but it tells the rows apart."""
    UNUSED = "unused"
    IGNORED = "ignored"


@dataclass(eq=False)
class Column:
    """A column of a table. It has `cells`, `values` or both once the rows have been read."""

    position: int
    """In the sheet, from 0."""
    name: str
    """From the header, or else made from the column's number."""
    kind: Kind
    sample: list[str]
    """The first cells that are not missing."""
    unnamed: bool = False
    """Whether it has no name, in a header that names the others."""
    leads: bool = False
    """Whether it is the first column of a table without a header."""
    plain: bool = False
    """Whether the sample holds nothing but numbers."""
    kept: bool = False
    """Whether the user has said that it is a feature."""
    role: Role | None = None
    """The first, if it has several, as a person who also names a recording does."""
    why: str = ""
    """The reason for which it is left out."""
    cells: Array | None = None
    """As they are written."""
    values: Array = field(default_factory=lambda: np.empty(0))
    """The numbers, or for a category the indices into `levels`. NaN is a gap."""
    levels: list[str] = field(default_factory=list)
    marks: list[float] = field(default_factory=list)
    """The numbers that were found to stand for a gap."""
    unread: dict[int, str] = field(default_factory=dict)
    """The cells among the numbers that are no numbers, by the row's number in the file."""

    @cached_property
    def words(self) -> list[str]:
        """The words of the name in lower case, without any unit in brackets."""
        return [word.lower() for word in _WORDS.findall(re.split(r"[(\[]", self.name)[0])] or [""]

    @cached_property
    def is_called_date(self) -> bool:
        """Whether the name says dates, in any order. In a longer name, the values must agree."""
        if _DATE.fullmatch("".join(self.words)):
            return True
        called = any(map(_DATE.fullmatch, (self.words[0], self.words[-1])))
        return called and 2 * int((self.sample_values >= _LEAST_DATE).sum()) > len(self.sample)

    @cached_property
    def is_called_time(self) -> bool:
        """Whether the name may be that of a clock. A capital T is a temperature."""
        return bool(_SHORT_TIME.fullmatch(self.name)) or any(map(TIME_NAME.fullmatch, self.words))

    @cached_property
    def sample_values(self) -> Array:
        """The finite numbers in the sample."""
        values = np.array([float(with_points(cell)) for cell in self.sample if is_number(cell)])
        return values[np.isfinite(values)]

    @property
    def is_carried(self) -> bool:
        """Whether the column belongs beside the results, to tell what each row is."""
        wanted = self.role not in (Role.FEATURE, Role.IGNORED)
        return wanted and (self.cells is not None or self.role is Role.TIME)

    def written(self, rows: slice | Array = slice(None)) -> Array:
        """Return cells as text, which is that of the file unless they were parsed as numbers."""
        if self.cells is None:
            return np.array(as_texts(self.values[rows]), dtype=object)
        return self.cells[rows]


def kind_of(cells: list[str], missing: Sequence[str]) -> Kind:
    """Judge a column by its cells. Words such as "Bad" may outnumber its numbers, if they recur."""
    firsts = islice(Counter(cells).items(), SAMPLE_ROWS)
    counts = {cell: n for cell, n in firsts if not (is_missing(cell) or cell in missing)}
    numbers = {cell for cell, bare in zip(counts, without_unit([*counts])) if is_number(bare)}
    others = counts.keys() - numbers
    times = {cell for cell, usual in zip(counts, respelt([*counts])) if is_time(usual)}
    quantities = set(filter(is_quantity, others - times))
    days = set(filter(SHORT_MONTH.fullmatch, counts))  # the month in 05-Jan is no unit

    def prevail(some: set[str]) -> bool:
        return 2 * len(some) > len(counts) or 2 * sum(counts[c] for c in some) > sum(
            counts.values()
        )

    if prevail(times):
        return Kind.TIME
    is_scale = len(counts) <= _FEW and quantities and all(counts[c] > 1 for c in quantities)
    if is_scale or len(others - quantities) > _FEW or prevail(days):
        return Kind.TEXT
    return Kind.NUMBER if prevail(numbers | quantities) or not counts else Kind.TEXT


def are_distinct(cells: list[str]) -> bool:
    """Tell whether nearly every cell differs from all others."""
    return len(set(cells)) >= _NEARLY_ALL * len(cells)


def runs(steps: Array) -> bool:
    """Tell whether the steps of a column go mostly one way, as those of a clock do."""
    up, down = int((steps > 0).sum()), int((steps < 0).sum())
    return max(up, down) >= max(_MOST * (up + down), min(_COUNTING_ROWS, _MOST * len(steps)), 1)


def why_no_measurement(column: Column) -> str | None:
    """Return what a column holds if its first cells are times, row numbers, IDs or names."""
    words, sample = column.words, column.sample
    if column.kept:
        return None
    timed = column.is_called_date or (column.is_called_time and runs(np.diff(column.sample_values)))
    if column.kind is Kind.TIME or (column.kind is Kind.NUMBER and sample and timed):
        return "times"
    if column.unnamed and (column.kind is Kind.NUMBER or are_distinct(sample)):
        return "row names"
    # The name alone is not enough: Id is also a current, and NO a gas.
    fractions = (is_number(cell) and float(with_points(cell)) % 1 for cell in sample)
    if column.kind is Kind.NUMBER and any(fractions):
        return None
    called_id = any(map(_ID.fullmatch, (words[0], words[-1]))) or (
        words[0] in {*PEOPLE, "trial", "recording"} and set(words[1:]) <= _SERIAL_WORDS
    )
    if _REMARK.fullmatch(words[-1]) and (column.kind is Kind.TEXT or not sample):
        return "remarks"
    if column.kind is Kind.TEXT:
        return "IDs" if called_id else "names" if _NAME.fullmatch(words[-1]) else None
    if not sample:
        return None
    if called_id:
        return "IDs"
    if not are_distinct(sample):
        return None
    steps = np.diff(column.sample_values)
    if len(steps) + 1 >= _COUNTING_ROWS:
        if np.mean(steps == 1) >= _MOST:
            return "row numbers"
        # Without a name, only their rise or their six digits and more give serial numbers away.
        if column.leads and (np.mean(steps > 0) >= _MOST or np.median(column.sample_values) > 1e5):
            return "IDs"
    serial = all(w in {*_SERIAL_WORDS, "code", "serial"} or _NAME.fullmatch(w) for w in words)
    return "IDs" if serial and column.name != "NO" else None
