"""A shortcut for large and regular text files: Arrow's parser is eight times as fast as NumPy's."""

from __future__ import annotations

from collections.abc import Collection
from importlib.util import find_spec

import numpy as np

from sfa_tk.readers.sheet import Block, Layout, other_positions

# Importing Arrow takes as long as NumPy needs for a file of this many bytes.
LEAST_BYTES = 2_000_000


def whole_block(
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
    if len(content) < LEAST_BYTES or irregular or not find_spec("pyarrow"):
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
