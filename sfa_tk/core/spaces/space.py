"""Function spaces: how a block of rows becomes a block of features.

A block of features has the variables along its first axis, so that each product is a contiguous
loop, and starts with a row of ones, so that its Gram matrix holds the count and the sums too.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table
from sfa_tk.core.spaces.monomials import expanded_dim, fill_products


def typical_row(x: Table) -> Array:
    """Return a point near the mean of `x`. Sums about it lose nothing to an offset."""
    sample = np.asarray(x[:: 1 + len(x) // 128], dtype=np.float64)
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
        """Return several buffers. As one allocation, their memory is reused from call to call."""
        size, start, buffers = self.dim + 1, 0, []
        memory = np.empty(size * sum(widths))
        for width in widths:
            z = memory[start : start + size * width].reshape((size, width), order=self.order)
            z[0] = 1.0
            start += z.size
            buffers.append(z)
        return buffers

    @property
    def order(self) -> Literal["C", "F"]:
        """The layout of a buffer. Transposing wide rows would miss the cache."""
        return "F" if self.dim > 32 else "C"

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
            rows.T, self.mean[:, None], order="C" if len(self.mean) <= 32 else "K"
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


def block_width(space: Space, x: Table, rows: int | None = None) -> int:
    """Return the rows per block: few enough for the cache, enough to keep BLAS efficient."""
    rows, widest = rows or len(x), max(space.dim + 1, x.shape[1])
    width = max(min(200_000 // widest, 16_384), min(1024, (1 << 23) // widest), 8)
    if rows > 2 * width:
        # An even number of equal blocks keeps two threads equally busy.
        width = 8 + rows // (2 * math.ceil(rows / (2 * width)))
    # A power of two would map all rows of a block to the same cache sets.
    return min(width // 16 * 16 + 8, rows)
