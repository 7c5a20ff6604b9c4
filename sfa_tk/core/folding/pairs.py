"""Which cross-class pairs the energy visits, and the tiles in which it visits them.

The rows are dealt into blocks of equal size, each sorted by class and with the same mix of
classes. Only pairs inside a block count, so a single block means all pairs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array

# By default up to 768 rows form one block. More rows give more pairs, so their blocks can shrink.
_AUTO_EXACT = 768
_AUTO_SMALLEST = 128
# More rows than this would add memory, and next to nothing to the estimate.
_AUTO_ROWS = 1 << 17
_TILE_CELLS = 1 << 16
_TILE_COLUMNS = 512


class Tile(NamedTuple):
    """A rectangle of pairs, at the same place in every block."""

    rows: slice
    columns: slice
    mixed: int
    """How many leading columns also hold pairs of one class, or pairs counted elsewhere."""


class Pairs(NamedTuple):
    """A fixed set of cross-class pairs that stands for all of them."""

    rows: Array
    """Row numbers, blocks x block size."""
    codes: Array
    """The classes of those rows."""
    weights: Array | None
    """Their weights. A pair weighs the product of its two."""
    tiles: list[Tile]
    groups: list[slice]
    """Runs of blocks that are small enough to be worked on together."""
    visited: float
    total: float
    """The number of cross-class pairs in the data, or their weight."""


def choose_pairs(
    labels: Labels, block_size: int | None, rng: np.random.Generator, weights: Array | None = None
) -> Pairs:
    """Deal the rows into blocks of at most `block_size` rows; None chooses a size."""
    n = used = len(labels.codes)
    if block_size is None:
        block_size, used = max(_AUTO_SMALLEST, _AUTO_EXACT**3 // n**2), min(n, _AUTO_ROWS)
    blocks = -(-used // block_size)
    size = -(-used // blocks)
    members = labels.members()
    order = np.concatenate(members if blocks == 1 else [rng.permutation(m) for m in members])
    # Even steps keep the class shares; a few rows come twice to fill the blocks.
    steps = np.linspace(0, n - 1, blocks * size).round().astype(np.intp)
    rows = np.ascontiguousarray(order[steps].reshape(size, blocks).T)
    codes = labels.codes[rows].astype(np.min_scalar_type(len(members)))
    height = min(max(size // 8, 32), 128)
    groups = row_blocks(blocks, max(1, _TILE_CELLS // (height * min(size, _TILE_COLUMNS))))
    dealt = None if weights is None else weights[rows]
    visited = _cross_pairs(codes, np.ones(rows.shape) if dealt is None else dealt)
    totals = np.bincount(labels.codes, weights).astype(np.float64)
    total = float(totals[1:] @ np.cumsum(totals[:-1]))
    return Pairs(rows, codes, dealt, _tiles(codes, height), groups, visited, total)


def _tiles(codes: Array, height: int) -> list[Tile]:
    """Cover the pairs whose row is of a lower class than their column."""
    lowest, highest = codes.min(axis=0), codes.max(axis=0)
    size = codes.shape[1]
    tiles = []
    for rows in row_blocks(int(np.searchsorted(lowest, highest[-1])), height):
        first = int(np.searchsorted(highest, lowest[rows.start], side="right"))
        clean = int(np.searchsorted(lowest, highest[rows.stop - 1], side="right"))
        for start in range(first, size, _TILE_COLUMNS):
            stop = min(start + _TILE_COLUMNS, size)
            tiles.append(Tile(rows, slice(start, stop), max(0, min(clean, stop) - start)))
    return tiles


def _cross_pairs(codes: Array, weights: Array) -> float:
    """Weigh the cross-class pairs: each row makes one with every row before its class starts."""
    before_class = np.where(codes[:, 1:] != codes[:, :-1], weights.cumsum(axis=1)[:, :-1], 0)
    return float(np.vdot(np.maximum.accumulate(before_class, axis=1), weights[:, 1:]))
