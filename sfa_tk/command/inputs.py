"""Between the readers and the estimators: options, names, and the columns that results keep."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from sfa_tk.command.console import counted
from sfa_tk.command.outputs import Columns
from sfa_tk.readers.columns import Role
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.table import Table

_TERMS = {
    "n_components": "--features",
    "false_alarm_rate": "--false-alarm-rate",
    ", or to None for all": "",
    "degree or n_pca, or raise max_xp_dim": "--degree, or use fewer columns",
    "X": "the log",
}
_CELL = re.compile(r"row \d+, column \d+ \(X\[(\d+), (\d+)\]\)")


def reading_of(args: Namespace) -> Reading:
    """Return the options that say how to read a file."""
    given = {key: getattr(args, key, None) for key in Reading._fields}
    return Reading(**{key: v for key, v in given.items() if v is not None})


def name_columns(model: Any, names: Sequence[str] | None) -> None:
    """Tell a model that was fitted on arrays the names of its columns, which it saves."""
    from sfa_tk.estimators.validation import record_columns

    if names is None:
        return
    names = list(names)
    record_columns(model, len(names), names)
    if hasattr(model, "sensor_names_"):
        model.sensor_names_ = names


@contextmanager
def in_file_terms(rows: Table) -> Iterator[None]:
    """Reword an estimator's error, which speaks of parameters and of places in an array."""

    def cell(match: re.Match[str]) -> str:
        return f"row {rows.row_numbers[int(match[1])]}, column {rows.names[int(match[2])]!r}"

    try:
        yield
    except ValueError as error:
        terms = rf"\b({'|'.join(_TERMS)})\b(?!\[)"
        message = re.sub(terms, lambda match: _TERMS[match[0]], str(error))
        raise ValueError(_CELL.sub(cell, message)) from None


def marks_of(log: Table) -> dict[str, Any]:
    """Return the keywords that tell an estimator about a log's times and groups."""
    return {"times": log.times, "groups": log.groups}


def describe_log(log: Table) -> list[str]:
    """Return a table's size, the time that it covers, and what was made of its columns."""
    head = f"{log.sheet.place}: {counted(len(log.x), 'row')}"
    if log.times is not None:
        head += f", from {log.when(log.times.argmin())} to {log.when(log.times.argmax())}"
    return [head, *log.report()]


def with_ids(table: Table, results: Columns) -> Columns:
    """Put the unused columns before the results, in the order of the file.

    If none of them tells the rows apart, the rows' numbers in the file come first.
    """
    kept = [column for column in table.columns if column.is_carried]
    ids = [(column.name, column.written()) for column in kept]
    if not any(column.role in (Role.ID, Role.TIME) for column in kept):
        ids.insert(0, ("row", table.row_numbers))
    order = np.argsort(table.row_numbers)
    return [(name, cells[order]) for name, cells in beside(ids, results)]


def beside(ids: Columns, results: Columns) -> Columns:
    """Join two tables. A result whose name is taken, as in a second run, gets another."""
    taken = {name for name, _ in ids}
    return [*ids, *((f"new {name}" if name in taken else name, cells) for name, cells in results)]


def numbered(prefix: str, matrix: Any) -> Columns:
    """Return the columns of a matrix as slow1, slow2 and so on."""
    return [(f"{prefix}{number}", cells) for number, cells in enumerate(matrix.T, 1)]
