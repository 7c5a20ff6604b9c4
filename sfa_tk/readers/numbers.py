"""The decimal mark of a table, and the numbers that the fast parsers did not read."""

from __future__ import annotations

import math
import re
from itertools import islice
from typing import Any

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import NO_VALUE, is_error, is_missing, is_number, with_points
from sfa_tk.readers.layout import SAMPLE_ROWS
from sfa_tk.readers.sheet import Block, Layout, Sheet

_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2}[.,]\d{3}\s*")
_WITH_THOUSANDS = {
    decimal: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{other} '’\xa0\u202f]\d{{3}})+([{decimal}]\d*)?")
    for decimal, other in _OTHER_MARK.items()
}


def decimal_mark(sheet: Sheet, layout: Layout, numeric: list[int]) -> str:
    """Return the decimal mark, which the first number that can be read in one way only decides.

    If all could as well have a thousands separator, like 1.200, the mark must be the one that
    usually goes with the delimiter, and no column may have both 1.200 and a whole number.
    """
    if (given := sheet.reading.decimal) is not None:
        if given not in _OTHER_MARK:
            raise ValueError(f"{sheet.option('decimal')} must be '.' or ',', not {given!r}.")
        return given
    usual = "," if sheet.delimiter == ";" else "."
    rows, doubt = sheet.written_numbers(layout, numeric), None
    whole = {i for _, cells in layout.rows for i, cell in enumerate(cells) if cell.isdecimal()}
    while batch := list(islice(rows, SAMPLE_ROWS if doubt else len(layout.rows))):
        usual_seen = False
        for number, cells in batch:
            for position, cell in zip(numeric, cells):
                mark = "." if "." in cell else "," if "," in cell else None
                if mark is None:
                    continue
                if not is_number(cell):
                    for decimal, pattern in _WITH_THOUSANDS.items():
                        if pattern.fullmatch(cell.strip()):
                            return decimal
                    continue
                if not _MAY_BE_THOUSANDS.fullmatch(cell):
                    return mark
                if mark == usual and not (position in whole and cell.strip().endswith("0")):
                    usual_seen = True
                else:
                    doubt = doubt or _ambiguous(sheet, number, position, cell, mark)
        if usual_seen and not doubt:
            break
    if doubt:
        raise doubt
    return usual


def as_floats(sheet: Sheet, block: Block, numeric: list[int], decimal: str) -> Array:
    """Return the numeric cells of a block, with NaN for the missing ones."""
    values = block.numeric
    if values.dtype == object:
        cells = values.ravel().tolist()
        read = [cell if type(cell) is float else _number(sheet, cell, decimal) for cell in cells]
        values = np.array(read, dtype=np.float64).reshape(values.shape)
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        place, cell = (block.row_numbers[row], numeric[column]), str(block.numeric[row, column])
        if _OTHER_MARK[decimal] in cell and is_number(cell.replace(decimal, "")):
            raise _ambiguous(sheet, *place, cell, _OTHER_MARK[decimal])
        if cell == NO_VALUE:
            raise sheet.error(
                *place,
                "this formula was saved without its value. Open the file in a spreadsheet program "
                f"and save it again, or leave the column out with {sheet.option('ignore')}.",
            )
        if is_error(cell):
            raise sheet.error(*place, f"this cell holds the error {cell}. Mend it.")
        marks = f", or name it with {sheet.option('missing')}" * sheet.reading.can_answer
        raise sheet.error(
            *place,
            f"{cell!r} is not a finite number. Write it as a plain number without a unit{marks}. "
            f"To leave the column out, name it with {sheet.option('ignore')}.",
        )
    for mark in filter(is_number, sheet.reading.missing):
        values[values == float(with_points(mark))] = np.nan
    return values


def _number(sheet: Sheet, cell: Any, decimal: str) -> float:
    """Return a cell's number, NaN if it is missing, and infinity if it cannot be read."""
    if not isinstance(cell, str):
        text = "" if cell is None else str(cell)
        return float(text) if is_number(text) else math.nan if is_missing(text) else math.inf
    cell = cell.strip()
    # A number such as 1,234 is read with a thousands separator only at the user's word.
    if (sheet.reading.decimal or not is_number(cell)) and _WITH_THOUSANDS[decimal].fullmatch(cell):
        cell = re.sub(rf"[^-−\d{decimal}]", "", cell)
    if is_number(cell) and _OTHER_MARK[decimal] not in cell:
        return float(with_points(cell))
    return math.nan if is_missing(cell) or cell in sheet.reading.missing else math.inf


def _ambiguous(sheet: Sheet, row: int, position: int, cell: str, mark: str) -> ValueError:
    return sheet.error(
        row,
        position,
        f"the {_MARK_NAMES[mark]} in {cell!r} is ambiguous: it may be a decimal mark or a "
        f"thousands separator. Set {sheet.option('decimal')} to {mark!r} for the first or to "
        f"{_OTHER_MARK[mark]!r} for the second, and use that decimal mark throughout.",
    )
