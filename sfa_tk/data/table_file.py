"""A labelled table from a text file or a workbook."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.cells import Sheet, is_missing, is_number, with_points
from sfa_tk.data.excel_sheet import excel_sheet
from sfa_tk.data.features import read_columns
from sfa_tk.data.layout import SAMPLE_ROWS, Layout, data_rows, find_layout, header_row, tidy
from sfa_tk.data.text_sheet import text_sheet

_UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".npy", ".npz", ".parquet", ".zip", ".gz")
_LABEL_NAMES = {"class", "label", "target", "category", "realclass"}
_SUMMARIES = {"total", "sum", "mean", "average"}


class LabelledTable(NamedTuple):
    """The features, the label texts, and the header if there was one."""

    x: Array
    labels: list[str]
    names: list[str] | None
    """Of all columns, the label's included."""
    label: int
    """The position of the label among them."""

    @property
    def feature_names(self) -> list[str] | None:
        """The names of the columns of `x`."""
        return self.names and [*self.names[: self.label], *self.names[self.label + 1 :]]


def open_sheet(path: Path) -> Sheet:
    """Open a workbook or a text file."""
    if path.suffix.lower() in _UNREADABLE:
        raise ValueError(f"{path} is in a format that is not read. Save it as .csv, .xlsx or .mat.")
    return excel_sheet(path) if path.suffix.lower() in (".xlsx", ".xlsm") else text_sheet(path)


def read_table(path: Path, label: Any, training: LabelledTable | None = None) -> LabelledTable:
    """Read a table. A test table is lined up with its `training` table."""
    sheet = open_sheet(path)
    sample = list(islice(sheet.rows, SAMPLE_ROWS))
    layout = find_layout(sheet, sample)
    if layout.names is None:
        layout = _with_numeric_header(layout, sample[layout.start][1], label)
    head = header_row(sample, layout)
    order = _column_order(sheet, head, layout, training)
    position = order[training.label] if training else _label_position(sheet, head, layout, label)
    column = layout.columns[position]
    rows = data_rows(sheet, sample, layout)
    features = [other for other in layout.columns if other != column]
    x, cells, numbers = read_columns(sheet, rows, layout, features, column)
    tidied = {cell: tidy(cell) for cell in set(cells)}
    labels = [tidied[cell] for cell in cells]
    known = set(training.labels) if training else set()
    _require_labels(sheet, labels, known, numbers, column)
    if layout.names is None and labels[0] not in known:
        _require_no_header(sheet, x, labels, numbers[0], column)
    if order != sorted(order):
        x = x[:, [i - (i > position) for i in order if i != position]]
    return LabelledTable(x, labels, layout.names, position)


def _with_numeric_header(layout: Layout, cells: list[str], label: Any) -> Layout:
    """Recognise a header such as ``400, 410, 420, class`` by its name for the labels."""
    names = [tidy(cell) for cell in cells[layout.columns[0] :] if cell.strip()]
    wanted = {label.casefold()} if isinstance(label, str) and not is_number(label) else _LABEL_NAMES
    if not wanted & {name.casefold() for name in names}:
        return layout
    unnamed = int(len(names) == len(layout.columns) - 1 and not cells[layout.columns[0]].strip())
    if len(names) + unnamed != len(layout.columns):
        return layout
    return Layout(layout.start + 1, layout.columns[unnamed:], names, layout.columns[:unnamed])


def _label_position(sheet: Sheet, row: int, layout: Layout, label: Any) -> int:
    names = layout.names or []
    if label is None:
        named = [i for i, name in enumerate(names) if name.casefold() in _LABEL_NAMES]
        if named and named[-1] < len(names) - 1:
            raise sheet.error(
                row,
                layout.columns[named[-1]],
                f"this column is called {names[named[-1]]!r}, but labels are taken from the last, "
                f"{names[-1]!r}. Say which is meant with pars.label.",
            )
        return len(layout.columns) - 1
    if isinstance(label, str):
        found = [i for i, name in enumerate(names) if name == tidy(label)] or [
            i for i, name in enumerate(names) if name.casefold() == tidy(label).casefold()
        ]
        if len(found) == 1:
            return found[0]
        if found or not label.strip().isdecimal():
            header = f"the header is {names}" if names else "there is no header"
            raise sheet.error(
                row,
                None,
                f"pars.label must name one column, but it is {label!r} and {header}. "
                "Give the column's name, or its number from 1.",
            )
        label = int(label)
    # Numbers count the table's columns as the user sees them, row names included.
    skipped = len(layout.row_names)
    return as_count(label, "pars.label", 1 + skipped, len(layout.columns) + skipped) - 1 - skipped


def _column_order(
    sheet: Sheet, row: int, layout: Layout, training: LabelledTable | None
) -> list[int]:
    """Return, for each column of the training table, its position in this one."""
    count = len(layout.columns)
    if training and training.names and layout.names and training.names != layout.names:
        wanted, present = ([n.casefold() for n in ns] for ns in (training.names, layout.names))
        if sorted(wanted) != sorted(present) or len(set(present)) < count:
            raise sheet.error(
                row,
                next((c for c, name in zip(layout.columns, present) if name not in wanted), None),
                f"the columns are {layout.names}, but the training file has {training.names}. "
                "Give both files the same, distinct names. For rows without labels, pass the file "
                "to sfaClassPredict.",
            )
        return [present.index(name) for name in wanted]
    if training and count != training.x.shape[1] + 1:
        raise sheet.error(
            row,
            None,
            f"there are {count} columns, but the training file has {training.x.shape[1] + 1}. "
            "Give both files the same columns, labels included.",
        )
    return list(range(count))


def _require_labels(
    sheet: Sheet, labels: list[str], known: set[str], numbers: Array, column: int
) -> None:
    counts = Counter(labels)
    spellings = {text.casefold(): text for text in known}
    for text in counts:
        # Short codes, such as the genotypes AA and Aa, differ in case on purpose.
        if (other := spellings.setdefault(text.casefold(), text)) != text and len(text) > 2:
            raise sheet.error(
                numbers[labels.index(text)],
                column,
                f"the label {text!r} differs from {other!r} only in letter case. Spell them alike "
                "if they are one class, and rename one if not.",
            )
        if is_missing(text):
            raise sheet.error(
                numbers[labels.index(text)],
                column,
                f"the label is missing ({text!r}). Fill it in or delete the row; if that is the "
                "name of a class, rename the class.",
            )
    if counts[labels[-1]] == 1 and labels[-1].casefold() in _SUMMARIES:
        raise sheet.error(
            numbers[-1], column, f"{labels[-1]!r} looks like a summary. Delete the row."
        )
    if len(counts) > max(10, len(labels) / 2) and all(map(is_number, counts)):
        raise sheet.error(
            numbers[0],
            column,
            f"this column has {len(counts)} different numbers in {len(labels)} rows, so it cannot "
            "hold classes. Name the label column with pars.label.",
        )


def _require_no_header(sheet: Sheet, x: Array, labels: list[str], row: int, column: int) -> None:
    """Refuse a first row that may be a header made of numbers."""
    counts, steps = Counter(labels), np.diff(x[0])
    alone = counts[labels[0]] == 1 and len(labels) > 1
    odd_text = not is_number(labels[0]) and list(counts.values()).count(1) == 1
    ordered = len(steps) > 1 and ((steps > 0).all() or (steps < 0).all())
    numbered = x[0, 0] in (0, 1) and (steps == 1).all() and labels[0] == f"{x[0, -1] + 1:g}"
    if (alone and (odd_text or ordered or numbered)) or (numbered and (x % 1).any()):
        raise sheet.error(
            row,
            column,
            f"this row, labelled {labels[0]!r}, may be a header or data. If it is a header, name "
            "the label column 'class'. If it is data, put a header above it.",
        )


def typed_labels(*groups: list[str]) -> list[Array]:
    """Return each group as numbers if all labels of all groups are numbers, else as text."""
    distinct: Collection[str] = set(chain(*groups))
    if not all(map(is_number, distinct)):
        return [np.array(group) for group in groups]
    values = {text: _number(with_points(text)) for text in distinct}
    if any(isinstance(value, int) and abs(value) >= 2**63 for value in values.values()):
        return [np.array(group) for group in groups]
    dtype = np.array(list(values.values())).dtype
    return [np.array([values[text] for text in group], dtype) for group in groups]


def _number(text: str) -> int | float:
    if text.lstrip("+-").isdecimal():
        return int(text)
    return int(float(text)) if float(text).is_integer() else float(text)
