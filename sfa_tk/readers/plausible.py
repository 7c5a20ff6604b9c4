"""Signs that the numbers of a file are not what they seem."""

from __future__ import annotations

import re

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import is_number
from sfa_tk.readers.table import Rows, Table

# What loggers write for "no value".
_SENTINELS = (-99, -99.9, -99.99, -200, -999, -999.9, -999.25, -9999, -99999, -32768, 9999, 99999)
# A real extreme hardly recurs exactly, so one that does need only lie this share of the other
# values' range away from them. A sensor that saturates also gives values close to its limit.
_REPEATED_GAP = 0.1
# A longer row of data does not count 0, 1, 2, ... by chance.
_FEW_COLUMNS = 6


def require_plausible(table: Table, rows: Rows) -> None:
    """Refuse what is likely to be misread in a log or a recording."""
    _require_no_split_numbers(table)
    require_clear_header(table)
    require_no_sentinel(table, rows)


def _require_no_split_numbers(table: Table) -> None:
    """Refuse two columns that may be one with decimal commas, going by a title or a zero."""
    if table.has_header or table.sheet.delimiter != "," or table.reading.decimal:
        return
    lines = [",".join(cells) for _, cells in table.layout.rows]
    signs = table.layout.header_row > 1 or any(re.search(r"^-0,|,0\d", line) for line in lines)
    if len(table.columns) == 2 and signs and all(map(is_number, lines)):
        option = table.sheet.option("decimal")
        problem = f"{lines[0]!r} may be one number or two. Set {option} to ',' or to '.'."
        raise table.error(None, problem)


def require_clear_header(table: Table) -> None:
    """Refuse a header such as ``0, 1, 2`` if it could as well be a row of the data below it."""
    names, reading = table.layout.names, table.reading
    if not (names and reading.can_answer) or reading.header or table.sheet.layout:
        return
    if len(names) > _FEW_COLUMNS or not all(map(str.isdecimal, names)):
        return
    values = np.concatenate([column.values for column in table.columns])
    if len(values) and (values % 1 == 0).all() and values.min() <= max(map(int, names)):
        option = table.sheet.option("header")
        problem = f"{', '.join(names)} may be the header or data. Pass {option} yes or {option} no."
        raise table.error(None, problem)


def require_no_sentinel(table: Table, rows: Rows) -> None:
    """Refuse a value that looks like a logger's mark for a gap, unless the user vouches for it."""
    if "none" in table.reading.missing or not table.reading.can_answer:
        return
    lowest, highest = np.fmin.reduce(rows.x), np.fmax.reduce(rows.x)
    for extremes in (lowest, highest):
        for index in np.flatnonzero(np.isin(extremes, _SENTINELS)):
            values, mark = rows.x[:, index], extremes[index]
            if _stands_apart(mark, values):
                option = table.sheet.option("missing")
                raise table.sheet.error(
                    rows.row_numbers[np.argmax(values == mark)],
                    rows.features[index].position,
                    f"{mark:g} looks like a mark for a missing value. If it is, pass {option} "
                    f"{mark:g}; if it is a real value, pass {option} none.",
                )


def _stands_apart(mark: float, values: Array) -> bool:
    """Tell whether a column's extreme is its only value, its only negative one, or far out."""
    others = values[(values != mark) & ~np.isnan(values)]
    if not len(others) or mark < 0 <= others.min():
        return True
    repeated = (values == mark).sum() > 1
    return np.abs(others - mark).min() > np.ptp(others) * (_REPEATED_GAP if repeated else 1)
