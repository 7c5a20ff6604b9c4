"""Which column holds the labels, and the signs that they are not what the user meant."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from itertools import chain

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, is_number, with_points
from sfa_tk.readers.columns import Column, Kind, Role, are_distinct, why_no_measurement
from sfa_tk.readers.table import Table

LABEL_NAMES = {"class", "label", "target", "category", "realclass"}
# A number would not give back the spelling of a code such as 007, 2E5 or 3.10.
_CODE = re.compile(r"0\d.*|\d+[eE]\d+|.*[.,]\d*[1-9]0+")


def find_target(table: Table) -> Column:
    """Return the column of numbers that is called the target, or else the last."""
    numeric = [c for c in table.free() if c.kind is Kind.NUMBER and not why_no_measurement(c)]
    if not numeric:
        option = table.reading.option("target")
        raise table.error(None, f"no column holds numbers to predict. Name one with {option}.")
    return next((column for column in numeric if folded(column.name) == "target"), numeric[-1])


def find_label(table: Table) -> Column:
    """Return the label column: the last, unless it cannot be and just one other can."""
    free, final = table.free(), table.columns[-1]
    possible = [column for column in free if not why_no_measurement(column)]
    named = [column for column in possible if folded(column.name) in LABEL_NAMES]
    doubtful = [final] * (final in free and not named and _is_label_after_all(final, possible))
    columns = [*possible, *doubtful] or table.columns
    last = columns[-1]
    texts = [column for column in columns if column.kind is Kind.TEXT and may_be_classes(column)]
    # A remark that is the same in every row is no rival to a column of several classes.
    varied = [column for column in texts if len(set(column.sample)) > 1]
    if last in named or (last in texts and not named and not doubtful):
        return last
    rivals = [column for column in named or varied or texts if column is not last]
    if len(rivals) == 1 and not may_be_classes(last):
        return rivals[0]
    if rivals and (named or varied or not may_be_classes(last)):
        raise table.error(
            rivals[-1],
            f"the labels may be in {rivals[-1].name!r} or in the last column, {last.name!r}. Say "
            f"which with {table.reading.option('label')}.",
        )
    return last


def _is_label_after_all(last: Column, others: list[Column]) -> bool:
    """Tell whether a last column that is no feature, such as class_id, may hold classes."""
    reason = why_no_measurement(last)
    repeats, alone = may_be_classes(last), not any(map(may_be_classes, others))
    if reason in ("IDs", "names"):
        return repeats or alone
    return reason in ("remarks", "times") and repeats and alone


def may_be_classes(column: Column) -> bool:
    """Tell whether a column's first cells repeat, and are words or whole numbers."""
    if column.kind is Kind.TEXT or not column.sample:
        return not are_distinct(column.sample) or not column.sample
    return (
        2 * len(set(column.sample)) <= len(column.sample) and not (column.sample_values % 1).any()
    )


def require_classes(table: Table, labels: Array, known: set[str]) -> None:
    """Refuse labels that are misspelt, measurements taken for labels, and a header among them."""
    counts, [label] = Counter(labels.tolist()), table.having(Role.LABEL)

    def error(text: str, problem: str) -> ValueError:
        return table.error(label, problem, np.argmax(labels == text))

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
            f"hold classes. Name the label column with {table.reading.option('label')}.",
        )
    measured = table.measured()
    doubtful = not (table.has_header or table.reading.header or labels[0] in known)
    if doubtful and measured and _may_be_header(measured, labels[0], counts):
        raise error(
            labels[0],
            f"this row, labelled {labels[0]!r}, may be a header or data. Say whether it is a "
            f"header by setting {table.reading.option('header')} to yes or no.",
        )


def _loosely(text: str) -> str:
    return text if is_number(text) else unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _may_be_header(measured: list[Column], label: str, counts: Counter[str]) -> bool:
    """Tell whether the first row, which has this label, may be a header made of numbers."""
    row = np.array([column.values[0] for column in measured])
    steps, alone = np.diff(row), counts[label] == 1 and len(counts) > 1
    odd_text = not is_number(label) and list(counts.values()).count(1) == 1
    ordered = len(steps) > 1 and ((steps > 0).all() or (steps < 0).all())
    numbered = row[0] in (0, 1) and (steps == 1).all() and label == f"{row[-1] + 1:g}"
    fractions = numbered and any((column.values % 1).any() for column in measured)
    return bool(fractions or (alone and (odd_text or ordered or numbered)))


def typed_labels(*sets: Array) -> list[Array]:
    """Return each set of labels as numbers if all of all sets are plain numbers, else as text."""
    lists = [labels.tolist() for labels in sets]
    distinct = list(set(chain(*lists)))
    typed = np.array(distinct)
    if all(is_number(text) and not _CODE.fullmatch(text) for text in distinct):
        values = [_number(with_points(text)) for text in distinct]
        if not any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            typed = np.array(values)
    codes = {text: code for code, text in enumerate(distinct)}
    return [typed[np.fromiter(map(codes.__getitem__, texts), np.intp)] for texts in lists]


def _number(text: str) -> int | float:
    if text.lstrip("+-").isdecimal():
        return int(text)
    return int(float(text)) if float(text).is_integer() else float(text)
