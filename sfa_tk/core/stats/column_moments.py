"""Means and variances of single columns, where a whole covariance would be wasted."""

from __future__ import annotations

from itertools import chain

import numpy as np

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import Array, Subset, Table, refuse_overflow, row_blocks
from sfa_tk.core.runtime.threads import share
from sfa_tk.core.spaces.space import Space, block_width, typical_row
from sfa_tk.core.stats.moments import Moments


def column_moments(x: Table, name: str) -> tuple[Array, Array]:
    """Return each column's mean, and the sum of its squared deviations from that."""
    space = Space(typical_row(x))
    width = block_width(space, x)
    buffer = space.buffer(width)
    sums, squares = np.zeros((2, space.dim))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in row_blocks(len(x), width):
            z = space.fill(x[block], buffer)[1:]
            sums += z.sum(axis=1)
            squares += np.einsum("ij,ij->i", z, z)
    if not np.isfinite(squares).all():
        refuse_overflow(x, name)
    mean = sums / len(x)
    return mean + space.shift, np.maximum(squares - sums * mean, 0.0)


def class_column_moments(x: Table, name: str, labels: Labels) -> tuple[Array, Array]:
    """Return the two results of `column_moments`, with one row per class."""
    parts = share(
        lambda part: [column_moments(Subset(x, rows), name) for rows in part],
        labels.members(),
        1 + len(x) // 20_000,
    )
    means, squares = map(np.array, zip(*chain(*parts)))
    return means, squares


def slowness_moments(x: Table, name: str) -> tuple[Moments, Moments]:
    """Return the moments of each column, and of its first differences."""
    signal = Moments(len(x), *column_moments(x, name))
    steps = Moments(0, *np.zeros((2, x.shape[1])))
    for block in row_blocks(len(x) - 1, block_width(Space(signal.mean), x)):
        rows = np.diff(np.asarray(x[block.start : block.stop + 1], dtype=np.float64), axis=0)
        steps = steps.merge(Moments(len(rows), *column_moments(rows, name)))
    return signal, steps
