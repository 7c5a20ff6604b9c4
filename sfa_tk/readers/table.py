"""A table in a file: its columns, which of them are features, and its rows."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import NO_VALUE, folded, is_error, is_missing, is_number, tidy
from sfa_tk.readers.columns import CALENDAR, Column, Kind, describe, rises, why_no_measurement
from sfa_tk.readers.formats import open_sheet
from sfa_tk.readers.layout import HeaderTest, find_layout
from sfa_tk.readers.numbers import as_floats, decimal_mark
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import other_positions

# A longer list of names is cut short in reports and messages.
_LISTED_NAMES = 20
_SUMMARIES = {"total", "totals", "sum", "mean", "average"}


@dataclass
class Rows:
    """The data of a table."""

    x: Array
    """The features, with NaN for missing values."""
    features: list[Column]
    row_numbers: Array
    texts: dict[int, Array]
    """The cells of all other columns as they are written, by position."""
    left_out: list[tuple[Column, str]] = field(default_factory=list)
    """The columns that are not used, each with the reason."""

    @property
    def names(self) -> list[str]:
        """The names of the features."""
        return [column.name for column in self.features]

    def drop(self, reasons: dict[int, str]) -> None:
        """Leave out the features with these indices."""
        if reasons:
            self.left_out += [(self.features[index], why) for index, why in reasons.items()]
            self.features = [c for index, c in enumerate(self.features) if index not in reasons]
            self.x = np.delete(self.x, list(reasons), axis=1)

    def reorder(self, order: Array) -> None:
        """Put the rows in another order."""
        self.x, self.row_numbers = self.x[order], self.row_numbers[order]
        self.texts = {position: cells[order] for position, cells in self.texts.items()}

    def report(self) -> list[str]:
        """Return sentences that say which columns are used, and which are left out."""
        lines = [f"Columns used ({len(self.features)}): {listed(self.names)}"]
        if self.left_out:
            reasons = [f"{column.name} ({reason})" for column, reason in self.left_out]
            lines.append(f"Left out: {listed(reasons)}")
        return lines


class Table:
    """An open table, of which only the first rows have been read."""

    def __init__(self, path: Path, reading: Reading, is_known_header: HeaderTest) -> None:
        self.sheet, self.reading = open_sheet(path, reading), reading

        def is_header(cells: list[str]) -> bool:
            if reading.header and all(map(is_number, filter(None, cells))):
                return reading.header == "yes"
            return is_known_header(cells)

        self.layout = self.sheet.layout or find_layout(self.sheet, is_header)
        self.has_header = self.layout.names is not None
        names = self.layout.names or [""] * len(self.layout.positions)
        self.columns = [
            describe(
                position,
                name or f"column {number}",
                [
                    cells[position]
                    for _, cells in self.layout.rows
                    if position < len(cells) and cells[position].strip() not in reading.missing
                ],
                is_row_names=self.has_header and not name,
            )
            for number, (position, name) in enumerate(zip(self.layout.positions, names), 1)
        ]
        self._by_name: dict[str, list[Column]] = {}
        for column in self.columns:
            self._by_name.setdefault(folded(column.name), []).append(column)

    def error(self, column: Column | None, problem: str) -> ValueError:
        """Return an error about a whole column, or about the header."""
        return self.sheet.error(self.layout.header_row, column and column.position, problem)

    def called(self, name: str) -> list[Column]:
        """Return the columns with this name, in any letter case unless one has just this."""
        alike = self._by_name.get(folded(name), [])
        return [column for column in alike if column.name == tidy(name)] or alike

    def find(self, key: Any, option: str) -> Column:
        """Return the column that the user gave for an option, by its name or its number."""
        option = self.sheet.option(option)
        if isinstance(key, str):
            found = self.called(key)
            if len(found) == 1:
                return found[0]
            if found or not key.strip().isdecimal():
                raise self.error(
                    None,
                    f"{option} must name one column, but it is {key!r} and {self._header()}. "
                    "Give the column's name, or its number from 1.",
                )
            key = int(key)
        return self.columns[as_count(key, option, 1, len(self.columns)) - 1]

    def named(self, option: str) -> list[Column]:
        """Return the columns, if any, that the user gave for an option."""
        given = getattr(self.reading, option)
        keys = [] if given is None else given if isinstance(given, (list, tuple)) else [given]
        return [self.find(key, option) for key in keys]

    def choose(self, taken: Sequence[Column]) -> tuple[list[Column], list[tuple[Column, str]]]:
        """Sort the columns that are not `taken` into possible features and those left out."""
        ignored = self.named("ignore")
        kept = self.named("keep")
        calendar = self.calendar()
        possible, left_out = [], []
        for column in (column for column in self.columns if column not in taken):
            reason = "times" if column in calendar else why_no_measurement(column)
            if column in ignored:
                left_out.append((column, "ignored"))
            elif column in kept:
                possible.append(column._replace(kind=Kind.NUMBER))
            elif reason:
                left_out.append((column, reason))
            else:
                possible.append(column)
        return possible, left_out

    def calendar(self) -> list[Column]:
        """Return the columns called year, month, day and so on, if they make up a date."""
        parts: list[Column] = []
        for name, *short in CALENDAR:
            found = self.called(name) or [
                column
                for column in self.columns
                if folded(column.name) in short
                and column not in parts
                # Away from the date, "min" is a minimum and "mm" the rain.
                and (len(parts) < 3 or column.position == max(c.position for c in parts) + 1)
            ]
            if not found:
                break
            parts.append(found[0])
        return parts if len(parts) >= 3 else []

    def match(
        self,
        names: Sequence[str] | None,
        count: int,
        taken: Sequence[Column] = (),
        clock_first: bool = False,
    ) -> list[Column]:
        """Return a model's `count` features: by name if both sides have names, else in order.

        With `clock_first`, one column too many is taken for the time if it is the first and rises.
        """
        if names is not None and self.has_header:
            wanted = Counter(names)
            # Where the order is the same too, even repeated names are clear.
            same = [column for column in self.columns if column.name in wanted]
            if [column.name for column in same] == [*names]:
                return same
            for name in names:
                if len(self.called(name)) != 1 or wanted[name] != 1:
                    problem = f"the model needs one column {name!r}, and {self._header()}."
                    raise self.error(None, f"{problem} Name the columns as in training.")
            return [self.called(name)[0] for name in names]
        possible, left_out = self.choose(taken)
        unwanted = [*taken, *(c for c, reason in left_out if reason in ("ignored", "row names"))]
        for columns in ([c for c in self.columns if c not in unwanted], possible):
            numeric = [column for column in columns if column.kind is Kind.NUMBER]
            if len(numeric) == count:
                return numeric
        if clock_first and len(numeric) == count + 1 and rises(numeric[0]):
            return numeric[1:]
        raise self.error(
            None,
            f"there are {len(numeric)} columns of measurements, but the model takes {count}. Keep "
            "only those, in the order of training, or give both files a header.",
        )

    def unused(self, taken: Sequence[Column]) -> list[tuple[Column, str]]:
        """Return the columns that a trained model has no use for, each with the reason."""
        positions = {column.position for column in taken}
        others = (column for column in self.columns if column.position not in positions)
        special = dict.fromkeys((column.position for column in self.calendar()), "times")
        special |= {column.position: "ignored" for column in self.named("ignore")}
        return [
            (c, special.get(c.position) or why_no_measurement(c) or "not in the model")
            for c in others
        ]

    def read(self, features: list[Column]) -> Rows:
        """Read all rows."""
        if not features:
            raise ValueError(
                f"{self.sheet.place} has no column of measurements. If one was taken for IDs or "
                f"times, name it with {self.sheet.option('keep')}."
            )
        sheet, layout = self.sheet, self.layout
        numeric = sorted(column.position for column in features)
        decimal = decimal_mark(sheet, layout, numeric)
        parts = [
            (block.row_numbers, as_floats(sheet, block, numeric, decimal), block.texts)
            for block in sheet.blocks(layout, numeric, decimal)
        ]
        row_numbers, x, cells = map(np.concatenate, zip(*parts))
        texts = dict(zip(other_positions(layout, numeric), cells.T))
        for position in texts.keys() - layout.positions:
            if "".join(outside := texts.pop(position)).strip():
                row = next(row for row, cell in zip(row_numbers, outside) if cell.strip())
                raise sheet.misfit(row, position, layout)
        for position, cells in texts.items():
            if folded(cells[-1]).rstrip(":") in _SUMMARIES and (cells == cells[-1]).sum() == 1:
                problem = f"{cells[-1]!r} looks like a summary. Delete the row."
                raise sheet.error(row_numbers[-1], position, problem)
        order = [column.position for column in features]
        if order != numeric:
            x = x[:, np.searchsorted(numeric, order)]
        return Rows(x, features, row_numbers, texts)

    def require_complete(self, rows: Rows) -> None:
        """Refuse missing values."""
        if np.isnan(rows.x).any():
            row, column = np.argwhere(np.isnan(rows.x))[0]
            empty = np.isnan(rows.x[:, column]).all()
            remedy = f"Leave the empty column out with {self.sheet.option('ignore')}."
            raise self.sheet.error(
                rows.row_numbers[row],
                rows.features[column].position,
                f"a value is missing. {remedy if empty else 'Fill it in or delete the row.'}"
                + self.sheet.why_empty,
            )

    def words(self, rows: Rows, column: Column, what: str) -> Array:
        """Return the tidied cells of a column of labels or groups, of which none may be missing."""
        cells = rows.texts[column.position].tolist()
        tidied = {cell: tidy(cell) for cell in dict.fromkeys(cells)}
        for cell in tidied:
            if is_missing(cell) or is_error(cell):
                unread = cell in ("", NO_VALUE)
                raise self.sheet.error(
                    rows.row_numbers[cells.index(cell)],
                    column.position,
                    f"the {what} is missing ({cell!r}). Fill it in or delete the row; if that is "
                    f"a real name, choose another.{self.sheet.why_empty * unread}",
                )
        return np.array([*map(tidied.__getitem__, cells)], dtype=object)

    def _header(self) -> str:
        names = [reprlib.repr(column.name) for column in self.columns]
        return f"the header is {listed(names)}" if self.has_header else "there is no header"


def names_all(names: Collection[str] | None) -> HeaderTest:
    """Return a test for a header that has all of these names."""
    wanted = {folded(name) for name in names or ()}
    return lambda cells: bool(wanted) and wanted <= set(cells)


def listed(names: Sequence[str]) -> str:
    """Join names with commas, leaving out the middle of a long list."""
    if len(names) > _LISTED_NAMES:
        names = [*names[: _LISTED_NAMES - 5], "...", *names[-3:]]
    return ", ".join(names)
