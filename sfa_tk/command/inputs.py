"""Between the readers and the estimators: options, names, and the columns that results keep."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.command.console import working
from sfa_tk.command.outputs import Columns
from sfa_tk.readers.log import Log
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.recordings import Recordings, Wanted, read_folder, read_long_table
from sfa_tk.readers.table import Rows

# Columns that are left out for these reasons need not tell the rows apart.
_NO_IDS = ("ignored", "labels", "groups", "text", "remarks", "not in the model")
_TERMS = {
    "n_components": "--features",
    "false_alarm_rate": "--false-alarm-rate",
    ", or to None for all": "",
    "X": "the log",
}
_CELL = re.compile(r"row \d+, column \d+ \(X\[(\d+), (\d+)\]\)")


def reading_of(args: Namespace) -> Reading:
    """Return the options that say how to read a file."""
    given = {key: getattr(args, key, None) for key in Reading._fields}
    return Reading(**{key: v for key, v in given.items() if v is not None})._replace(prefix="--")


def read_recordings(path: Path, reading: Reading, wanted: Wanted | None = None) -> Recordings:
    """Read a folder or a long table, showing the progress."""
    with working("Reading") as work:

        def track(paths: list[Path]) -> Iterator[Path]:
            for number, file in enumerate(paths, 1):
                work.step = f"Reading file {number:,} of {len(paths):,}"
                yield file

        if path.is_dir():
            return read_folder(path, reading, wanted, track)
        return read_long_table(path, reading, wanted)


def name_columns(model: Any, names: list[str] | None) -> None:
    """Tell a model that was fitted on arrays the names of its columns, which it saves."""
    from sfa_tk.estimators.validation import record_columns

    if names is None:
        return
    if hasattr(model, "channel_names_"):
        model.channel_names_ = names
    else:
        record_columns(model, len(names), names)
    if hasattr(model, "sensor_names_"):
        model.sensor_names_ = names


@contextmanager
def in_file_terms(rows: Rows) -> Iterator[None]:
    """Reword an estimator's error, which speaks of parameters and of places in an array."""

    def cell(match: re.Match[str]) -> str:
        return f"row {rows.row_numbers[int(match[1])]}, column {rows.names[int(match[2])]!r}"

    try:
        yield
    except ValueError as error:
        terms = rf"\b({'|'.join(_TERMS)})\b(?!\[)"
        message = re.sub(terms, lambda match: _TERMS[match[0]], str(error))
        raise ValueError(_CELL.sub(cell, message)) from None


def marks_of(log: Log) -> dict[str, Any]:
    """Return the keywords that tell an estimator about a log's times and groups."""
    return {"times": log.times, "groups": log.groups}


def with_ids(rows: Rows, results: Columns) -> Columns:
    """Put the columns that tell the rows apart before the results, in the order of the file.

    If there are none, the rows' numbers in the file take their place.
    """
    kept = sorted(
        (column.position, column.name, rows.texts[column.position])
        for column, reason in rows.left_out
        if column.position in rows.texts and reason != "ignored"
    )
    ids = [(name, cells) for _, name, cells in kept]
    if all(reason in _NO_IDS for _, reason in rows.left_out) or not ids:
        ids.insert(0, ("row", rows.row_numbers))
    order = np.argsort(rows.row_numbers)
    return [(name, cells[order]) for name, cells in beside(ids, results)]


def beside(ids: Columns, results: Columns) -> Columns:
    """Join two tables. A result whose name is taken, as in a second run, gets another."""
    taken = {name for name, _ in ids}
    return [*ids, *((f"new {name}" if name in taken else name, cells) for name, cells in results)]


def numbered(prefix: str, matrix: Any) -> Columns:
    """Return the columns of a matrix as slow1, slow2 and so on."""
    return [(f"{prefix}{number}", cells) for number, cells in enumerate(matrix.T, 1)]
