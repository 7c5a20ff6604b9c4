"""Opening a file by its extension."""

from __future__ import annotations

import importlib
import io
import re
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.frames import as_array
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.extras import require
from sfa_tk.readers.mat_data import is_mat, read_mat_rows
from sfa_tk.readers.reading import SEQUENCES, Goal, Reading
from sfa_tk.readers.sheet import GridSheet, Sheet, parsing, require_modest
from sfa_tk.readers.text_sheet import TextSheet
from sfa_tk.readers.workbooks import open_worksheet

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
_UNPACKED_AT_ONCE = 1 << 24
_PERIOD_UNITS = {"Y-DEC": "Y", "Q-DEC": "3M", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}
_PERIOD = re.compile(rf"period\[({'|'.join(_PERIOD_UNITS)})\]")

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*["]"""
_ARFF_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)", re.IGNORECASE)
_ARFF_CELL = re.compile(rf"{_QUOTED}|%.*|[^,\s%][^,\t%]*")
# A line without quotes, tabs or a comment is simply split at its commas.
_ARFF_SYNTAX = re.compile("['\"%\t]")


def open_sheet(path: Path, reading: Reading, goal: Goal, usual_sheet: str | int | None) -> Sheet:
    """Open a file in any format that is read. `usual_sheet` is taken if a workbook has it."""
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}."
        )
    compressor = _COMPRESSORS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if compressor else path).suffix.lower()
    if suffix == ".ts":
        raise ValueError(f"{path} holds recordings, not one table. Pass it to sfa-tk classify.")
    for name, suffixes in _NOT_READ.items():
        if suffix in suffixes.split():
            raise ValueError(
                f"{path} is {name}, which is not read. Save the table in it as .csv, .xlsx, "
                ".parquet or .mat."
            )
    if is_mat(path):
        rows = read_mat_rows(path, goal in SEQUENCES)
        return GridSheet.of_columns(str(path), reading, list(rows.T), None)
    content = _unpacked(path, compressor) if compressor else path.read_bytes()
    if suffix in _WORKBOOKS:
        return open_worksheet(path, reading, content, usual_sheet)
    if suffix in (".parquet", ".pq"):
        return _parquet(path, reading, content)
    if suffix == ".arff":
        return _arff(path, reading, content)
    return TextSheet(str(path), reading, content)


def _unpacked(path: Path, compressor: str) -> bytes:
    content, opener = io.BytesIO(), importlib.import_module(compressor).open
    with parsing(path, f"a {path.suffix} file"), opener(path) as file:
        while content.write(file.read(_UNPACKED_AT_ONCE)):
            require_modest(path, content.tell())
    return content.getvalue()


def _parquet(path: Path, reading: Reading, content: bytes) -> Sheet:
    parquet = require("pyarrow.parquet", "Reading Parquet files")
    with parsing(path, "a Parquet file"):
        file = parquet.ParquetFile(io.BytesIO(content))
        about = file.metadata
        packed = (about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        require_modest(path, max(8 * about.num_rows * about.num_columns, sum(packed)))
        # Threads that read from a Python object can abort the interpreter when it exits.
        table = file.read(use_threads=False)
        described = (table.schema.pandas_metadata or {}).get("columns", ())
        kinds = {about.get("field_name"): about.get("numpy_type") for about in described}
        columns = [*map(_arrow_cells, table.columns, map(kinds.get, table.column_names))]
    # This is how pandas stores row names.
    names = ["" if name == "__index_level_0__" else name for name in table.column_names]
    return GridSheet.of_columns(str(path), reading, columns, names)


def _arrow_cells(column: Any, pandas_type: str | None) -> Array:
    """Convert a column without turning its nulls into values, or rounding its long integers."""
    if period := _PERIOD.fullmatch(pandas_type or ""):
        # Pandas stores a period as the number of such periods since 1970.
        counts = column.cast("int64").fill_null(np.iinfo(np.int64).min).to_numpy()
        return counts.astype(f"M8[{_PERIOD_UNITS[period[1]]}]").astype("M8[s]")
    cells = as_array(column)
    if cells.dtype.kind == "m":
        return cells.astype("timedelta64[us]").astype(object)
    rounded = "int" in str(column.type) and cells.dtype.kind == "f" and (abs(cells) >= 2**53).any()
    return np.array(column.to_pylist(), dtype=object) if rounded else cells


def _arff(path: Path, reading: Reading, content: bytes) -> Sheet:
    """Read Weka's format. SciPy's reader cuts long rows short, and misses later quotes."""
    with parsing(path, f"in the encoding of {reading.option('encoding')} (by default UTF-8)"):
        text = content.decode(reading.encoding or "utf-8-sig")
    lines = enumerate(io.StringIO(text, newline=None), 1)
    names, rows = [], {}
    for _, line in lines:
        if declared := _ARFF_ATTRIBUTE.match(line):
            names.append(_unquoted(declared[1]))
        elif line.lower().split()[:1] == ["@data"]:
            break
    for number, line in lines:
        if cells := _ARFF_CELL.findall(line) if _ARFF_SYNTAX.search(line) else line.split(","):
            rows[number] = [_unquoted(cell.strip()) for cell in cells if cell[:1] != "%"]
    rows = {number: cells for number, cells in rows.items() if any(cells)}
    if not (names and rows) or any(cells[0].startswith("{") for cells in rows.values()):
        raise ValueError(f"{path} is not a dense ARFF file, or is damaged. Save it as .csv.")
    for number, cells in rows.items():
        if len(cells) != len(names):
            raise ValueError(
                f"{path}, row {number}: this row does not fit the table's {len(names)} columns, "
                f"since it has {len(cells)}. Correct or delete the row."
            )
    columns = list(np.array([*rows.values()], dtype=object).T)
    return GridSheet.of_columns(str(path), reading, columns, names, np.array([*rows]))


def _unquoted(cell: str) -> str:
    return re.sub(r"\\(.)", r"\1", cell[1:-1]) if cell.startswith(("'", '"')) else cell
