"""New rows from a file, lined up with the columns that a model was trained on."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sfa_tk.data.reading import Reading
from sfa_tk.data.table import Rows, Table, names_all


def read_rows(path: Path, reading: Reading, names: Sequence[str] | None, count: int) -> Rows:
    """Return the `count` features of each row: by name if both sides have names, else in order."""
    table = Table(path, reading, names_all(names))
    rows = table.read(table.match(names, count))
    table.require_complete(rows)
    rows.left_out = table.unused(rows.features)
    return rows
