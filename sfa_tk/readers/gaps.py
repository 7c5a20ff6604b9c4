"""Cells that are no measurements: words among the numbers, marks such as -9999, and blanks."""

from __future__ import annotations

from collections import Counter

import numpy as np

from sfa_tk.core.inputs.missing import Far, blanked, described, missing_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.readers.cells import is_error
from sfa_tk.readers.columns import Column
from sfa_tk.readers.numbers import why_unread
from sfa_tk.readers.reading import Goal, Precedent
from sfa_tk.readers.table import Table, listed, tallied

TAKES_ANYTHING = "SFAClassifier and the command sfa-tk take gaps and categories as they are."
# The range of a training column stands in for its values as 16 evenly spaced levels.
_LEVELS = 16


def report_words(table: Table, columns: list[Column]) -> None:
    """Note the words among the numbers as gaps, and refuse cells that may be meant as numbers."""
    words: Counter[str] = Counter()
    faults: list[tuple[int, Column, str]] = []
    for column in (column for column in columns if column.unread):
        counts = Counter(column.unread.values())
        words.update(counts)
        for cell in counts:
            problem = why_unread(table.sheet, cell, table.decimal)
            if table.reading.strict and not problem:
                what = f"this cell holds the error {cell}" * is_error(cell)
                what = what or f"{cell!r} is not a finite number"
                problem = f"{what}. Mend it or delete the row. {TAKES_ANYTHING}"
            if problem:
                number = next(n for n, own in column.unread.items() if own == cell)
                faults.append((number, column, problem))
                break
    if faults:
        number, column, problem = min(faults, key=lambda fault: fault[0])
        raise table.sheet.error(number, column.position, problem + also([f[1] for f in faults]))
    if words:
        names = listed([column.name for column in columns if column.unread])
        table.notes.append(f"Words taken as gaps, in {names}: {tallied(words)}")


def blank_marks(table: Table, columns: list[Column], precedent: Precedent | None) -> None:
    """Turn marks for missing values into gaps, or refuse them if the reading is strict.

    In a later file, the features have the marks of the training file, and a new mark must stand
    out from the training values too.
    """
    if not columns or "none" in table.reading.missing:
        return
    x = np.array([column.values for column in columns]).T
    earlier, known = None, set()
    if precedent and precedent.ranges:
        numeric = [i for i in range(precedent.width) if i not in precedent.categories]
        lows, highs = np.array(precedent.ranges)[numeric].T
        earlier = np.linspace(lows, highs, _LEVELS)
        known = {(at, mark) for at, i in enumerate(numeric) for mark in precedent.marks[i]}
    findings = missing_marks(Source(x, table.sheet.place), earlier=earlier)
    # One wild value in a later log is what a monitor must report.
    is_watched = precedent is not None and table.goal is Goal.LOG
    found = {(far.column, far.value) for far in findings.cells if far.rows > is_watched}
    for mark in {mark for _, mark in found}:
        # A sensor that never worked has no values for the mark to be far from.
        found |= {(index, mark) for index in np.flatnonzero((x == mark).all(axis=0)).tolist()}
    cells, first_rows = [], []
    for index, value in sorted(known | found):
        rows = np.isnan(blanked(np.array([value]), x[:, index])) & ~np.isnan(x[:, index])
        if rows.any():
            cells.append(Far(index, value, int(rows.sum()), 0.0))
            first_rows.append(rows.argmax())
            x[rows, index] = np.nan
    for column, values, marks in zip(columns, x.T, findings.marks.T.tolist()):
        column.values, column.marks = values, [mark for mark in marks if mark == mark]
    if cells:
        where = described(cells, [column.name for column in columns])
        if table.reading.strict:
            raise table.error(columns[cells[0].column], refusal_of_marks(where), first_rows[0])
        table.notes.append(f"Marks taken as gaps: {where}. If they are data, pass --missing none.")


def refusal_of_marks(where: str) -> str:
    """Word the error of the toolkit's functions, which can take no gaps."""
    return (
        f"a value far from all others looks like a mark for a missing value: {where}. If it is "
        f"data, set pars.missing to 'none'. {TAKES_ANYTHING}"
    )


def require_complete(table: Table, columns: list[Column]) -> None:
    """Refuse missing values."""
    if gappy := [column for column in columns if np.isnan(column.values).any()]:
        column = min(gappy, key=lambda column: np.isnan(column.values).argmax())
        remedy = "Fill it in or delete the row"
        if np.isnan(column.values).all():
            remedy = f"Leave the empty column out with {table.reading.option('ignore')}"
        problem = f"a value is missing. {remedy}.{also(gappy)} {TAKES_ANYTHING}"
        raise table.error(column, problem, np.isnan(column.values).argmax())


def also(columns: list[Column]) -> str:
    """Name all columns with the same trouble, so that one run finds them all."""
    names = listed([repr(column.name) for column in columns])
    return f" The columns with this trouble are {names}." * (len(columns) > 1)
