"""Delimited text. Arrow or NumPy reads what is regular, and the csv module the rest."""

from __future__ import annotations

import codecs
import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import groupby, islice

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import filled, is_missing, is_number, is_quantity, is_value
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import Block, Layout, Row, Sheet, other_positions

# On a tie the earlier wins, since commas and spaces also occur inside cells.
_DELIMITERS = ("\t", ";", "|", ",", " ")
# The delimiter is chosen on the end of the file's beginning, which is past any titles.
_BEGINNING_LINES, _TRIED_LINES = 300, 10
# One odd cell sends its whole block to the slow parser, so blocks are short.
_BLOCK_CHARACTERS = 1 << 18
# Arrow's parser is the fastest, but importing it takes as long as NumPy needs for 2 MB.
_ARROW_BYTES = 2_000_000

NumberedLines = Iterable[tuple[int, str]]


class TextSheet(Sheet):
    """The content of a text file."""

    delimiter: str

    def __init__(self, place: str, reading: Reading, content: bytes) -> None:
        super().__init__(place, reading)
        self._content = content
        # Only a byte-order mark or the user makes it anything but UTF-8.
        marked = json.detect_encoding(content)
        self._encoding = marked if marked != "utf-8" else reading.encoding or marked
        self._require_decodable()
        self.delimiter = self._find_delimiter()

    def rows(self) -> Iterator[Row]:
        """Yield the rows as text."""
        return self._split(enumerate(self._lines(), 1), self.delimiter)

    def written_numbers(self, layout: Layout, numeric: list[int]) -> Iterator[Row]:
        """Yield the `numeric` cells of the data rows that may hold a decimal mark."""
        start, comma = layout.rows[0][0], '"' if self.delimiter == "," else ","
        lines = enumerate(self._lines(start), start)
        marked = (pair for pair in lines if "." in pair[1] or comma in pair[1])
        for number, cells in self._split(marked, self.delimiter):
            cells += [""] * (layout.width - len(cells))
            yield number, [cells[position] for position in numeric]

    def blocks(self, layout: Layout, numeric: list[int], decimal: str) -> Iterator[Block]:
        """Yield the data."""
        start, blank = layout.rows[0][0], self.delimiter + " \t\n"
        file, parser = self._lines(start), _FastParser(self, layout, numeric, decimal)
        if codecs.lookup(self._encoding).name in ("utf-8", "utf-8-sig"):
            gap_marks = parser.gap_marks
            whole = _arrow_block(self._content, self.delimiter, decimal, gap_marks, layout, numeric)
            if whole:
                yield whole
                return
        while lines := file.readlines(_BLOCK_CHARACTERS):
            # A quoted cell may go on in the next line, and must not be torn from its row.
            if "".join(lines).count('"') % 2:
                lines += _through_quote(file)
            kept = [i for i, line in enumerate(lines) if line.lstrip(blank)]
            numbers, start = start + np.array(kept, dtype=np.intp), start + len(lines)
            if len(kept) < len(lines):
                lines = [lines[i] for i in kept]
            if lines:
                parsed = parser.parse(lines)
                yield (
                    Block(numbers, *parsed)
                    if parsed
                    else self._cell_by_cell(zip(numbers.tolist(), lines), layout, numeric)
                )

    def _cell_by_cell(self, lines: NumberedLines, layout: Layout, numeric: list[int]) -> Block:
        rows, width = list(self._split(lines, self.delimiter)), layout.width
        rows = [row for row in rows if not self._passes_over(row, layout)]
        grid = np.full((len(rows), width), "", dtype=object)
        for target, (number, cells) in zip(grid, rows):
            if len(cells) < layout.least_width or filled(cells[width:]):
                raise self.misfit(number, min(len(cells), width), layout)
            target[: len(cells)] = cells[:width]
        numbers = np.array([number for number, _ in rows], dtype=np.intp)
        return Block(numbers, grid[:, numeric], grid[:, other_positions(layout, numeric)])

    def _passes_over(self, row: Row, layout: Layout) -> bool:
        """Note a short line of words, or a last line that a logger did not finish."""
        number, cells = row
        if len(cells) >= layout.least_width or self.reading.strict:
            return False
        if any(map(is_value, cells)) and number != self._content.count(b"\n") + 1:
            return False
        self.passed_over.append(number)
        return True

    def _lines(self, start: int = 1) -> io.TextIOWrapper:
        file = io.TextIOWrapper(io.BytesIO(self._content), self._encoding)
        for _ in range(start - 1):
            file.readline()
        return file

    def _split(self, lines: NumberedLines, delimiter: str) -> Iterator[Row]:
        numbers: list[int] = []  # of the lines that make up the present row

        def texts() -> Iterator[str]:
            for number, line in lines:
                numbers.append(number)
                yield line.replace("\t", " ").strip() + "\n" if delimiter == " " else line

        try:
            for cells in csv.reader(texts(), delimiter=delimiter, skipinitialspace=True):
                joined = "".join(cells)
                # An open quote swallows the following rows, and their delimiters with them.
                swallowed = "\n" in joined and joined.count(delimiter) >= len(cells) - 1
                if swallowed and any(map(is_value, cells)):
                    raise csv.Error("a quoted cell runs over the end of the line")
                if joined.strip():
                    yield numbers[0], cells
                numbers.clear()
        except csv.Error as error:
            raise self.error(numbers[0], None, f"{error}. Check the quotes in that row.") from None

    def _require_decodable(self) -> None:
        option = self.reading.option("encoding")
        try:
            self._content.decode(self._encoding)
        except LookupError:
            raise ValueError(f"{option} is {self._encoding!r}, which is no encoding.") from None
        except UnicodeDecodeError as error:
            lines = (error.object[: error.start].decode(error.encoding) + "?").splitlines()
            raise self.error(
                len(lines),
                max(map(lines[-1].count, "\t;,")) or len(lines[-1].split()) - 1,
                f"the encoding is not {self._encoding.upper()}. Name it with {option} (Windows "
                "in Western Europe and America uses cp1252), or save the file as 'CSV UTF-8'.",
            ) from None

    def _find_delimiter(self) -> str:
        """Return the delimiter that leaves the most characters in numbers and times."""
        beginning = list(islice(filter(str.strip, self._lines()), _BEGINNING_LINES))
        tried = [line for line in beginning if any(map(str.isdigit, line))][-_TRIED_LINES:]
        if self.reading.decimal == "," and all(map(is_number, tried)):
            return _DELIMITERS[0]  # there is only one column
        scores = dict.fromkeys(_DELIMITERS, 0)
        for line in tried:
            for delimiter in filter(line.__contains__, _DELIMITERS):
                with suppress(ValueError):  # a cell that is too long, or a stray quote
                    for _, cells in self._split([(0, line)], delimiter):
                        # Commas and spaces occur in numbers, and cut them into such quantities.
                        lenient = delimiter not in ", "
                        read = (c for c in cells if is_value(c) or (lenient and is_quantity(c)))
                        scores[delimiter] += len("".join(map(str.strip, read))) * (len(cells) > 1)
        for delimiter in (d for d in _DELIMITERS[:-1] if scores[d]):
            # Spaces cut text into numbers too, so a header that fits the rows outweighs them.
            fits = all(line.count(delimiter) == beginning[0].count(delimiter) for line in tried)
            if fits and not any(map(is_value, beginning[0].replace(delimiter, " ").split())):
                scores[" "] = 0
        if any(scores.values()):
            return max(scores, key=scores.__getitem__)
        # In a table of words alone, the delimiter is what every line has.
        last = beginning[-_TRIED_LINES:]
        shared = (d for d in _DELIMITERS[:-1] if all(d in line for line in last))
        return next(shared, _DELIMITERS[0])


class _FastParser:
    """`numpy.loadtxt`, for lines of equal width whose numbers it can read."""

    def __init__(self, sheet: TextSheet, layout: Layout, numeric: list[int], decimal: str) -> None:
        self.delimiter, self.decimal = sheet.delimiter, decimal
        self.text_positions = other_positions(layout, numeric)
        runs = groupby(range(layout.width), set(numeric).__contains__)
        self.dtype = np.dtype([("", float if run else object, (len([*of]),)) for run, of in runs])
        seen = {cells[i] for _, cells in layout.rows for i in numeric if i < len(cells)}
        self.gap_marks = {"", *filter(is_missing, seen), *sheet.reading.missing} - {"nan", "NaN"}

    def parse(self, lines: list[str]) -> tuple[Array, Array] | None:
        """Return the numbers and the texts, or None if the lines need a closer look."""
        text = "".join(lines)
        # Unlike the csv module, NumPy sees no quote behind a space.
        if '"' in text and (text.count('"') % 2 or (self.delimiter != " " and ' "' in text)):
            return None
        if self.decimal == "," == self.delimiter:
            return None
        for spelling in self._spellings(text, lines):
            with suppress(ValueError):
                records = self._load(spelling, dtype=self.dtype, ndmin=1)
                values, texts = (_side_by_side(records, kind) for kind in (float, object))
                if spelling is not lines and self.text_positions:
                    texts = self._load(lines, dtype=object, usecols=self.text_positions, ndmin=2)
                whole = len(records) == len(lines) and not np.isinf(values).any()
                return (values, texts) if whole else None
        return None

    def _spellings(self, text: str, lines: list[str]) -> Iterator[list[str]]:
        """Yield the lines with decimal points, and then also with "nan" in the gaps."""
        if self.decimal == ",":
            # Points are spoilt, so that a number with one is not read.
            text = text.replace(".", "_").replace(",", ".")
            lines = text.rstrip("\n").split("\n")
        yield lines
        text, gap = "\n" + text.rstrip("\n") + "\n", self.delimiter
        for mark in self.gap_marks - ({""} if gap == " " else set()):
            # Neighbouring gaps share a delimiter, so one pass fills only every other.
            for left, right in ((gap, gap), (gap, gap), (gap, "\n"), ("\n", gap)):
                text = text.replace(left + mark + right, left + "nan" + right)
        yield text[1:-1].split("\n")

    def _load(self, lines: list[str], **options: object) -> Array:
        delimiter = None if self.delimiter == " " else self.delimiter
        return np.loadtxt(  # type: ignore[call-overload]
            lines, delimiter=delimiter, quotechar='"', comments=None, encoding=None, **options
        )


def _through_quote(file: Iterable[str]) -> Iterator[str]:
    for line in islice(file, _BEGINNING_LINES):
        yield line
        if line.count('"') % 2:
            return


def _arrow_block(
    content: bytes,
    delimiter: str,
    decimal: str,
    gap_marks: Collection[str],
    layout: Layout,
    numeric: list[int],
) -> Block | None:
    """Return all data rows of UTF-8 text, or None if some line needs a closer look."""
    # Unlike the csv module, Arrow sees no quote behind a space, and no run of spaces as one.
    irregular = delimiter in (" ", decimal) or (b'"' in content and b' "' in content)
    if len(content) < _ARROW_BYTES or irregular or not find_spec("pyarrow"):
        return None
    import pyarrow
    import pyarrow.csv

    # Spreadsheets often end a file with rows of bare delimiters.
    end = content.find(b"\n", len(content.rstrip(delimiter.encode() + b" \t\r\n"))) + 1
    end, start = end or len(content), layout.rows[0][0]
    names, others = [*map(str, range(layout.width))], other_positions(layout, numeric)
    types = dict.fromkeys(names, pyarrow.float64()) | {names[i]: pyarrow.string() for i in others}
    try:
        table = pyarrow.csv.read_csv(
            pyarrow.py_buffer(content)[:end],
            pyarrow.csv.ReadOptions(skip_rows=start - 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=[*gap_marks], decimal_point=decimal
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    values = np.empty((len(table), len(numeric)), order="F")
    texts = np.empty((len(table), len(others)), dtype=object)
    for target, positions in ((values, numeric), (texts, others)):
        for column, position in zip(target.T, positions):
            column[:] = table.column(position).to_numpy()
    # Fewer rows than lines mean that a quoted cell has swallowed some. A row without any content
    # may be a blank line, which is no row at all.
    blank = [not "".join(cells).strip() for cells in texts[np.isnan(values).all(axis=1)]]
    swallowed = b'"' in content and len(table) != content.count(b"\n", 0, end - 1) + 2 - start
    if swallowed or np.isinf(values).any() or any(blank):
        return None
    return Block(start + np.arange(len(table)), values, texts)


def _side_by_side(records: Array, kind: type) -> Array:
    fields = (records[name] for name in records.dtype.names or ())
    none: Array = np.empty((len(records), 0), kind)
    return np.hstack([none, *(field for field in fields if field.dtype == kind)])
