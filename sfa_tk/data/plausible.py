"""Signs that the numbers of a log or a recording are not what they seem."""

from __future__ import annotations

import re

import numpy as np

from sfa_tk.data.cells import is_number
from sfa_tk.data.table import Rows, Table

# What loggers write for "no value".
_SENTINELS = (-99, -99.9, -99.99, -200, -999, -999.9, -999.25, -9999, -99999, -32768, 9999, 99999)


def require_plausible(table: Table, rows: Rows) -> None:
    """Refuse what is likely to be misread in a log or a recording."""
    _require_no_split_numbers(table)
    _require_no_sentinel(table, rows)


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


def _require_no_sentinel(table: Table, rows: Rows) -> None:
    """Refuse a value that looks like a logger's mark for a gap, unless the user named the marks."""
    if table.reading.missing:
        return
    lowest, highest = np.fmin.reduce(rows.x), np.fmax.reduce(rows.x)
    for extremes in (lowest, highest):
        for index in np.flatnonzero(np.isin(extremes, _SENTINELS)):
            values, mark = rows.x[:, index], extremes[index]
            others = values[(values != mark) & ~np.isnan(values)]
            # It must lie further from the other values than they lie from one another.
            if len(others) and np.abs(others - mark).min() > np.ptp(others) > 0:
                option = table.sheet.option("missing")
                raise table.sheet.error(
                    rows.row_numbers[np.argmax(values == mark)],
                    rows.features[index].position,
                    f"{mark:g} looks like a mark for a missing value. If it is, pass {option} "
                    f"{mark:g}; if it is a real value, pass {option} none.",
                )
