"""From rows with gaps and numbered categories to rows that a regression can take.

A gap gets its column's median, and an indicator says that it was one, since that may tell the
target. A column of categories becomes an indicator for each.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.categories import Categories
from sfa_tk.core.inputs.missing import Findings, blanked, missing_marks, without_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import require_finite, scan, scan_blocks
from sfa_tk.core.inputs.views import Array, Mapped, Table

# Medians and the shares of categories come from at most this many evenly spaced rows.
_TYPICAL_ROWS = 3000
# A far value in more than this share of the rows is a state of its column, not an outlier.
RARE = 0.01


class Encoding(NamedTuple):
    """The columns of numbers with their gaps filled, and after them the indicators."""

    marks: Array
    """Shape (marks, columns): the values that count as gaps, as in `missing_marks`."""
    fills: Array
    """For each column its median, or NaN if it holds categories."""
    indicators: Array
    """Shape (indicators, 3): a column, the value that gives 1, and what a gap gives."""

    @property
    def width(self) -> int:
        """The number of columns that it makes."""
        return int(np.isfinite(self.fills).sum()) + len(self.indicators)

    @property
    def only_fills(self) -> bool:
        """Whether it leaves rows without NaN as they are."""
        return not (len(self.marks) or len(self.indicators) or np.isnan(self.fills).any())

    def encoded(self, rows: Array) -> Array:
        """Return some rows as an array of shape (rows, width)."""
        known, (columns, values, in_gaps) = blanked(self.marks, rows), self.indicators.T
        gaps, columns = np.isnan(known), columns.astype(np.intp)
        numbers = np.where(gaps, self.fills, known)[:, np.isfinite(self.fills)]
        flags = np.where(rows[:, columns] == values, 1.0, gaps[:, columns] * in_gaps)
        return np.hstack([numbers, flags])

    def apply(self, function: Callable[[Table, str], Array], x: Table, name: str) -> Array:
        """Return ``function(table, name)`` for the encoded rows of `x`."""
        if self.only_fills:
            try:
                return function(x, name)
            except ValueError:
                # The function has met a NaN. Waiting for that spares complete rows a pass.
                pass
        require_finite(x, name, gaps=True)
        return function(Mapped(x, self.encoded, self.width), name)


def learn_encoding(
    source: Source, categories: Categories, marks: Array | None
) -> tuple[Encoding, Findings]:
    """Find the gaps of a table, and what to put in their place.

    Parameters
    ----------
    source : Source
        The training rows, with their categories `numbered`.
    categories : dict
    marks : ndarray of shape (marks, columns), or None
        The values that stand for gaps. None finds them by the evidence.

    Returns
    -------
    encoding : Encoding
    findings : Findings
        Its ``cells`` are the marks that were found, and its ``spikes`` the outliers that remain.
    """
    numeric = np.isin(np.arange(source.columns), list(categories), invert=True)
    if marks is not None:
        marks = np.where(numeric, marks, np.nan)
        source = without_marks(source, marks)
    survey = partial(_survey, 1 + (len(source) - 1) // _TYPICAL_ROWS)
    outline, typical, gaps = source.reduce(survey, lambda *both: [*map(np.vstack, zip(*both))])
    found, cells, spikes = missing_marks(source, np.where(numeric, outline, np.nan))
    if marks is None:
        marks, cells = np.where(numeric, found, np.nan), [c for c in cells if numeric[c.column]]
    else:
        rare = [far for far in cells if far.distance and far.rows <= RARE * len(source)]
        cells, spikes = [], [*spikes, *rare]

    typical = np.sort(blanked(marks, typical), axis=0)
    known = np.isfinite(typical).sum(axis=0)
    medians = np.nan_to_num(typical[(known - 1) // 2, np.arange(source.columns)])
    marked = [far.column for far in cells]
    gappy = sorted({*np.flatnonzero(gaps.any(axis=0)).tolist(), *marked})
    indicators = [(j, np.nan, 1.0) for j in gappy if categories.get(j) != []]
    # Two marks in one column may mean two different things.
    indicators += [(far.column, far.value, 0.0) for far in cells if marked.count(far.column) > 1]
    for j, texts in categories.items():
        # A missing category counts as the average one. Of two, the second adds nothing.
        for k in range(1 if len(texts) == 2 else len(texts)):
            indicators.append((j, k, np.sum(typical[:, j] == k) / max(known[j], 1)))
    fills = np.where(numeric, medians, np.nan)
    encoding = Encoding(marks, fills, np.array(indicators, np.float64).reshape(-1, 3))
    return encoding, Findings(marks, cells, spikes)


def _survey(step: int, block: Source) -> list[Array]:
    """Return the outline of `scan`, every `step`-th row, and which columns have gaps."""
    complete, outline = scan(block.x, block.name)
    gaps = np.zeros((1, block.columns), dtype=bool)
    for rows in scan_blocks(block.x):
        if not complete[rows].all():
            gaps |= np.isnan(block.x[rows]).any(axis=0)
    block.progress(len(block))
    return [outline, block.x[-block.first_row % step :: step], gaps]
