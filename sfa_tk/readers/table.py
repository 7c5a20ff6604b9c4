"""A table in a file: its columns with their roles, and its rows."""

from __future__ import annotations

import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import (
    folded,
    is_error,
    is_missing,
    is_number,
    non_numbers,
    tidy,
    with_points,
)
from sfa_tk.readers.columns import Column, Kind, Role, kind_of
from sfa_tk.readers.numbers import as_numbers, decimal_mark, without_unit
from sfa_tk.readers.reading import Goal, Precedent
from sfa_tk.readers.sheet import Layout, Sheet, as_text, other_positions

SECONDS = "seconds"
_IN_SECONDS = re.compile(r"(?<![^ _(\[/])(s|sec|secs|seconds)[)\]]?$", re.IGNORECASE)
# A list of more than 20 names is cut short in reports and messages.
_LISTED_NAMES = 20
_SUMMARY = re.compile(r"(totals?|sum|mean|average):?")


class Table:
    """The columns and rows of a file. `read_table` gives the roles and fills the attributes.

    Attributes
    ----------
    columns : list of Column
        In the order of the file.
    row_numbers : ndarray of shape (rows,)
        The number that an editor shows for each row.
    labels : ndarray of str of shape (rows,), or None
        In a later file and in recordings, a missing label is "".
    targets : ndarray of shape (rows, targets), or None
    groups, recordings : ndarray of str of shape (rows,), or None
        The cells of several columns are joined with " / ".
    times : ndarray of shape (rows,), or None
        Plain numbers, datetime64, or timedelta64 for durations and times of day.
    notes : list of str
        Sentences about the gaps, the rows that were left out, and their order.
    """

    labels: Array | None = None
    targets: Array | None = None
    groups: Array | None = None
    recordings: Array | None = None
    times: Array | None = None

    def __init__(self, sheet: Sheet, layout: Layout, goal: Goal) -> None:
        self.sheet, self.reading, self.layout, self.goal = sheet, sheet.reading, layout, goal
        self.has_header = layout.names is not None
        self.row_numbers: Array = np.empty(0, np.intp)
        self.notes: list[str] = []
        self.settled: dict[str, Any] = {}
        """What the values have settled, under the names of `Precedent`."""
        self.decimal, self._thousands = ".", False
        columns = []
        self._roles: dict[Role, list[Column]] = {role: [] for role in Role}
        for index, position in enumerate(layout.positions):
            cells = [row[position].strip() for _, row in layout.rows if position < len(row)]
            others = [cell for _, cell in non_numbers(cells)]
            gaps = {*self.reading.missing, *filter(is_missing, others)}
            sample = [cell for cell in cells if cell not in gaps]
            name = layout.names[index] if layout.names else ""
            column = Column(position, name or f"column {index + 1}", Kind.NUMBER, sample)
            column.plain = gaps.issuperset(others)
            column.kind = Kind.NUMBER if column.plain else kind_of(sample, ())
            column.unnamed, column.leads = self.has_header and not name, not (layout.names or index)
            columns.append(column)
        self.set_columns(columns)

    def set_columns(self, columns: list[Column]) -> None:
        """Replace the table's columns."""
        self.columns = columns
        self._by_name: dict[str, list[Column]] = {}
        for column in columns:
            self._by_name.setdefault(folded(column.name), []).append(column)

    def called(self, name: str) -> list[Column]:
        """Return the columns with this name, in any letter case unless one has just this."""
        alike = self._by_name.get(folded(name), [])
        return [column for column in alike if column.name == tidy(name)] or alike

    def named(self, option: str) -> list[Column]:
        """Return the columns that the user gave for an option, by their names or numbers."""
        columns = []
        spelt = self.reading.option(option)
        if option == "label" and self.goal is Goal.TARGETS:
            spelt = self.reading.option("target")
        for key in getattr(self.reading, option):
            found = self.called(key) if isinstance(key, str) else []
            if isinstance(key, str) and len(found) != 1 and (found or not key.strip().isdecimal()):
                names = listed([reprlib.repr(column.name) for column in self.columns])
                header = f"the header is {names}" if self.has_header else "there is no header"
                raise self.error(
                    None,
                    f"{spelt} must name one column, but it is {key!r} and {header}. "
                    "Give the column's name, or its number from 1.",
                )
            if not found:
                number = int(key) if isinstance(key, str) else key
                found = [self.columns[as_count(number, spelt, 1, len(self.columns)) - 1]]
            columns += found
        return list(dict.fromkeys(columns))

    def assign(self, columns: Iterable[Column], role: Role, why: str = "") -> None:
        """Give columns a role. `why` is the reason to report, for those that are left out."""
        for column in columns:
            self._roles[role].append(column)
            if column.role in (None, Role.ID, Role.UNUSED) or role is Role.FEATURE:
                column.role, column.why = role, "ignored" if role is Role.IGNORED else why

    def having(self, role: Role) -> list[Column]:
        """Return the columns with a role, in the order in which they got it."""
        return self._roles[role]

    def free(self) -> list[Column]:
        """Return the columns that have no role yet."""
        return [column for column in self.columns if column.role is None]

    def measured(self) -> list[Column]:
        """Return the columns of numbers that are features, or may become features."""
        return [c for c in self.having(Role.FEATURE) or self.free() if c.kind is Kind.NUMBER]

    def read(self, parsed: list[Column], measured: list[Column], known: str | None) -> None:
        """Read all rows. The `parsed` columns get only values, and all others their cells.

        The decimal mark is that of the `measured` columns, or else the `known` one.
        """
        sheet, layout, numeric = self.sheet, self.layout, [column.position for column in parsed]
        decimal = decimal_mark(sheet, layout, [column.position for column in measured], known)
        self.settled |= {"decimal": decimal, "delimiter": sheet.delimiter}
        self.decimal = decimal or sheet.usual_decimal
        self._thousands = bool(self.reading.decimal) or known == self.decimal
        parts = [
            (numbers, self._numbers(parsed, values, numbers), cells)
            for numbers, values, cells in sheet.blocks(layout, numeric, self.decimal)
        ]
        joined = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts))
        self.row_numbers, matrix, cells = joined
        if sheet.passed_over:
            self._note_rows(sheet.passed_over, "as remarks, or as cut short")
        texts = dict(zip(other_positions(layout, numeric), cells.T))
        for position in texts.keys() - layout.positions:
            for row in (row for row, cell in enumerate(texts[position]) if cell.strip()):
                raise sheet.misfit(self.row_numbers[row], position, layout)
        for column, values in zip(parsed, matrix.T):
            column.values = values
        for column in self.columns:
            column.cells = texts.get(column.position)
            last = column.unread.get(self.row_numbers[-1]) or column.written(slice(-1, None))[0]
            is_summary = column.role is not Role.IGNORED and _SUMMARY.fullmatch(folded(last))
            if is_summary and (column.written() == last).sum() <= 1:
                raise self.error(column, f"{last!r} looks like a summary. Delete the row.", -1)

    def convert(self, column: Column) -> None:
        """Give values to a column of numbers that was read as text."""
        if column.cells is not None:
            cells = np.array(without_unit(column.cells.tolist()), dtype=object)
            column.values = self._numbers([column], cells[:, None], self.row_numbers)[:, 0]

    def _numbers(self, columns: list[Column], cells: Array, row_numbers: Array) -> Array:
        values = cells
        if cells.dtype == object:
            values = as_numbers(cells.ravel().tolist(), self.decimal, self._thousands)
            values = values.reshape(cells.shape)
        if (unread := np.isinf(values)).any():
            for row, index in np.argwhere(unread).tolist():
                if (cell := as_text(cells[row, index]).strip()) not in self.reading.missing:
                    columns[index].unread[int(row_numbers[row])] = cell
            values[unread] = np.nan
        for mark in filter(is_number, self.reading.missing):
            values[values == float(with_points(mark))] = np.nan
        return values

    def take(self, rows: Array) -> None:
        """Keep only the rows at these indices, in that order."""
        for name in ("row_numbers", "labels", "targets", "groups", "recordings", "times", "x"):
            if vars(self).get(name) is not None:
                setattr(self, name, getattr(self, name)[rows])
        for column in self.columns:
            column.cells = None if column.cells is None else column.cells[rows]
            column.values = column.values[rows] if len(column.values) else column.values

    def leave_out_rows(self, unwanted: Array, why: str) -> None:
        """Leave out the rows that a mask marks, and note their number."""
        if unwanted.any():
            numbers = set(self.row_numbers[unwanted].tolist())
            for column in self.columns:
                column.unread = {n: cell for n, cell in column.unread.items() if n not in numbers}
            self._note_rows(sorted(numbers), why)
            self.take(np.flatnonzero(~unwanted))

    def _note_rows(self, numbers: list[int], why: str) -> None:
        first = "row" if len(numbers) == 1 else "the first is row"
        self.notes.append(f"Rows left out {why}: {len(numbers):,} ({first} {numbers[0]})")

    def words(self, column: Column) -> Array:
        """Return the tidied cells of a column, with "" for those that are missing."""
        cells = column.written().tolist()
        # A number that marks gaps in the measurements, such as -1, may still name a class.
        marks = {mark for mark in self.reading.missing if not is_number(mark)} - {"none"}
        tidied = {cell: tidy(cell) for cell in set(cells)}
        tidied |= {c: "" for c, w in tidied.items() if is_missing(w) or is_error(w) or w in marks}
        return np.array([*map(tidied.__getitem__, cells)], dtype=object)

    def keys(self, *roles: Role) -> Array | None:
        """Return the joined cells of the columns with these roles. None of them may be missing."""
        columns = [column for role in roles for column in self.having(role)]
        parts = [*map(self.words, columns)]
        for column, words in zip(columns, parts):
            for row in np.flatnonzero(words == "")[:1]:
                what = next(role.name.lower() for role in roles if column in self.having(role))
                raise self.error(
                    column,
                    f"the {what} is missing ({column.written()[row]!r}). Fill it in or delete the "
                    "row; if that is a real name, choose another.",
                    row,
                )
        if len(parts) > 1:
            return np.array([*map(" / ".join, zip(*parts))], dtype=object)
        return parts[0] if parts else None

    def error(self, column: Column | None, problem: str, row: Any = None) -> ValueError:
        """Return an error about the row at an index, or else about the header."""
        number = self.layout.header_row if row is None else self.row_numbers[row]
        return self.sheet.error(number, column.position if column else None, problem)

    @cached_property
    def x(self) -> Array:
        """The features, of shape (rows, features). NaN is a gap, and a category is coded."""
        return np.array([column.values for column in self.having(Role.FEATURE)]).T

    def inputs(self) -> Array:
        """Return the features for an estimator: `x`, or objects if some are categories."""
        inputs = self.x.astype(object) if self.categories else self.x
        for index in self.categories:
            levels = np.array([*self.having(Role.FEATURE)[index].levels, np.nan], dtype=object)
            inputs[:, index] = levels[np.nan_to_num(self.x[:, index], nan=-1).astype(np.intp)]
        return inputs

    @property
    def names(self) -> list[str]:
        """The names of the features."""
        return [column.name for column in self.having(Role.FEATURE)]

    @property
    def categories(self) -> list[int]:
        """The indices of the features that are categories."""
        return [i for i, c in enumerate(self.having(Role.FEATURE)) if c.kind is Kind.TEXT]

    @property
    def time_unit(self) -> str | None:
        """What a difference of two times is measured in."""
        if self.times is None:
            return None
        name = self.having(Role.TIME)[0].name
        in_seconds = self.times.dtype.kind in "mM" or _IN_SECONDS.search(name)
        return SECONDS if in_seconds else f"units of {name}"

    def when(self, row: int | np.integer) -> str:
        """Return a row's time as the file has it, or else its number in the file."""
        cells = [c.written(slice(row, row + 1))[0].strip() for c in self.having(Role.TIME)]
        if self.times is not None and self.times.dtype.kind == "M" and len(cells) == 1:
            moment = self.times[row].item()
            # Nobody can read the seconds since 1970, so they are shown as a date.
            if is_number(cells[0]) and not cells[0].startswith(str(moment.year)):
                return str(moment)
        return " ".join(cells) or f"row {self.row_numbers[row]}"

    def report(self) -> list[str]:
        """Return sentences that say what was made of the columns, and then the notes."""
        lines = [
            f"{role.value.capitalize()}: {', '.join(column.name for column in columns)}"
            for role in (Role.LABEL, Role.TIME, Role.GROUP, Role.RECORDING, Role.SENSOR)
            if (columns := self.having(role))
        ]
        if self.goal is Goal.TARGETS and self.having(Role.LABEL):
            lines[0] = lines[0].replace("Labels", "Targets", 1)
        features = self.having(Role.FEATURE)
        lines.append(f"Columns used ({len(features)}): {listed(self.names)}")
        if sizes := [f"{c.name} ({len(c.levels):,})" for c in features if c.kind is Kind.TEXT]:
            lines.append(f"Categories (levels): {listed(sizes)}")
        if reasons := [f"{column.name} ({column.why})" for column in self.columns if column.why]:
            lines.append(f"Left out: {listed(reasons)}")
        return [*lines, *self.notes]

    def precedent(self) -> Precedent:
        """Return how this file was read, for the later files of a model that is trained on it."""
        ends = np.array([np.fmin.reduce(self.x), np.fmax.reduce(self.x)]).T
        lasting = {key: getattr(self.reading, key) for key in ("missing", "encoding", "header")}
        roles = {role.value: [c.name for c in self.having(role)] for role in Role}
        del roles[Role.ID.value], roles[Role.UNUSED.value]
        fields = {
            "columns": [column.name for column in self.columns if column.why != "row names"],
            "roles": roles,
            "ranges": np.nan_to_num(ends).tolist(),
            "marks": [column.marks for column in self.having(Role.FEATURE)],
            "options": {key: value for key, value in lasting.items() if value},
            "sheet": self.reading.sheet,
        }
        names = self.names if self.has_header or self.having(Role.SENSOR) else None
        return Precedent(names, len(ends), self.categories, **(fields | self.settled))


def codes_of(keys: Array | None, rows: int) -> Array:
    """Number the distinct keys in the order in which they appear. Without keys, all rows get 0."""
    if keys is None:
        return np.zeros(rows, np.intp)
    cells = keys.tolist()
    codes = {key: code for code, key in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def listed(names: Sequence[str]) -> str:
    """Join names with commas, leaving out the middle of a long list."""
    if len(names) > _LISTED_NAMES:
        names = [*names[: _LISTED_NAMES - 5], "...", *names[-3:]]
    return ", ".join(names)


def tallied(counts: Counter[str]) -> str:
    """Join names with their counts, the commonest first."""
    return listed([f"{name} ({count:,})" for name, count in counts.most_common() if count])
