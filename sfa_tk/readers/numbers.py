"""The decimal mark of a table, and the numbers that the fast parsers did not read."""

from __future__ import annotations

import math
import re
import unicodedata
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import NO_VALUE, is_missing, is_number, is_quantity, is_time, with_points
from sfa_tk.readers.sheet import SAMPLE_ROWS, Layout, Sheet, as_text

_OTHER_MARK = {".": ",", ",": "."}
_TRUTHS = {"false": 0.0, "true": 1.0}
_MARK_NAMES = {".": "point", ",": "comma"}
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+−]?[1-9]\d{0,2}[.,]\d{3}\s*")
_WITH_THOUSANDS = {
    decimal: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{other} '’\xa0\u202f]\d{{3}})+([{decimal}]\d*)?")
    for decimal, other in _OTHER_MARK.items()
}
_WITH_UNIT = re.compile(r"\s*([$€£]?)\s*([-+−]?\d(?:[\d.,]*\d)?)\s*([^\d\s]{0,8}[23]?)\s*")


def decimal_mark(sheet: Sheet, layout: Layout, numeric: list[int], known: str | None) -> str | None:
    """Return the decimal mark, which the first number that can be read in one way only decides.

    If all could as well have a thousands separator, like 1.200, the mark is the one that is `known`
    from a training file. Otherwise it must be the one that usually goes with the delimiter, and no
    column may have both 1.200 and a whole number. The result is None if no number has a mark.
    """
    if (given := sheet.reading.decimal) is not None:
        if given not in _OTHER_MARK:
            option = sheet.reading.option("decimal")
            raise ValueError(f"{option} must be '.' or ',', not {given!r}.")
        return given
    usual = sheet.usual_decimal
    rows, doubt, usual_seen = sheet.written_numbers(layout, numeric), None, False
    whole = {i for _, cells in layout.rows for i, cell in enumerate(cells) if cell.isdecimal()}
    while batch := list(islice(rows, SAMPLE_ROWS if doubt else len(layout.rows))):
        for number, cells in batch:
            for position, cell in zip(numeric, cells):
                mark = "." if "." in cell else "," if "," in cell else None
                if mark is None:
                    continue
                [cell] = without_unit([cell])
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
                    doubt = doubt or sheet.error(number, position, _ambiguity(sheet, cell, mark))
        if usual_seen and not doubt:
            break
    if doubt and not known:
        raise doubt
    return known or (usual if usual_seen else None)


def as_numbers(cells: list[Any], decimal: str, thousands: bool) -> Array:
    """Return the cells' numbers, with NaN where one is missing and infinity where it is none.

    A cell such as 1,234 is read with a thousands separator only if `thousands` is set.
    """
    other = _OTHER_MARK[decimal]
    with suppress(TypeError, ValueError):
        # Python would read 1_000 as well.
        if not any(map("".join(cells).__contains__, ",_")) and decimal == ".":
            return np.array([*map(float, cells)])

    def number(cell: Any) -> float:
        if type(cell) is float:
            return cell
        text = as_text(cell).strip()
        if not isinstance(cell, str) and is_number(text):
            return float(text)
        if other not in text and is_number(text):
            return float(with_points(text))
        if (thousands or not is_number(text)) and _WITH_THOUSANDS[decimal].fullmatch(text):
            return float(with_points(re.sub(rf"[^-−\d{decimal}]", "", text)))
        return math.nan if is_missing(text) else _TRUTHS.get(text.lower(), math.inf)

    return np.array([*map(number, cells)], dtype=np.float64)


def without_unit(cells: list[str]) -> list[str]:
    """Return the cells of a column without the unit, if all its numbers have the same one."""
    if any(map(is_number, cells)):
        return cells
    matches = [*map(_WITH_UNIT.fullmatch, cells)]
    if len({(match[1], match[3]) for match in matches if match}) != 1:
        return cells
    return [match[2] if match else cell for match, cell in zip(matches, cells)]


def why_unread(sheet: Sheet, cell: str, decimal: str) -> str | None:
    """Say what is wrong with a cell among numbers, or return None if it is a gap."""
    option = sheet.reading.option
    if _OTHER_MARK[decimal] in cell and is_number(cell.replace(decimal, "")):
        return _ambiguity(sheet, cell, _OTHER_MARK[decimal])
    if cell == NO_VALUE:
        return (
            "this formula was saved without its value. Open the file in a spreadsheet program "
            f"and save it again, or leave the column out with {option('ignore')}."
        )
    if is_quantity(unicodedata.normalize("NFKC", cell)) or is_time(cell):
        return (
            f"{cell!r} is not a finite number. Write it as a plain number without a unit, name it "
            f"with {option('missing')}, or leave the column out with {option('ignore')}."
        )
    return None


def _ambiguity(sheet: Sheet, cell: str, mark: str) -> str:
    return (
        f"the {_MARK_NAMES[mark]} in {cell!r} is ambiguous: it may be a decimal mark or a "
        f"thousands separator. Set {sheet.reading.option('decimal')} to {mark!r} for the first or "
        f"to {_OTHER_MARK[mark]!r} for the second, and use that decimal mark throughout."
    )
