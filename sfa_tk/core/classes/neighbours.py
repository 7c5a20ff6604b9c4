"""The nearest neighbour."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.tables import refuse_overflow, require_finite, row_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.threads import share

# A tile of distances stays in the cache.
_TILE_CELLS = 100_000
_TILE_COLUMNS = 1000
# A tree repays its building only from 256 queries on, and prunes well only with 16 known rows in
# each of the 2 ** columns orthants.
_TREE_QUERIES = 256
_TREE_ROWS_PER_ORTHANT = 16
# The queries are sorted in blocks of this many rows, which bounds the memory.
_TREE_BLOCK = 262_144


def distinct_rows(y: Array) -> tuple[Array, Array]:
    """Return where each distinct row first occurs, in order, and that place for every row."""
    # Adding zero turns -0.0 into 0.0, so that equal rows have equal bytes.
    keys = np.ascontiguousarray(y + 0.0).view(f"V{8 * y.shape[1]}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.sort(first), first[inverse]


def nearest(known: Array, y: Table, name: str) -> Array:
    """Return, for each row of `y`, the index of the closest row of `known`."""
    require_finite(y, name)
    found = np.empty(len(y), dtype=np.intp)
    if len(y) >= _TREE_QUERIES and len(known) >= _TREE_ROWS_PER_ORTHANT * 2 ** known.shape[1]:
        from scipy.spatial import KDTree

        tree = KDTree(known, balanced_tree=False)
        for block in row_blocks(len(y), _TREE_BLOCK):
            rows = y[block]
            # In the order of a coarse tree of their own, queries find their leaves in the cache.
            order = KDTree(rows, leafsize=256, balanced_tree=False).indices
            found[block][order] = tree.query(rows[order])[1]
        return found
    space = Space(known.mean(axis=0))
    # With this first row, one product gives -(distance² - a constant of the query) / 2.
    candidates = space.features(known)
    candidates[0] = np.einsum("ij,ij->j", candidates[1:], candidates[1:]) / -2
    tiles = row_blocks(len(known), _TILE_COLUMNS)

    def work(blocks: Iterator[slice]) -> None:
        for block in blocks:
            queries = space.features(y[block]).T
            rows, best = np.arange(len(queries)), np.full(len(queries), -np.inf)
            for tile in tiles:
                closeness = queries @ candidates[:, tile]
                column = closeness.argmax(axis=1)
                closest = closeness[rows, column]
                np.copyto(found[block], tile.start + column, where=closest > best)
                np.maximum(best, closest, out=best)
            if not np.isfinite(best).all():
                refuse_overflow(y, name)

    share(work, row_blocks(len(y), _TILE_CELLS // min(len(known), _TILE_COLUMNS)))
    return found
