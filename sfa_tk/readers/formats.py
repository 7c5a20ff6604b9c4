"""Opening a file by its extension. Each format is parsed by one call to a library."""

from __future__ import annotations

import importlib
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.runtime.extras import require
from sfa_tk.readers.cells import filled, folded, is_number
from sfa_tk.readers.grid_sheet import GridSheet
from sfa_tk.readers.layout import SAMPLE_ROWS
from sfa_tk.readers.mat_data import is_mat, read_mat_rows
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import Sheet
from sfa_tk.readers.text_sheet import TextSheet
from sfa_tk.readers.unread_cells import unread_cells

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_NOT_READ = {
    "an archive": ".zip .7z .rar .tar .tgz .zst",
    "a NumPy file": ".npy .npz",
    "a pickle": ".pkl .pickle .joblib",
    "a JSON file": ".json .jsonl .ndjson",
    "an XML or HTML file": ".xml .html .htm",
    "an HDF5 or NetCDF file": ".h5 .hdf .hdf5 .nc",
    "an Arrow file": ".feather .arrow",
    "an R data file": ".rds .rda .rdata",
    "an SPSS, Stata or SAS file": ".sav .dta .sas7bdat .xpt",
    "a database": ".sqlite .sqlite3 .db .mdb .accdb",
    "an Apple Numbers file": ".numbers",
    "a document": ".pdf .doc .docx .odt .rtf",
    "a picture": ".png .jpg .jpeg .tif .tiff",
    "a sound or signal file": ".wav .mp3 .flac .edf .bdf .tdms .mf4 .c3d",
}


def open_sheet(path: Path, reading: Reading) -> Sheet:
    """Open a file in any format that is read."""
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}."
        )
    compressor = _COMPRESSORS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if compressor else path).suffix.lower()
    for name, suffixes in _NOT_READ.items():
        if suffix in suffixes.split():
            raise ValueError(
                f"{path} is {name}, which is not read. Save the table in it as .csv, .xlsx, "
                ".parquet or .mat."
            )
    if is_mat(path):
        return GridSheet.of_columns(str(path), reading, list(read_mat_rows(path).T), None)
    content = path.read_bytes()
    if compressor:
        with _parsing(path, f"a {path.suffix} file"):
            content = importlib.import_module(compressor).decompress(content)
    if suffix in _WORKBOOKS:
        return _worksheet(path, reading, content)
    if suffix in (".parquet", ".pq"):
        return _parquet(path, reading, content)
    if suffix == ".arff":
        return _arff(path, reading, content)
    return TextSheet(str(path), reading, content)


@contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has its own types, and passes on those of others
        raise ValueError(
            f"{path} is not {kind}, or is damaged ({error}). Save it again, as .csv if need be."
        ) from error


def _parquet(path: Path, reading: Reading, content: bytes) -> Sheet:
    parquet = require("pyarrow.parquet", "Reading Parquet files")
    with _parsing(path, "a Parquet file"):
        table = parquet.ParquetFile(io.BytesIO(content)).read()
        columns = [column.to_numpy() for column in table.columns]
    # This is how pandas stores row names.
    names = ["" if name == "__index_level_0__" else name for name in table.column_names]
    return GridSheet.of_columns(str(path), reading, columns, names)


def _arff(path: Path, reading: Reading, content: bytes) -> Sheet:
    from scipy.io.arff import loadarff

    with _parsing(path, "a dense ARFF file of numbers, dates and ASCII categories"):
        text = content.decode(reading.encoding or "utf-8-sig")
        records, header = loadarff(io.StringIO(text, newline=None))
    columns = [records[name] for name in header.names()]
    columns = [c.astype(str).astype(object) if c.dtype.kind == "S" else c for c in columns]
    return GridSheet.of_columns(str(path), reading, columns, header.names())


def _worksheet(path: Path, reading: Reading, content: bytes) -> Sheet:
    """Return the sheet that the user named, or else the one visible sheet with a table."""
    calamine = require("python_calamine", "Reading workbooks")
    kind = "a workbook without a password"
    with _parsing(path, kind):
        book = calamine.load_workbook(io.BytesIO(content))
    listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]
    if reading.sheet is not None:
        numbered = [title for n, title in enumerate(titles, 1) if str(n) == str(reading.sheet)]
        named = [s.name for s in listed if folded(s.name) == folded(str(reading.sheet))]
        if not (named or numbered):
            raise ValueError(f"{path} has no sheet {reading.sheet!r}. Its sheets are {titles}.")
        titles = named or numbered
    with _parsing(path, kind), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about merged cells, which we skip
        sheets = {title: _cells(path, reading, calamine, book, title, content) for title in titles}
    tables = [title for title in titles if _holds_table(sheets[title])]
    if len(tables) > 1:
        raise ValueError(
            f"{path} has tables in the sheets {', '.join(map(repr, tables))}. "
            f"Name one with {reading.prefix}sheet."
        )
    return sheets[(tables or titles)[0]]


def _cells(
    path: Path, reading: Reading, calamine: Any, book: Any, title: str, content: bytes
) -> Sheet:
    # The releases for Python 3.10 give an error cell as an empty one.
    error = getattr(calamine, "CellError", None)
    options = {"preserve_errors": True} if error else {}
    rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False, **options)
    if {".xlsx", ".xlsm"} & {suffix.lower() for suffix in path.suffixes[-2:]}:
        _fill_in(rows, unread_cells(content, title))
    kept = [i for i, row in enumerate(rows) if any(str(cell).strip() for cell in row)]
    cells = [[cell.value if type(cell) is error else cell for cell in rows[i]] for i in kept]
    place = f"{path}, sheet {title!r}" if len(book.sheet_names) > 1 else str(path)
    sheet = GridSheet(place, reading, list(np.array(cells, dtype=object).T), np.array(kept) + 1)
    sheet.why_empty = " If it is a formula or an error, mend it and save the file in Excel."
    return sheet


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
