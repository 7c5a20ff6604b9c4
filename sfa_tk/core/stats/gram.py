"""Running sums of the Gram matrices of blocks of features."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from sfa_tk.core.inputs.tables import Array, row_blocks
from sfa_tk.core.spaces.monomials import pair_indices
from sfa_tk.core.spaces.space import Polynomial, Space


class Gram:
    """The sum of ``z @ z.T``, which NumPy computes with BLAS's symmetric product."""

    def __init__(self, size: int) -> None:
        self._total = np.zeros((size, size))

    def add(self, z: Array) -> None:
        """Add a block."""
        # Unlike matmul, dot lets other threads run however small its result; but it copies a slice.
        self._total += np.dot(z, z.T) if z.flags.forc else z @ z.T

    def total(self) -> Array:
        """Return the sum, which `completed` must finish."""
        return self._total

    def completed(self, total: Array) -> Array:
        """Fill in the entries that `total` left out."""
        return total


class QuarticGram(Gram):
    """The Gram matrix of a quadratic expansion, at about a third of the cost.

    The entry for (v_i v_j, v_k v_l) is a fourth moment and does not depend on the order of its
    indices. So only i <= j <= k <= l is needed: for a band of j, one rectangular product.
    """

    def __init__(self, n: int) -> None:
        self._i, self._j = pair_indices(n)
        self._first = np.searchsorted(self._i, np.arange(n + 1))
        edges = np.unique(np.linspace(0, n + 1, 2 + n // 6).round().astype(int))
        self._bands = [
            (np.flatnonzero((low <= self._j) & (self._j < high)), self._first[low])
            for low, high in pairwise(edges)
        ]
        self.panels = [np.zeros((len(rows), len(self._i) - start)) for rows, start in self._bands]

    def add(self, z: Array) -> None:
        """Add a block."""
        for (rows, start), panel in zip(self._bands, self.panels):
            panel += z[rows] @ z[start:].T

    def total(self) -> Array:
        """Return the sum, right where the indices are in order."""
        total = np.zeros((len(self._i), len(self._i)))
        for (rows, start), panel in zip(self._bands, self.panels):
            total[rows, start:] = panel
        return total

    def completed(self, total: Array) -> Array:
        """Copy each fourth moment to every order of its indices."""
        size = len(total)
        i, j = self._i.astype(np.int32), self._j.astype(np.int32)
        # Monomial (a, b) has the number a * (2n + 1 - a) / 2 + b.
        span = np.int32(2 * len(self._first) - 1)
        full = np.empty_like(total)
        for rows in row_blocks(size, max(1, 32_768 // size)):
            a, d = np.minimum(i[rows, None], i), np.maximum(j[rows, None], j)
            inner = np.maximum(i[rows, None], i), np.minimum(j[rows, None], j)
            b, c = np.minimum(*inner), np.maximum(*inner)
            row, column = (a * (span - a) >> 1) + b, (c * (span - c) >> 1) + d
            total.take(row.astype(np.intp) * size + column, out=full[rows], mode="clip")
        return full


def signal_gram(space: Space, rows: int) -> Gram:
    """Return the cheapest accumulator for `rows` rows of the features of `space`."""
    if isinstance(space, Polynomial) and space.degree == 2 and len(space.W) >= 16 and rows >= 2000:
        return QuarticGram(len(space.W))
    return Gram(space.dim + 1)
