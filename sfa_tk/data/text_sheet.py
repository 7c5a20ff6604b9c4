"""Delimited text files."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from sfa_tk.data.cells import Row, Sheet, filled, is_number, numbers_in

# On a tie the earlier wins, since commas and spaces also occur inside cells.
_DELIMITERS = ("\t", ";", "|", ",", " ")


def text_sheet(path: Path) -> Sheet:
    """Open a text file, and find its delimiter."""
    content = path.read_bytes()
    encoding = json.detect_encoding(content)  # UTF-8, unless a byte-order mark says otherwise
    try:
        content.decode(encoding)
    except UnicodeDecodeError as error:
        lines = (error.object[: error.start].decode(error.encoding) + "?").splitlines()
        column = (
            max(lines[-1].count(delimiter) for delimiter in "\t;,") or len(lines[-1].split()) - 1
        )
        raise Sheet(path, iter(()), None).error(
            len(lines), column, "the encoding is not UTF-8. Save the file as 'CSV UTF-8' or .xlsx."
        ) from None

    def lines_of() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding)

    sample = list(islice(filter(str.strip, lines_of()), 100))
    delimiter = _delimiter(path, sample)
    return Sheet(path, _rows(path, lines_of(), delimiter), delimiter)


def _delimiter(path: Path, sample: list[str]) -> str:
    """Return the delimiter that leaves the largest share of numbers."""
    shares, first_cells = {}, {}
    for delimiter in _DELIMITERS:
        try:
            rows = [cells for _, cells in _rows(path, sample, delimiter, strict=False)]
        except ValueError:
            rows = []
        shares[delimiter] = sum(
            numbers_in(cells) / len(filled(cells)) for cells in rows if len(filled(cells)) > 1
        )
        first_cells[delimiter] = rows[-1][0] if rows else ""
    best = max(shares, key=shares.__getitem__)
    if best == "," and shares[" "] == shares[","] and is_number(first_cells[" "]):
        raise ValueError(
            f"{path}, row {len(sample)}, column 1: the commas may be separators or decimal marks. "
            "Separate the columns with semicolons or tabs."
        )
    return best


def _rows(path: Path, lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and strict and numbers_in(cells):
                # An open quote would swallow the following rows without a trace.
                raise csv.Error("a quoted cell runs over the end of the line")
            if "".join(cells).strip():
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}, row {number}: {error}. Check the quotes in that row.") from None
