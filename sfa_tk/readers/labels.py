"""Which column holds the class labels, and the signs that they are not what the user meant."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, is_number, with_points
from sfa_tk.readers.columns import Column, Kind, are_distinct
from sfa_tk.readers.table import Rows, Table

LABEL_NAMES = {"class", "label", "target", "category", "realclass"}


def find_label(table: Table, taken: Sequence[Column]) -> Column:
    """Return the label column: the last, unless it cannot be and just one other can."""
    if table.reading.label is not None:
        return table.find(table.reading.label, "label")
    possible, left_out = table.choose(taken)
    named = [column for column in possible if folded(column.name) in LABEL_NAMES]
    reason = next((why for column, why in left_out if column is table.columns[-1]), None)
    doubtful = (
        table.columns[-1:]
        if not named and _is_label_after_all(table.columns[-1], reason, possible)
        else []
    )
    columns = [*possible, *doubtful] or table.columns
    last = columns[-1]
    texts = [column for column in columns if column.kind is Kind.TEXT and _may_be_classes(column)]
    # A remark that is the same in every row is no rival to a column of several classes.
    varied = [column for column in texts if len(set(column.sample)) > 1]
    if last in named or (last in texts and not named and not doubtful):
        return last
    rivals = [column for column in named or varied or texts if column is not last]
    if len(rivals) == 1 and not _may_be_classes(last):
        return rivals[0]
    if rivals and (named or varied or not _may_be_classes(last)):
        raise table.error(
            rivals[-1],
            f"the labels may be in {rivals[-1].name!r} or in the last column, {last.name!r}. Say "
            f"which with {table.sheet.option('label')}, and leave a category out with "
            f"{table.sheet.option('ignore')}.",
        )
    return last


def _is_label_after_all(last: Column, reason: str | None, others: list[Column]) -> bool:
    """Tell whether a last column that is no feature, such as class_id, may hold classes."""
    repeats, alone = _may_be_classes(last), not any(map(_may_be_classes, others))
    if reason in ("IDs", "names"):
        return repeats or alone
    return reason in ("remarks", "times") and repeats and alone


def _may_be_classes(column: Column) -> bool:
    if column.kind is Kind.TEXT or not column.sample:
        return not are_distinct(column.sample) or not column.sample
    return 2 * len(set(column.sample)) <= len(column.sample) and not (column.values % 1).any()


def require_classes(
    table: Table, rows: Rows, label: Column, labels: Array, known: set[str]
) -> None:
    """Refuse labels that are misspelt, and measurements taken for labels."""
    counts = Counter(labels.tolist())

    def error(text: str, problem: str) -> ValueError:
        return table.sheet.error(
            rows.row_numbers[np.argmax(labels == text)], label.position, problem
        )

    spellings = {_loosely(text): text for text in known}
    for text in counts:
        # Short codes, such as the genotypes AA and Aa, differ in case on purpose.
        if (other := spellings.setdefault(_loosely(text), text)) != text and len(text) > 2:
            raise error(
                text,
                f"the label {text!r} differs from {other!r} only in letter case, width or a final "
                "point. Spell them alike if they are one class, and rename one if not.",
            )
    if len(counts) > max(10, len(labels) / 2) and all(map(is_number, counts)):
        raise error(
            labels[0],
            f"this column has {len(counts)} different numbers in {len(labels)} rows, so it cannot "
            f"hold classes. Name the label column with {table.sheet.option('label')}.",
        )


def _loosely(text: str) -> str:
    return text if is_number(text) else unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def require_no_header(table: Table, rows: Rows, label: Column, labels: Array) -> None:
    """Refuse a first row that may be a header made of numbers."""
    x, counts, steps = rows.x, Counter(labels.tolist()), np.diff(rows.x[0])
    alone = counts[labels[0]] == 1 and len(labels) > 1
    odd_text = not is_number(labels[0]) and list(counts.values()).count(1) == 1
    ordered = len(steps) > 1 and ((steps > 0).all() or (steps < 0).all())
    numbered = x[0, 0] in (0, 1) and (steps == 1).all() and labels[0] == f"{x[0, -1] + 1:g}"
    if (alone and (odd_text or ordered or numbered)) or (numbered and (x % 1).any()):
        raise table.error(
            label,
            f"this row, labelled {labels[0]!r}, may be a header or data. If it is a header, name "
            "the label column 'class'. If it is data, put a header above it.",
        )


def typed_labels(*sets: Array) -> list[Array]:
    """Return each set of labels as numbers if all labels of all sets are numbers, else as text."""
    lists = [labels.tolist() for labels in sets]
    distinct = list(set(chain(*lists)))
    typed = np.array(distinct)
    if all(map(is_number, distinct)):
        values = [_number(with_points(text)) for text in distinct]
        if not any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            typed = np.array(values)
    codes = {text: code for code, text in enumerate(distinct)}
    return [typed[np.fromiter(map(codes.__getitem__, texts), np.intp)] for texts in lists]


def _number(text: str) -> int | float:
    if text.lstrip("+-").isdecimal():
        return int(text)
    return int(float(text)) if float(text).is_integer() else float(text)
