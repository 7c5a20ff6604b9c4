"""Turning the feature cells of a table into numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from itertools import islice
from operator import itemgetter

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.data.cells import Row, Sheet, filled, is_missing, is_number, with_points
from sfa_tk.data.layout import Layout

# A comma that cannot be a thousands separator.
_DECIMAL_COMMA = re.compile(r",(?!\d{3}\s*$)|\d{4},|^\s*[-+−]?0?,", re.MULTILINE)


def read_columns(
    sheet: Sheet, rows: Iterator[Row], layout: Layout, columns: list[int], label: int = 0
) -> tuple[Array, list[str], Array]:
    """Return the numbers in `columns`, the cells of column `label`, and each row's number."""
    known = {*layout.columns, *layout.row_names}
    needed, pick = max(known) + 1, itemgetter(*columns, label)
    marks: dict[str, tuple[int, int, str]] = {}
    decimal_comma = sheet.delimiter == ";"
    blocks, labels, numbers = [], [], []
    # Longer batches would outlive the garbage collector's young generation, and set off full runs.
    while batch := list(islice(rows, min(250, 1 + 50_000 // needed))):
        cells: list[str] = []
        for number, row in batch:
            if len(row) != len(known) or needed != len(known):
                _require_shape(sheet, number, row, known)
                row += [""] * (needed - len(row))
            cells += pick(row)
        labels += cells[len(columns) :: len(columns) + 1]
        del cells[len(columns) :: len(columns) + 1]
        text = "\n".join(cells)
        for mark in ".,":
            if mark not in marks and mark in text:
                places = ((n, c, row[c]) for n, row in batch for c in columns if mark in row[c])
                marks[mark] = next(places)
        decimal_comma = decimal_comma or ("," in text and bool(_DECIMAL_COMMA.search(text)))
        blocks.append(_converted(sheet, batch, columns, cells, text))
        numbers.append(np.array([number for number, _ in batch]))
    if "," in marks and ("." in marks or not decimal_comma):
        number, column, cell = marks[","]
        other = " Row {} has {!r}.".format(*marks["."][::2]) if "." in marks else ""
        raise sheet.error(
            number,
            column,
            f"the comma in {cell!r} may be a decimal mark or a thousands separator.{other} "
            "Save the numbers with decimal points and no thousands separators.",
        )
    return np.concatenate(blocks), labels, np.concatenate(numbers)


def _require_shape(sheet: Sheet, number: int, row: list[str], known: set[int]) -> None:
    used = filled(row)
    outside = [column for column in used if column not in known]
    if outside or (sheet.delimiter and len(row) <= max(known)):
        raise sheet.error(
            number,
            outside[0] if outside else len(row),
            f"this row has {len(used)} values, but the table has {len(known)} columns. Complete or "
            "delete the row. If it is the header, give each column one name.",
        )


def _converted(
    sheet: Sheet, batch: list[Row], columns: list[int], cells: list[str], text: str
) -> Array:
    try:
        if "," in text or "−" in text:
            cells = with_points(text).split("\n")
        values = np.array(cells, dtype=np.float64).reshape(len(batch), len(columns))
        # Python's float also takes "nan", "inf" and "1_000".
        if "_" not in text and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    number, column, cell = next(
        (number, column, row[column])
        for number, row in batch
        for column in columns
        if not (is_number(row[column]) and math.isfinite(float(with_points(row[column]))))
        or "\n" in row[column]
    )
    if is_missing(cell):
        formula = "" if sheet.delimiter else " If it is a formula, open and save the file in Excel."
        raise sheet.error(
            number, column, f"a value is missing. Fill it in or delete the row.{formula}"
        )
    raise sheet.error(
        number,
        column,
        f"{cell!r} is not a finite number. Write it without units or thousands separators, or "
        "delete the row or column. If this column holds the labels, name it with pars.label.",
    )
