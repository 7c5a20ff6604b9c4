"""The Gram matrix of a space's features: the plain product, and a faster way for quadratics."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from sfa_tk.core.engine.moments import gram
from sfa_tk.core.engine.monomials import pair_indices
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array

# With fewer variables or rows, copying the entries to their places costs more than is saved.
_LEAST_VARIABLES, _LEAST_ROWS = 16, 2000
# Narrower bands would waste fewer products, but leave BLAS matrices too thin for its full speed.
_BAND_VARIABLES = 6
# Entries are put in their places this many at a time, which keeps the indices in the cache.
_CACHED_ENTRIES = 32_768


class PlainGram:
    """Sums ``z @ z.T`` over blocks."""

    def __init__(self, size: int) -> None:
        self.size = size

    def zeros(self) -> Array:
        """Return the sum over no rows."""
        return np.zeros((self.size, self.size))

    def add(self, total: Array, z: Array) -> None:
        """Add a block."""
        total += gram(z)

    def matrix(self, total: Array) -> Array:
        """Return the Gram matrix that a sum stands for."""
        return total


class QuarticGram(PlainGram):
    """The same for the quadratic monomials of n variables, with about a third of the products.

    With v = [1, variables], the entry for the monomials v_a v_b and v_c v_d is the sum of
    v_a v_b v_c v_d, whatever the order of the four. So only a <= b <= c <= d is computed. For a
    band of values of b, that is one rectangular product: of the monomials whose second factor
    lies in the band, with those whose first factor lies in it or beyond.
    """

    def __init__(self, n: int) -> None:
        self.first, self.second = pair_indices(n)
        super().__init__(len(self.first))
        # The position of the monomial v_a v_b among the features.
        self.position = np.zeros((n + 1, n + 1), dtype=np.intp)
        self.position[self.first, self.second] = np.arange(self.size)
        limits = np.linspace(0, n + 1, 2 + n // _BAND_VARIABLES).round().astype(int)
        self.bands = [
            (np.flatnonzero((low <= self.second) & (self.second < high)), self.position[low, low])
            for low, high in pairwise(limits)
        ]

    def add(self, total: Array, z: Array) -> None:
        """Add a block to the entries whose factors are in order."""
        for left, right_start in self.bands:
            total[left, right_start:] += z[left] @ z[right_start:].T

    def matrix(self, total: Array) -> Array:
        """Give every entry the value of the one that has its four factors in order."""
        first, second = self.first.astype(np.int16), self.second.astype(np.int16)
        full = np.empty_like(total)
        for rows in row_blocks(self.size, 1 + _CACHED_ENTRIES // self.size):
            # Of two ordered pairs, a first factor is the least of all, and a second the greatest.
            a, d = np.minimum(first[rows, None], first), np.maximum(second[rows, None], second)
            middle = np.maximum(first[rows, None], first), np.minimum(second[rows, None], second)
            b, c = np.minimum(*middle), np.maximum(*middle)
            full[rows] = total[self.position[a, b], self.position[c, d]]
        return full


def cheapest_gram(space: Space, rows: int) -> PlainGram:
    """Return the cheaper way to sum the features of `space` over that many `rows`."""
    variables = len(space.W) if isinstance(space, Polynomial) and space.degree == 2 else 0
    if variables >= _LEAST_VARIABLES and rows >= _LEAST_ROWS:
        return QuarticGram(variables)
    return PlainGram(space.dim + 1)
