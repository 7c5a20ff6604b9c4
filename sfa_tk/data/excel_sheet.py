"""Excel workbooks."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from sfa_tk.core.runtime.extras import require
from sfa_tk.data.cells import Row, Sheet, filled, numbers_in


def excel_sheet(path: Path) -> Sheet:
    """Open the one worksheet that holds a table of numbers."""
    openpyxl = require("openpyxl", "Reading .xlsx files")
    content = io.BytesIO(path.read_bytes())
    with _reading(path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which we do not read
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    tables = [sheet for sheet in sheets if _holds_table(path, sheet)]
    if len(tables) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in tables)
        raise ValueError(f"{path} has tables in the sheets {titles}. Save each in its own file.")
    return Sheet(path, _rows(path, (tables or sheets)[0]), None)


def _holds_table(path: Path, sheet: Any) -> bool:
    rows = islice(_rows(path, sheet), 100)
    return sum(len(filled(cells)) > 1 and numbers_in(cells) > 0 for _, cells in rows) > 1


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record too small a size, which would hide rows
    with _reading(path):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else str(value) for value in values]
            if "".join(cells).strip():
                yield number, cells


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl passes on the errors of its zip and XML readers
        raise ValueError(
            f"{path} is not an Excel workbook, or is damaged or protected by a password ({error}). "
            "Save it again as .xlsx."
        ) from error
