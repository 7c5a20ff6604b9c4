"""The cells of a user's table: what counts as a number, and how a place is named."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Each row comes with the number that an editor shows for it.
Row = tuple[int, list[str]]

_NUMBER = re.compile(r"\s*[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?\s*")
_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"}


class Sheet(NamedTuple):
    """The rows of a text file or of a worksheet, without the empty ones."""

    path: Path
    rows: Iterator[Row]
    delimiter: str | None

    def error(self, row: int, column: int | None, problem: str) -> ValueError:
        """Return an error at a row number and a 0-based column."""
        where = "" if column is None else f", column {column + 1}"
        return ValueError(f"{self.path}, row {row}{where}: {problem}")


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty or holds a usual mark for a missing value."""
    return cell.strip().lower() in _MISSING


def with_points(text: str) -> str:
    """Spell numbers as Python reads them."""
    return text.replace(",", ".").replace("−", "-")


def filled(cells: list[str]) -> list[int]:
    """Return the columns that are not blank."""
    return [column for column, cell in enumerate(cells) if cell.strip()]


def numbers_in(cells: list[str]) -> int:
    """Count the cells that are numbers."""
    return sum(map(is_number, cells))
