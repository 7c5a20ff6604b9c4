"""The one rule for marks of missing values, such as -9999: an exact value far from its column.

No list of such numbers is consulted. Zero and one are never marks, since they stand for off and on,
and neither is a far state that varies from row to row.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import cell_name, row_blocks, scan, scan_blocks
from sfa_tk.core.inputs.views import Array

# Distances count in ranges of the rest of the column. In measured logs, an exact resting value
# lies up to three ranges away. A value that occurs once must lie further, as long tails do too.
_FAR, _FAR_IF_SINGLE = 4.0, 16.0
# The range of m values falls short by a factor f with a probability of about f ** (1 - m), so a
# column with few levels needs a wider gap. These are the odds against chance that are asked for.
_ODDS = 1000.0
# A value within this share of the rest is a set point or a stuck reading, however quiet the rest.
_OTHER_SIZE = 0.1
# A logger may use two marks on one side, as -999 and -9999. More far values are a real state.
_MOST_MARKS = 2
# This many levels show how closely a column's lowest values lie together.
_NEAREST = 10
# This many distinct values are kept at each end of a column, and this many from chunk to chunk.
_OUTER, _REMEMBERED = 50, 8
# A column is sorted this many rows at a time, which makes the calls' own cost small.
_SORTED_ROWS = 16_384
# A mark is still recognised after it has been stored in single precision.
_TOLERANCE = 1e-7
# Messages list at most this many columns.
_LISTED = 5


class Far(NamedTuple):
    """A value that stands apart from the rest of its column."""

    column: int
    value: float
    rows: int
    """How many rows hold it."""
    distance: float
    """From the rest of the column, in ranges of that rest."""


class Findings(NamedTuple):
    """The far values of a table."""

    marks: Array
    """Shape (marks, columns). Each row holds one mark, and NaN in the columns where it is data."""
    cells: Sequence[Far] = ()
    """Where the marks occur."""
    spikes: Sequence[Far] = ()
    """Far values that are no marks and do not repeat. They are data, but outweigh their column."""

    def merge(self, other: Findings) -> Findings:
        """Return the findings in both tables."""
        marks = np.concatenate([self.marks, other.marks])
        return Findings(marks, [*self.cells, *other.cells], [*self.spikes, *other.spikes])


def missing_marks(
    source: Source, outline: Array | None = None, earlier: Array | None = None
) -> Findings:
    """Find the marks for missing values.

    A value that is a mark in one column is one in any other whose rest it lies outside.

    Parameters
    ----------
    source : Source
        Its rows may hold NaN.
    outline : ndarray of shape (rows, columns), optional
        What `scan` has returned for these rows, which saves a pass over them.
    earlier : ndarray of shape (rows, columns), optional
        What `remembered` has kept of earlier chunks. It shows the data that these rows lack.

    Returns
    -------
    Findings
    """
    if outline is None:
        outline = source.reduce(_outline, partial(np.append, axis=0))
    earlier = outline[:0] if earlier is None else earlier
    outline = np.concatenate([outline, earlier])
    suspects = _suspects(outline)
    if not len(suspects):
        return Findings(np.zeros((0, source.columns)))
    cells: list[Far] = []
    spikes: list[Far] = []
    levels = source.reduce(partial(_levels, suspects), _merged_levels)
    levels = _merged_levels(levels, _levels(suspects, Source(earlier, source.name)))
    for column, (values, counts) in zip(suspects, levels):
        for far, is_mark in _far_values(int(column), values, counts, source.columns):
            # A single value among the earlier rows has been judged beside its own chunk.
            if far.rows > 1 or far.value not in earlier[:, column]:
                (cells if is_mark else spikes).append(far)
    lows, highs = np.fmin.reduce(outline), np.fmax.reduce(outline)
    marks = np.array(sorted({far.value for far in cells}))[:, None]
    beyond = np.maximum(lows - marks, marks - highs)
    applies = (lows < highs) & ((beyond == 0) | (beyond > _FAR * (highs - lows)))
    for far in cells:
        applies[marks[:, 0] == far.value, far.column] = True
    marks = np.where(applies, marks, np.nan)
    counts = source.reduce(partial(_occurrences, marks), operator.add) if cells else marks
    counts += _occurrences(marks, Source(earlier, source.name)) if cells else 0
    distances = {(far.column, far.value): far.distance for far in cells}
    found = ((int(j), float(marks[i, j]), int(counts[i, j])) for i, j in np.argwhere(counts))
    return Findings(marks, [Far(*cell, distances.get(cell[:2], 0.0)) for cell in found], spikes)


def remembered(earlier: Array, outline: Array) -> Array:
    """Return the lowest and highest sampled values of each column so far, each at most twice."""
    values = np.sort(np.concatenate([earlier, outline[:-2]]), axis=0)
    values[2:][values[2:] == values[:-2]] = np.nan
    ranks = np.cumsum(values == values, axis=0)
    values[(ranks > _REMEMBERED) & (ranks <= ranks[-1] - _REMEMBERED)] = np.nan
    return np.sort(values, axis=0)[: 2 * _REMEMBERED]


def given_marks(missing_values: Any, columns: int) -> Array | None:
    """Return the marks that an estimator's ``missing_values`` names, or None for ``"auto"``."""
    if isinstance(missing_values, str) and missing_values.lower() == "auto":
        return None
    values = np.ravel(np.nan if missing_values is None else missing_values)
    if values.dtype.kind not in "fiu" or np.isinf(values).any():
        raise ValueError(
            "missing_values must be 'auto', None, a number or a list of numbers, "
            f"not {missing_values!r}."
        )
    return np.outer(values[values == values], np.ones(columns))


def blanked(marks: Array, rows: Array) -> Array:
    """Return a copy of some rows, as float64, with NaN in place of the marks."""
    rows = np.array(rows, dtype=np.float64)
    for mark in marks:
        rows[_matches(mark, rows)] = np.nan
    return rows


def without_marks(source: Source, marks: Array) -> Source:
    """Return the source with NaN in place of the marks. No row is read or copied yet."""
    if not len(marks):
        return source
    return replace(source, x=source.mapped(partial(blanked, marks)), original_eps=source.eps)


def described(cells: Sequence[Far], names: Sequence[str] | None = None) -> str:
    """Word where far values stand, as in "-9999 in column 'flow' (120 rows)"."""
    places = [
        f"{far.value:.10g} in column {repr(names[far.column]) if names else far.column + 1} "
        f"({far.rows:,} row{'s' * (far.rows > 1)})"
        for far in cells[:_LISTED]
    ]
    return ", ".join(places) + f" and {len(cells) - _LISTED} more" * (len(cells) > _LISTED)


def gap_warning(cells: Sequence[Far], names: Sequence[str] | None) -> str:
    """Word the report of an estimator that has taken marks for gaps."""
    return (
        f"X has marks for missing values, which count as gaps: {described(cells, names)}. Each "
        "is one exact value far from the rest of its column. If they are data, pass "
        "missing_values=None."
    )


def first_place(source: Source, far: Far) -> str:
    """Word the place of the first cell that holds a far value, among rows in memory."""
    column = np.concatenate([source.x[rows][:, far.column] for rows in scan_blocks(source.x)])
    return cell_name(source.x, source.name, int(np.argmax(column == far.value)), far.column)


def _outline(block: Source) -> Array:
    return scan(block.x, block.name).outline


def _suspects(outline: Array) -> Array:
    """Return the columns that are mostly two gaps, or that have just one negative level."""
    ordered = np.sort(outline, axis=0)
    gaps = np.sort(np.fmax(ordered[1:] - ordered[:-1], 0.0), axis=0)
    gappy = gaps[-2:].sum(axis=0) > _FAR * gaps[:-2].sum(axis=0)
    one_negative = (ordered[0] < 0) & ~((ordered < 0) & (ordered != ordered[0])).any(axis=0)
    return np.flatnonzero((gappy | one_negative) & (gaps[-2] > 0))


def _levels(columns: Array, block: Source) -> list[Array]:
    """Return for some columns their outer distinct values, and below them their counts."""
    levels = [np.zeros((2, 0))] * len(columns)
    for rows in row_blocks(len(block), _SORTED_ROWS):
        found = (np.unique(v[v == v], return_counts=True) for v in block.x[rows].T[columns])
        levels = _merged_levels(levels, [_ends(np.array(own, np.float64)) for own in found])
    return levels


def _merged_levels(first: list[Array], second: list[Array]) -> list[Array]:
    merged = []
    for values, counts in map(np.hstack, zip(first, second)):
        distinct, places = np.unique(values, return_inverse=True)
        merged.append(_ends(np.array([distinct, np.bincount(places, counts)])))
    return merged


def _ends(levels: Array) -> Array:
    return np.delete(levels, slice(_OUTER, -_OUTER), axis=1)


def _far_values(column: int, values: Array, counts: Array, columns: int) -> list[tuple[Far, bool]]:
    """Return the marks and the spikes among a column's levels, each with whether it is a mark."""
    found: dict[Any, tuple[Far, bool]] = {}
    for first, last in _rests(values):
        beyond = np.maximum(values[first] - values, values - values[last])
        distances = beyond / (values[last] - values[first])
        far = (values != 0) & (values != 1) & (beyond > _OTHER_SIZE * np.abs(values))
        # A single value has no repeats to vouch for it, and any column could bring it by chance.
        far &= (counts > 1) | (distances > (_ODDS * columns) ** (1 / (last - first)))
        for side in (values < values[first], values > values[last]):
            few, single = np.count_nonzero(values[side]) <= _MOST_MARKS, counts[side & far] == 1
            for i in np.flatnonzero(side & far & (few | single.all())):
                is_mark = bool(few and (counts[i] > 1 or distances[i] > _FAR_IF_SINGLE))
                found[i] = (
                    Far(column, float(values[i]), int(counts[i]), float(distances[i])),
                    is_mark,
                )
    if 0 not in found and counts[0] > 1 and _is_sole_negative(values):
        distance = (values[1] - values[0]) / (values[-1] - values[1])
        found[0] = Far(column, float(values[0]), int(counts[0]), distance), True
    return list(found.values())


def _rests(values: Array) -> list[tuple[int, int]]:
    """Return the ends of each run of levels that all others are far from, narrowest first."""
    first, last = np.triu_indices(len(values), 1)
    spans, widths = last - first, values[last] - values[first]
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    needed = np.maximum(_FAR, _ODDS ** (1 / spans)) * widths
    # The rest must hold most of the levels, or two marks would make all data look far.
    apart = (np.minimum(gaps[first], gaps[last + 1]) > needed) & (2 * spans + 2 > len(values))
    return sorted(zip(first[apart], last[apart]), key=lambda ends: ends[1] - ends[0])


def _is_sole_negative(values: Array) -> bool:
    """Tell whether a quantity that is never negative has one level well below zero.

    Such a mark, as -200 among 0 to 1,400, need only be far from the nearest levels. Somebody has
    chosen it, so it has at most one decimal, unlike the offset of a sensor at rest.
    """
    if len(values) <= _NEAREST or not values[0] < -_OTHER_SIZE * values[1] <= 0:
        return False
    chosen = _matches(values[0], np.round(values[0], 1))
    return bool(chosen and -values[0] > _FAR * (values[_NEAREST] - values[1]))


def _occurrences(marks: Array, block: Source) -> Array:
    counts = np.zeros(marks.shape, dtype=np.intp)
    for rows in scan_blocks(block.x):
        counts += [_matches(mark, block.x[rows]).sum(axis=0) for mark in marks]
    return counts


def _matches(mark: Array, rows: Array) -> Array:
    return np.abs(rows - mark) <= _TOLERANCE * np.abs(mark)
