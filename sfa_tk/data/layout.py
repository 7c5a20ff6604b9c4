"""Where the table lies in a sheet: titles, header, and the columns that hold data."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sfa_tk.data.cells import Row, Sheet, filled, is_missing, numbers_in

# The layout is worked out from this many rows.
SAMPLE_ROWS = 200


class Layout(NamedTuple):
    """The shape of a table."""

    start: int
    """The number of non-empty rows above the data."""
    columns: list[int]
    names: list[str] | None
    row_names: list[int]
    """The column of row names that pandas and R write, if there is one."""


def tidy(text: str) -> str:
    """Remove stray spaces, and write accents in one way."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def find_layout(sheet: Sheet, sample: list[Row]) -> Layout:
    """Work out the layout from the first rows. Any row that might be data counts as data."""
    rows = [cells for _, cells in sample]
    widths = Counter(len(filled(cells)) for cells in rows if numbers_in(cells))
    width = max(widths, key=lambda w: (w > 1, widths[w], w), default=0)
    if width < 2:
        raise ValueError(
            f"{sheet.path} holds no table of numbers. It needs a row for each sample, with at "
            "least one numeric column and a label column."
        )
    full = [i for i, cells in enumerate(rows) if len(filled(cells)) == width and numbers_in(cells)]
    first = next((i for i in full if numbers_in(rows[i]) >= width - 1), full[0])
    columns = sorted({column for i in full if i >= first for column in filled(rows[i])})
    above = [_uncommented(cells, sheet.delimiter) for cells in rows[:first]]
    values = {(column, rows[i][column].strip()) for i in full for column in filled(rows[i])}
    at = None
    for i, cells in enumerate(above):
        # Spaces cut a title into cells too, so there it takes more numbers to make a row data.
        if i in full and (sheet.delimiter != " " or numbers_in(cells) > width / 2):
            break
        # A row that shares a label with the data is data, whatever its other cells hold.
        if _is_header(cells, columns) and values.isdisjoint(enumerate(map(str.strip, cells))):
            if at is not None and len(columns) > 2 and sheet.delimiter != " ":
                problem = f"this row and row {sample[at][0]} both look like headers. Keep one."
                raise sheet.error(sample[i][0], columns[0], problem)
            at = i
        elif at is not None and len(columns) > 2 and sheet.delimiter != " ":
            break
    if at is None:
        start = next((i for i in range(first) if not _is_title(rows[i], columns)), first)
        return Layout(start, columns, None, [])
    columns = sorted({*columns, *filled(above[at])})
    names = [tidy(above[at][column]) for column in columns]
    unnamed = int(names[0] in ("", "Unnamed: 0"))
    if unnamed and len({rows[i][columns[0]] for i in full if i > at}) < sum(i > at for i in full):
        raise sheet.error(sample[at][0], columns[0], "this column has no name. Name or delete it.")
    return Layout(at + 1, columns[unnamed:], names[unnamed:], columns[:unnamed])


def header_row(sample: list[Row], layout: Layout) -> int:
    """Return the number of the row above the data, or of the first if there is none."""
    return sample[max(layout.start - 1, 0)][0]


def data_rows(sheet: Sheet, sample: list[Row], layout: Layout) -> Iterator[Row]:
    """Return the rows of data, of which there must be some: the sample's, then the rest."""
    if layout.start == len(sample):
        problem = "no data follow this header. Add a row for each sample."
        raise sheet.error(header_row(sample, layout), None, problem)
    return chain(sample[layout.start :], sheet.rows)


def _uncommented(cells: list[str], delimiter: str | None) -> list[str]:
    """Drop the mark that NumPy and MATLAB users put before a header."""
    first = cells[0].lstrip("#% ") or ("" if delimiter == " " else cells[0])
    return [first, *cells[1:]] if first or delimiter != " " else cells[1:]


def _is_header(cells: list[str], columns: list[int]) -> bool:
    # Without its first name, a header of two columns could as well be a row that lacks a value.
    named = columns[len(columns) > 2 :]
    if not set(named) <= set(filled(cells)) or numbers_in(cells):
        return False
    if sum(any(map(str.isalpha, cells[column])) for column in named) <= len(named) / 2:
        return False
    # "Na" is sodium, but a row of such marks is a row of missing values.
    return (
        sum(is_missing(cells[column]) for column in named) < len(named) / 2 - (len(named) > 2) / 2
    )


def _is_title(cells: list[str], columns: list[int]) -> bool:
    used = filled(cells)
    if cells[used[0]].lstrip().startswith(("#", "%")) and not is_missing(cells[used[0]]):
        return len(used) != len(columns) or numbers_in(cells) < len(columns) - 2
    return len(used) == 1 and used[0] <= columns[0] and not numbers_in(cells)
