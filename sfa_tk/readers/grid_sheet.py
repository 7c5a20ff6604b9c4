"""Cells that a library has parsed already: workbooks, Parquet, ARFF and MAT files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import tidy
from sfa_tk.readers.layout import first_rows
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import Block, Layout, Row, Sheet, other_positions


class GridSheet(Sheet):
    """Columns of equal length, which hold numbers or any objects."""

    def __init__(
        self, place: str, reading: Reading, columns: Sequence[Array], row_numbers: Array
    ) -> None:
        super().__init__(place, reading)
        self._columns, self._row_numbers = columns, row_numbers

    @classmethod
    def of_columns(
        cls, place: str, reading: Reading, columns: Sequence[Array], names: Sequence[str] | None
    ) -> GridSheet:
        """Return a sheet whose rows are all data."""
        if not (columns and len(columns[0])):
            raise ValueError(f"{place} holds no table of numbers: it has no rows.")
        sheet = cls(place, reading, columns, np.arange(1, len(columns[0]) + 1))
        header = None if names is None else [tidy(name) for name in names]
        sheet.layout = Layout(first_rows(sheet), list(range(len(columns))), header, 1)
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
            target[:] = [as_text(cell) for cell in self._columns[position][start:]]
        yield Block(numbers, values, texts)

    def _start(self, layout: Layout) -> int:
        return int(np.searchsorted(self._row_numbers, layout.rows[0][0]))


def as_text(cell: Any) -> str:
    """Return a cell as a spreadsheet shows it: 2.0 as "2", and no value as ""."""
    if isinstance(cell, (float, np.floating)):
        return "" if cell != cell else str(cell).removesuffix(".0")
    return "" if cell is None or cell != cell else str(cell)
