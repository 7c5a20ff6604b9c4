"""New rows from a file, lined up with the columns that a model was trained on."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.plausible import require_clear_header, require_no_sentinel
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.table import Rows, Table, names_all


def read_rows(
    path: Path, reading: Reading, names: Sequence[str] | None, count: int, gaps: bool = False
) -> tuple[Rows, Array | None]:
    """Return the `count` features of each row, and the labels if the user named their column.

    Columns go by name if both sides have names, and else by order. `gaps` allows missing values.
    """
    table = Table(path, reading, names_all(names))
    label = table.named("label")
    rows = table.read(table.match(names, count, label))
    require_clear_header(table)
    require_no_sentinel(table, rows)
    if not gaps:
        table.require_complete(rows)
    rows.left_out = [*table.unused([*rows.features, *label]), *((c, "labels") for c in label)]
    return rows, table.words(rows, label[0], "label") if label else None
