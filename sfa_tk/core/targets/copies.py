"""Near copies of a row, such as replicate measurements of one specimen.

A copy gives away the class of a row that is left out, so the two must leave together. Copies show
as a gap: a few neighbours of the row's class lie close to it, and the next lies much further off.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import single_threaded

# More rows than this, or than a third of their class, are a cluster that new rows will fall into.
MOST_COPIES, _LEAST_SPECIMENS = 24, 3
# Copies differ by at most this many deviations in a typical column. Noise of 10% gives 0.14.
_FURTHEST = 0.25
# The next neighbour is at least this many times as far away as the last copy.
_GAP = 1.5
# Gaps count if they outnumber those of chance by this many standard deviations.
_DEVIATIONS = 4.0
# Rounding blurs distances below this many deviations.
_RESOLUTION = 1e-6
# The most distances that are held at a time, which is 32 MB.
_DISTANCES = 1 << 22

# For each row, the squared distances to its nearest neighbours, and their row numbers.
Neighbours = tuple[Array, Array]


def near_copies(
    x: Array, codes: Array, source: Source, class_rows: Array, indicators: int
) -> tuple[Array, Array]:
    """Pair rows of `x` with their near copies in `source`, and return both rows' numbers.

    The rows `x` are rows of `source`, sorted by their `codes`, and `class_rows` counts the rows
    of each class in `source`. A row with copies is paired with itself too. The last `indicators`
    columns do not count, since they would put a gap around the rows of any rare category.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        deviations = x.std(axis=0)
        varying = (np.ptp(x, axis=0) > 0) & (deviations > 0)
        varying[len(varying) - indicators :] = False
        scale = 1 / np.where(varying, deviations * np.sqrt(varying.sum()), np.inf)
    # The products are small, and BLAS's threads would spin on into the search that follows.
    with single_threaded():
        squares, numbers = source.reduce(partial(_neighbours, x, codes, scale), _nearest)
    order = np.argsort(squares, axis=1)
    distances = np.sqrt(np.maximum(np.take_along_axis(squares, order, 1), _RESOLUTION**2))
    inner, outer, sizes = distances[:, :-1], distances[:, 1:], np.arange(1, MOST_COPIES + 1)
    gaps = (inner <= _FURTHEST) & (outer >= _GAP * inner) & (sizes > 1)
    gaps &= _LEAST_SPECIMENS * sizes <= class_rows[codes, None]
    gaps &= _beyond_chance(gaps, inner, outer)
    rows, ranks = np.nonzero(sizes <= (gaps * sizes).max(axis=1, keepdims=True))
    return rows, numbers[rows, order[rows, ranks]]


def _beyond_chance(gaps: Array, inner: Array, outer: Array) -> Array:
    """Tell for each number of neighbours whether more rows have a gap there than chance allows.

    Among independent rows in D dimensions, the (j + 1)th neighbour is c times as far as the jth
    with probability c^(-jD) (Levina and Bickel, 2004). So in one or two, small gaps are common.
    """
    ranks, seen = np.arange(MOST_COPIES), np.isfinite(outer)
    seen[:, 0] = False
    steps = np.log(outer[seen] / inner[seen]) * np.nonzero(seen)[1]
    # The median step is log(2) / D.
    typical = max(np.median(steps), _RESOLUTION) if len(steps) else 1.0
    expected = len(gaps) * 0.5 ** (ranks * np.log(_GAP) / typical)
    # The rows of one clump have their gap together, which widens the spread of the count.
    return gaps.sum(axis=0) > expected + _DEVIATIONS * np.sqrt(expected * (ranks + 1))


def _neighbours(x: Array, codes: Array, scale: Array, source: Source) -> Neighbours:
    """Find the nearest rows of the same class, in columns multiplied by `scale`."""
    shape = len(x), MOST_COPIES + 1
    squares, numbers = np.full(shape, np.inf), np.zeros(shape, dtype=np.intp)
    for code, start, count in zip(*np.unique(codes, return_index=True, return_counts=True)):
        own, members = slice(start, start + count), np.flatnonzero(source.codes == code)
        u = (x[own] - x[start]) * scale
        for block in row_blocks(len(members), _DISTANCES // max(count, 2048)):
            v = (source.x[members[block]] - x[start]) * scale
            between = u @ (-2 * v.T) + np.einsum("ij,ij->i", v, v)
            between += np.einsum("ij,ij->i", u, u)[:, None]
            theirs = np.broadcast_to(source.first_row + members[block], between.shape)
            squares[own], numbers[own] = _nearest((squares[own], numbers[own]), (between, theirs))
    source.progress(len(source))
    return squares, numbers


def _nearest(first: Neighbours, second: Neighbours) -> Neighbours:
    squares, numbers = (np.hstack(pair) for pair in zip(first, second))
    kept = np.argpartition(squares, MOST_COPIES, axis=1)[:, : MOST_COPIES + 1]
    return np.take_along_axis(squares, kept, 1), np.take_along_axis(numbers, kept, 1)


def linked_groups(rows: int, first: Array, second: Array) -> Array:
    """Give rows that are paired, directly or through others, the lowest of their numbers."""
    groups = np.arange(rows)
    while (groups[first] != groups[second]).any():
        np.minimum.at(groups, first, groups[second])
        np.minimum.at(groups, second, groups[first])
    return groups
