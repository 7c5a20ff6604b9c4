"""A sheet is the cells of a file, whatever its format, before any meaning is given to them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import tidy
from sfa_tk.readers.reading import Reading

# The layout and the kinds of the columns are worked out from the first 300 rows. In a wide table,
# 40 rows are enough, once they hold 3,000 cells.
SAMPLE_ROWS, _WIDE_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 40, 3000
# A packed file may unpack to 256 MB, or to 200 times its size if that is more, up to 4 GB.
_ALWAYS_BYTES, _MOST_INFLATION, _MOST_BYTES = 256e6, 200, 4e9

# Each row comes with the number that an editor shows for it.
Row = tuple[int, list[str]]


class Layout(NamedTuple):
    """Where the table lies in a sheet."""

    rows: list[Row]
    """The first rows of data."""
    positions: list[int]
    """Of the table's columns, from 0."""
    names: list[str] | None
    """One for each column, if there is a header. That of a column of row names is empty."""
    header_row: int
    """The number of the header's row, or of the first row of data if there is none."""
    least_width: int = 0
    """The cells that a row must have. Loggers leave out an empty last column of remarks."""

    @property
    def width(self) -> int:
        """The cells in a row, blank ones included."""
        return max(self.positions[-1] + 1, len(self.rows[-1][1]))


class Block(NamedTuple):
    """Successive rows of data."""

    row_numbers: Array
    numeric: Array
    """The cells that should be numbers: floats if the parser could read all, else objects."""
    texts: Array
    """The other cells, as objects of type str."""


class Sheet(ABC):
    """The rows of a file or a worksheet, without the empty ones."""

    delimiter: str | None = None
    layout: Layout | None = None
    """Set if the format itself says where the table lies."""

    def __init__(self, place: str, reading: Reading) -> None:
        self.place, self.reading = place, reading
        self.passed_over: list[int] = []
        """The numbers of the rows among the data that `blocks` has not given."""

    @property
    def usual_decimal(self) -> str:
        """The decimal mark that usually goes with the delimiter."""
        return "," if self.delimiter == ";" else "."

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Yield the rows as text."""

    @abstractmethod
    def written_numbers(self, layout: Layout, numeric: list[int]) -> Iterator[Row]:
        """Yield the `numeric` cells of the data rows in which text may hold a decimal mark."""

    @abstractmethod
    def blocks(self, layout: Layout, numeric: list[int], decimal: str) -> Iterator[Block]:
        """Yield the data. `numeric` lists, in rising order, the positions that hold numbers."""

    def first_rows(self) -> list[Row]:
        """Return the sample of rows on which the sheet is judged."""
        sample, cells = [], 0
        for row in islice(self.rows(), SAMPLE_ROWS):
            sample.append(row)
            cells += len(row[1])
            if len(sample) >= _WIDE_SAMPLE_ROWS and cells >= _SAMPLE_CELLS:
                break
        return sample

    def error(self, row: int, position: int | None, problem: str) -> ValueError:
        """Return an error at a row number and a position from 0."""
        column = "" if position is None else f", column {position + 1}"
        return ValueError(f"{self.place}, row {row}{column}: {problem}")

    def misfit(self, row: int, position: int, layout: Layout) -> ValueError:
        """Return the error for a row that ends early, or has a value outside the table."""
        return self.error(
            row,
            position,
            f"this row does not fit the table's {len(layout.positions)} columns. Complete or "
            "delete the row. If the header is at fault, give each column one name.",
        )


class GridSheet(Sheet):
    """Columns of equal length, which hold numbers or any objects."""

    def __init__(
        self, place: str, reading: Reading, columns: Sequence[Array], row_numbers: Array
    ) -> None:
        super().__init__(place, reading)
        self._columns, self._row_numbers = columns, row_numbers

    @classmethod
    def of_columns(
        cls,
        place: str,
        reading: Reading,
        columns: Sequence[Array],
        names: Sequence[str] | None,
        row_numbers: Array | None = None,
    ) -> GridSheet:
        """Return a sheet whose rows are all data."""
        if not (columns and len(columns[0])):
            raise ValueError(f"{place} holds no table of numbers: it has no rows.")
        numbers = np.arange(1, len(columns[0]) + 1) if row_numbers is None else row_numbers
        sheet = cls(place, reading, columns, numbers)
        header = None if names is None else [tidy(name) for name in names]
        sheet.layout = Layout(sheet.first_rows(), list(range(len(columns))), header, 1)
        return sheet

    def rows(self) -> Iterator[Row]:
        """Yield the rows as text."""
        for number, *cells in zip(self._row_numbers, *self._columns):
            yield int(number), [as_text(cell) for cell in cells]

    def written_numbers(self, layout: Layout, numeric: list[int]) -> Iterator[Row]:
        """Yield the `numeric` cells of the data rows that have numbers stored as text."""
        columns = [self._columns[position] for position in numeric]
        if any(column.dtype == object for column in columns):
            rows = zip(self._row_numbers, zip(*columns))
            for number, cells in islice(rows, self._start(layout), None):
                if str in map(type, cells):
                    yield number, [cell if isinstance(cell, str) else "" for cell in cells]

    def blocks(self, layout: Layout, numeric: list[int], decimal: str) -> Iterator[Block]:
        """Yield the data, in one block."""
        start = self._start(layout)
        numbers, others = self._row_numbers[start:], other_positions(layout, numeric)
        parsed = all(self._columns[position].dtype.kind in "fiu" for position in numeric)
        values = np.empty((len(numbers), len(numeric)), float if parsed else object)
        for target, position in zip(values.T, numeric):
            target[:] = self._columns[position][start:]
        texts = np.empty((len(numbers), len(others)), object)
        for target, position in zip(texts.T, others):
            target[:] = as_texts(self._columns[position][start:])
        yield Block(numbers, values, texts)

    def _start(self, layout: Layout) -> int:
        return int(np.searchsorted(self._row_numbers, layout.rows[0][0]))


def as_texts(cells: Array) -> list[str]:
    """Return the cells of a column as text."""
    if cells.dtype.kind == "M":
        return np.datetime_as_string(cells).tolist()
    return [*map(as_text, cells if cells.dtype == np.float32 else cells.tolist())]


def as_text(cell: Any) -> str:
    """Return a cell as a spreadsheet shows it: 2.0 as "2", and no value as ""."""
    if isinstance(cell, (float, np.floating)):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None or cell != cell else str(cell)


class TooLarge(ValueError):
    """A file would unpack to more than the limit."""


def require_modest(path: Path, unpacked_bytes: int) -> None:
    """Refuse a file that would inflate beyond the limit, before it fills the memory."""
    limit = min(max(_ALWAYS_BYTES, _MOST_INFLATION * path.stat().st_size), _MOST_BYTES)
    if unpacked_bytes > limit:
        raise TooLarge(
            f"{path} would unpack to more than {limit / 1e6:,.0f} MB, the limit for a file of its "
            "size. If the table is really that large, save it as plain .csv."
        )


@contextmanager
def parsing(path: Path, kind: str) -> Iterator[None]:
    """Turn a library's complaint about a file into an error that names the file."""
    try:
        yield
    except (MemoryError, PermissionError, TooLarge):
        raise
    except Exception as error:  # each library has its own types, and passes on those of others
        raise ValueError(
            f"{path} is not {kind}, or is damaged ({error}). Save it again, as .csv if need be."
        ) from error


def other_positions(layout: Layout, numeric: list[int]) -> list[int]:
    """Return the positions of the texts in a block."""
    return sorted(set(range(layout.width)) - set(numeric))
