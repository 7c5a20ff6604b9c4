"""Function spaces: how a block of rows becomes a block of features.

A block of features has the variables along its first axis, so that each product is a contiguous
loop, and starts with a row of ones, so that its Gram matrix holds the count and the sums too.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np

from sfa_tk.core.inputs.tables import sampled_rows
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.spaces.monomials import expanded_dim, fill_products

# Beyond so many columns, transposing a block of rows misses the cache.
_WIDE = 32


def typical_row(x: Table, weights: Array | None = None) -> Array:
    """Return a point near the mean of the rows that count. Sums about it ignore offsets."""
    sample = sampled_rows(x, weights)
    with np.errstate(all="ignore"):
        # Averaging about a row keeps a constant column exactly constant.
        return sample[0] + (sample - sample[0]).sum(axis=0) / len(sample)


class Space:
    """The columns themselves. `fill` writes features less `shift`."""

    degree = 1
    thread_safe = True

    def __init__(self, shift: Array) -> None:
        self.shift: Any = shift
        self.dim = len(shift)

    def buffer(self, width: int) -> Array:
        """Return room for the features of `width` rows."""
        return self.buffers(width)[0]

    def buffers(self, *widths: int) -> list[Array]:
        """Return several. As one allocation, their memory is reused from call to call."""
        size, ends = self.dim + 1, [0, *accumulate(widths)]
        memory = np.empty(size * ends[-1])
        pieces = (memory[size * start : size * end] for start, end in pairwise(ends))
        buffers = [piece.reshape((size, w), order=self.order) for piece, w in zip(pieces, widths)]
        for z in buffers:
            z[0] = 1.0
        return buffers

    @property
    def order(self) -> Literal["C", "F"]:
        """The layout of a buffer."""
        return "F" if self.dim > _WIDE else "C"

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        z = buffer[:, : len(rows)]
        np.subtract(rows.T, self.shift[:, None], out=z[1:])
        return z

    def features(self, rows: Array) -> Array:
        """Return the features of a few rows."""
        return self.fill(rows, self.buffer(len(rows)))


class Polynomial(Space):
    """The monomials of u = (x - mean) @ W.T. Whitened u stays near 0, so there is no shift."""

    order = "C"

    def __init__(self, mean: Array, W: Array, degree: int) -> None:
        self.mean, self.W, self.degree = mean, W, degree
        self.shift = 0.0
        self.dim = expanded_dim(len(W), degree)

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        z = buffer[:, : len(rows)]
        centred = np.subtract(
            rows.T, self.mean[:, None], order="C" if len(self.mean) <= _WIDE else "K"
        )
        np.matmul(self.W, centred, out=z[1 : len(self.W) + 1])
        fill_products(z, len(self.W), self.degree)
        return z


class Custom(Space):
    """A user's row-wise function of the rows."""

    thread_safe = False

    def __init__(self, function: Callable[[Array], Array], shift: Array) -> None:
        super().__init__(shift)
        self.function = function

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        return super().fill(self.function(rows), buffer)
