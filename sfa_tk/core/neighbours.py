"""The nearest neighbour."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.tables import Array, Table, require_finite, row_blocks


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
    # A tree prunes well only with far more rows than 2 ** columns, and must repay its building.
    if len(y) >= 256 and len(known) >= 16 * 2 ** known.shape[1]:
        from scipy.spatial import KDTree

        tree = KDTree(known, balanced_tree=False)
        for block in row_blocks(len(y), 65_536):
            found[block] = tree.query(y[block])[1]
        return found
    centre = known.mean(axis=0)
    known = known - centre
    halves = np.einsum("ij,ij->i", known, known) / 2
    for block in row_blocks(len(y), max(16, (1 << 20) // len(known))):
        closeness = (y[block] - centre) @ known.T
        closeness -= halves
        found[block] = closeness.argmax(axis=1)
    return found
