"""The differences z_i - z_j over all pairs i < j of a class, without forming a pair.

For n rows with scatter S, their outer products sum to n * S, and they themselves sum to the
rows weighted by n - 1 - 2i.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table
from sfa_tk.core.spaces.space import Space
from sfa_tk.core.stats.accumulate import weighted_moments
from sfa_tk.core.stats.moments import Moments, Sums


def pair_sums(space: Space, x: Table, name: str, breaks: Sequence[int] = ()) -> Sums:
    """Return the moments of the features and of their differences within each class.

    `x` is one class, or a small batch in which a new class starts at each row in `breaks`.
    """
    if breaks:
        return _batch_sums(space, x[:], np.array([0, *breaks]))
    n = len(x)
    signal, total = weighted_moments(
        space, x, name, lambda block: n - 1.0 - 2 * np.arange(block.start, block.stop)
    )
    return Sums(signal, _gram(n * (n - 1) / 2, total, n * signal.scatter))


def _batch_sums(space: Space, x: Array, starts: Array) -> Sums:
    counts = np.diff(starts, append=len(x))
    z = space.features(x)
    signal = Moments.from_gram(z @ z.T, space.shift)
    z = z[1:]
    z -= np.repeat(np.add.reduceat(z, starts, axis=1) / counts, counts, axis=1)
    n = np.repeat(counts, counts)
    total = z @ (n - 1.0 - 2 * (np.arange(len(x)) - np.repeat(starts, counts)))
    z *= np.sqrt(n)
    return Sums(signal, _gram((n - 1).sum() / 2, total, z @ z.T))


def _gram(count: float, total: Array, products: Array) -> Array:
    gram = np.empty((len(total) + 1, len(total) + 1))
    gram[0, 0] = count
    gram[0, 1:] = gram[1:, 0] = total
    gram[1:, 1:] = products
    return gram
