"""Workbooks: which sheet holds the table, and the cells that the library does not give."""

from __future__ import annotations

import io
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import numpy as np

from sfa_tk.core.runtime.extras import require
from sfa_tk.readers.cells import NO_VALUE, filled, folded, is_number
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import SAMPLE_ROWS, GridSheet, Sheet, parsing, require_modest

# Parsing is slow, so it is left to sheets in which a formula ends without a value, or with errors.
_WORTH_PARSING = re.compile(rb'(?:</f>|<f [^>]*/>)\s*(?:</c>|<v\s*/>|<v></v>)| t="e"')
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+\d+)"')
# The library holds each cell up to the last, empty or not, in about 32 bytes.
_CELL_BYTES = 32


def open_worksheet(path: Path, reading: Reading, content: bytes, usual: str | int | None) -> Sheet:
    """Return the sheet that the user named, the `usual` one, or the only one with a table."""
    calamine = require("python_calamine", "Reading workbooks")
    kind = "a workbook without a password"
    with parsing(path, kind):
        if is_zipfile(io.BytesIO(content)):
            require_modest(
                path, sum(part.file_size for part in ZipFile(io.BytesIO(content)).filelist)
            )
        book = calamine.load_workbook(io.BytesIO(content))
    listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]
    if (wanted := usual if reading.sheet is None else reading.sheet) is not None:
        numbered = [title for n, title in enumerate(titles, 1) if str(n) == str(wanted)]
        named = [s.name for s in listed if folded(s.name) == folded(str(wanted))]
        if not (named or numbered) and reading.sheet is not None:
            raise ValueError(f"{path} has no sheet {reading.sheet!r}. Its sheets are {titles}.")
        titles = named or numbered or titles
    with parsing(path, kind), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about merged cells, which we skip
        sheets = {title: _cells(path, reading, calamine, book, title, content) for title in titles}
    tables = [title for title in titles if _holds_table(sheets[title])]
    if len(tables) > 1:
        raise ValueError(
            f"{path} has tables in the sheets {', '.join(map(repr, tables))}. "
            f"Name one with {reading.option('sheet')}."
        )
    return sheets[(tables or titles)[0]]


def _cells(
    path: Path, reading: Reading, calamine: Any, book: Any, title: str, content: bytes
) -> Sheet:
    # The releases for Python 3.10 give an error cell as an empty one.
    error = getattr(calamine, "CellError", None)
    options = {"preserve_errors": True} if error else {}
    is_xml = {".xlsx", ".xlsm"} & {suffix.lower() for suffix in path.suffixes[-2:]}
    unread = _unread_cells(path, content, title) if is_xml else {}
    rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False, **options)
    _fill_in(rows, unread)
    kept = [i for i, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
    cells = [[cell.value if type(cell) is error else cell for cell in rows[i]] for i in kept]
    place = f"{path}, sheet {title!r}" if len(book.sheet_names) > 1 else str(path)
    return GridSheet(place, reading, list(np.array(cells, dtype=object).T), np.array(kept) + 1)


def _fill_in(rows: list[list[Any]], texts: dict[tuple[int, int], str]) -> None:
    """Put texts into the empty cells at their places, which may lie beyond the last values."""
    if not texts:
        return
    height, width = np.max(list(texts), axis=0) + 1
    width = max(width, len(rows[0]) if rows else 0)
    rows += [[] for _ in range(height - len(rows))]
    for row in rows:
        row += [""] * (width - len(row))
    for (row_index, position), text in texts.items():
        if rows[row_index][position] == "":
            rows[row_index][position] = text


def _holds_table(sheet: Sheet) -> bool:
    rows = (cells for _, cells in islice(sheet.rows(), SAMPLE_ROWS))
    return sum(len(filled(cells)) > 1 and any(map(is_number, cells)) for cells in rows) > 1


def _unread_cells(path: Path, content: bytes, title: str) -> dict[tuple[int, int], str]:
    """Return the errors and the formulas without a value, by row and column from 0."""
    with ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read(_part_name(archive, title))
    if last := _LAST_CELL.search(xml):
        row, column = _place(last[1].decode())
        require_modest(path, row * column * _CELL_BYTES)
    if not _WORTH_PARSING.search(xml):
        return {}
    found = {}
    for cell in ElementTree.fromstring(xml).iterfind(".//{*}c[@r]"):
        kind, value = cell.get("t"), cell.findtext("{*}v")
        if kind == "e" and value:
            found[_place(cell.attrib["r"])] = value
        # A formula of the kind "str" may well have the empty text as its value.
        elif not value and kind != "str" and cell.find("{*}f") is not None:
            found[_place(cell.attrib["r"])] = NO_VALUE
    return found


def _part_name(archive: ZipFile, title: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(s for s in book.iterfind(".//{*}sheet") if s.get("name") == title)
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _place(reference: str) -> tuple[int, int]:
    """Turn a reference such as AB12 into a row and a column from 0."""
    letters, column = reference.rstrip("0123456789"), 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
