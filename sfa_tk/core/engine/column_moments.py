"""Means and variances of single columns, where a whole covariance would be wasted."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.spaces import Blocks, Space, over_blocks, typical_row
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import refuse_overflow, scan_blocks
from sfa_tk.core.inputs.views import Array, Subset, Table
from sfa_tk.core.runtime.threads import share

# Fewer rows are done before another thread has started.
_ROWS_PER_THREAD = 20_000


def column_moments(x: Table, name: str) -> tuple[Array, Array]:
    """Return each column's mean, and the sum of its squared deviations from that."""
    space = Space(typical_row(x))

    def work(blocks: Blocks) -> Array:
        return np.sum([(z.sum(axis=1), np.einsum("ij,ij->i", z, z)) for _, z in blocks], axis=0)

    sums, squares = np.sum(over_blocks(x, space, work), axis=0)[:, 1:]
    if not np.isfinite(squares).all():
        refuse_overflow(x, name)
    mean = sums / len(x)
    return mean + space.shift, np.maximum(squares - sums * mean, 0.0)


def class_column_moments(x: Table, name: str, labels: Labels) -> tuple[Array, Array]:
    """Return the two results of `column_moments`, with one row per class."""

    def work(classes: Iterator[Array]) -> list[tuple[Array, Array]]:
        return [column_moments(Subset(x, rows), name) for rows in classes]

    parts = share(work, labels.members(), max_workers=1 + len(x) // _ROWS_PER_THREAD)
    means, squares = map(np.array, zip(*chain(*parts)))
    return means, squares


def slowness_moments(x: Table, name: str) -> tuple[Moments, Moments]:
    """Return the moments of each column, and of its first differences."""
    signal = Moments(len(x), *column_moments(x, name))
    steps = Moments(0, *np.zeros((2, x.shape[1])))
    for block in scan_blocks(x):
        rows = np.diff(np.asarray(x[block.start : block.stop + 1], dtype=np.float64), axis=0)
        if len(rows):
            steps = steps.merge(Moments(len(rows), *column_moments(rows, name)))
    return signal, steps
