"""A sheet is the cells of a file, whatever its format, before any meaning is given to them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.reading import Reading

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
    why_empty = ""
    """What else a cell that seems empty may hold."""

    def __init__(self, place: str, reading: Reading) -> None:
        self.place, self.reading = place, reading

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Yield the rows as text."""

    @abstractmethod
    def written_numbers(self, layout: Layout, numeric: list[int]) -> Iterator[Row]:
        """Yield the `numeric` cells of the data rows in which text may hold a decimal mark."""

    @abstractmethod
    def blocks(self, layout: Layout, numeric: list[int], decimal: str) -> Iterator[Block]:
        """Yield the data. `numeric` lists, in rising order, the positions that hold numbers."""

    def option(self, name: str) -> str:
        """Return the name of an option as this user writes it."""
        return self.reading.prefix + name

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


def other_positions(layout: Layout, numeric: list[int]) -> list[int]:
    """Return the positions of the texts in a block."""
    return sorted(set(range(layout.width)) - set(numeric))
