"""New rows from a file, lined up with the columns that a model was trained on."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.cells import Row, Sheet, filled, numbers_in
from sfa_tk.data.features import read_columns
from sfa_tk.data.layout import SAMPLE_ROWS, Layout, data_rows, find_layout, header_row, tidy
from sfa_tk.data.table_file import open_sheet
from sfa_tk.matlab.matfile import read_mat


def read_rows(path: Path, count: int, names: list[str] | None) -> Array:
    """Return the `count` features of each row: by name if both sides have names, else in order."""
    if path.suffix.lower() == ".mat":
        variables = read_mat(path)
        key = "xtst" if "xtst" in variables else "x"
        return as_matrix(variables.get(key), f"{key} in {path}", count)
    sheet = open_sheet(path)
    sample = list(islice(sheet.rows, SAMPLE_ROWS))
    wanted = [tidy(name).casefold() for name in names or []]
    layout = _layout(sheet, sample, wanted)
    head, rows = header_row(sample, layout), data_rows(sheet, sample, layout)
    columns = layout.columns
    if names and layout.names:
        present = [name.casefold() for name in layout.names]
        for name, key in zip(names, wanted):
            if present.count(key) != 1 or wanted.count(key) != 1:
                problem = f"the model needs one column {name!r}, and the header is {layout.names}."
                raise sheet.error(head, None, f"{problem} Name the columns as in training.")
        columns = [columns[present.index(key)] for key in wanted]
    elif len(columns) != count:
        raise sheet.error(
            head,
            None,
            f"there are {len(columns)} columns, but the model takes {count}. Keep only the "
            "features, in the order of training, or give this file and the training data a header.",
        )
    return read_columns(sheet, rows, layout, columns)[0]


def _layout(sheet: Sheet, sample: list[Row], wanted: list[str]) -> Layout:
    """Take a row with all the wanted names for the header, even if they are numbers."""
    for i, (_, cells) in enumerate(sample if wanted else []):
        names = [tidy(cell) for cell in cells]
        if set(wanted) <= {name.casefold() for name in names} and names[0] not in ("#", "%"):
            named = filled(cells)
            unnamed = [column for column in range(named[-1]) if column not in named]
            return Layout(i + 1, named, [names[column] for column in named], unnamed)
        if numbers_in(cells) >= len(wanted):
            break  # the data have begun
    return find_layout(sheet, sample)
