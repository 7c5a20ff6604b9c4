"""Columns of text and other categories, whose values are replaced by their numbers in a list."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

import numpy as np

from sfa_tk.core.inputs.frames import frame_columns, frame_like
from sfa_tk.core.inputs.tables import as_real

# Beyond ten categories, one needs three rows to be kept, so that names and IDs keep none.
FEW_CATEGORIES, _LEAST_ROWS = 10, 3
# Only this many of a column's most frequent categories are kept, since each becomes a column.
_MOST_CATEGORIES = 250
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")

# For the position of each column of categories, those that are in use.
Categories = dict[int, list[str]]
Counts = dict[int, Counter[str]]


def category_counts(x: Any) -> Counts:
    """Count the values in each column of categories: one that holds text, or is declared so.

    Parameters
    ----------
    x : data frame or array_like
        Anything that is no table has no such columns, and is left to the usual checks.

    Returns
    -------
    dict
        For the position of each such column, the number of rows that hold each text.
    """
    counts: Counts = {}
    declared = declared_columns(x)
    for place, (_, column) in enumerate(_columns(x)):
        if place not in declared and np.asarray(column).dtype.kind not in "OSUT":
            continue
        cells = np.asanyarray(column).tolist()
        if place in declared or _is_text(cells):
            counts[place] = Counter()
            for cell, rows in Counter(cells).items():
                if (text := category_text(cell)) is not None:
                    counts[place][text] += rows
    return counts


def _is_text(cells: list[Any]) -> bool:
    if any(issubclass(kind, (str, bytes)) for kind in set(map(type, cells))):
        # Text among measurements is a slip, which the check of numbers will locate.
        return not any(isinstance(cell, float) and cell % 1 > 0 for cell in cells)
    # A column without any value may be one of text in other rows.
    return all(category_text(cell) is None for cell in cells)


def merged_counts(first: Counts, second: Counts) -> Counts:
    """Return the counts of two blocks of rows. A column without any value must be so in both."""
    merged = {j: first.get(j, Counter()) + second.get(j, Counter()) for j in {*first, *second}}
    return {j: merged[j] for j in sorted(merged) if merged[j] or (j in first and j in second)}


def declared_columns(x: Any) -> set[int]:
    """Return the columns of a frame whose type says that they hold categories, even numbers."""
    kinds = x.dtypes if hasattr(type(x), "iloc") and x.ndim == 2 else []
    kinds = x.schema.types if hasattr(type(x), "column_names") else kinds
    return {j for j, kind in enumerate(kinds) if str(kind).startswith(("category", "dictionary"))}


def kept_categories(counts: Counter[str]) -> list[str]:
    """Return the categories of a column that have rows enough to be learnt, sorted."""
    least = _LEAST_ROWS if len(counts) > FEW_CATEGORIES else 1
    common = sorted((-rows, text) for text, rows in counts.items() if rows >= least)
    return sorted(text for _, text in common[:_MOST_CATEGORIES])


def numbered(categories: Categories, x: Any) -> Any:
    """Return a table with each category's place in its list, or NaN if it is not there.

    Parameters
    ----------
    categories : dict
    x : data frame or array_like of shape (rows, columns)

    Returns
    -------
    data frame or ndarray
        Numbers only. A frame keeps the names of its columns.
    """
    columns = []
    for place, (label, column) in enumerate(_columns(x, any_dtype=True)):
        if place in categories:
            cells = np.asanyarray(column).tolist()
            numbers = {text: k for k, text in enumerate(categories[place])}
            found = {cell: numbers.get(category_text(cell) or "", np.nan) for cell in set(cells)}
            column = [found[cell] for cell in cells]
        columns.append(as_real(column, f"X[{label}]"))
    if not columns:
        raise ValueError("X must be a 2-D table. Pass a single row as [row] or frame.iloc[[i]].")
    return frame_like(x, np.array(columns, dtype=np.float64).T)


def _columns(x: Any, any_dtype: bool = False) -> list[tuple[str, Any]]:
    """Return each column with its name for messages. Arrays of numbers need `any_dtype`."""
    if labelled := frame_columns(x):
        return [(repr(label), column) for label, column in labelled]
    if not any_dtype and getattr(getattr(x, "dtype", None), "kind", "O") not in "OSUT":
        return []
    # A list would turn its numbers into text.
    array = x if isinstance(x, np.ndarray) else np.asarray(x, dtype=object)
    return [(f":, {j}", column) for j, column in enumerate(array.T)] if array.ndim == 2 else []


def category_text(cell: Any) -> str | None:
    """Return the text of a category, or None if it is missing.

    What a file or a frame may spell in several ways gets one spelling: 3.0 and "3.0", as codes
    become beside a NaN, are "3", and "TRUE" is "True".
    """
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return None
    if isinstance(cell, (float, np.floating)) and cell.is_integer():
        return str(int(cell))
    text = cell.decode() if isinstance(cell, bytes) else str(cell)
    if text.lower() in ("true", "false"):
        return text.capitalize()
    return (text[:-2] if _WHOLE_FLOAT.fullmatch(text) else text) or None
