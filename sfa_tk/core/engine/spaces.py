"""Function spaces: how a block of rows becomes a block of features.

A block of features has the variables along its first axis, so that each product is a contiguous
loop, and starts with a row of ones, so that its Gram matrix holds the count and the sums too.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any, Literal, TypeVar

import numpy as np

from sfa_tk.core.engine.monomials import expanded_dim, fill_products
from sfa_tk.core.inputs.tables import row_blocks, sampled_rows
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.threads import share

# Beyond this many columns, transposing a block of rows misses the cache.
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


Result = TypeVar("Result")
Blocks = Iterator[tuple[slice, Array]]

# A block of this many numbers stays near the processor.
_CACHED_CELLS = 200_000
# Longer blocks gain nothing, and leave too few to share among threads.
_MOST_ROWS = 16_384
# BLAS needs this many rows to reach its speed, as long as they take no more than 64 MB.
_EFFICIENT_ROWS, _MOST_CELLS = 1024, 1 << 23


def block_width(space: Space, x: Table, rows: int | None = None, held: int = 0) -> int:
    """Return the rows per block: few enough for the cache, enough to keep BLAS efficient."""
    rows, widest = rows or len(x), max(space.dim + 1, x.shape[1], held)
    cached = min(_CACHED_CELLS // widest, _MOST_ROWS)
    width = max(cached, min(_EFFICIENT_ROWS, _MOST_CELLS // widest), 8)
    if rows > 2 * width:
        # An even number of equal blocks keeps two threads equally busy.
        width = 8 + rows // (2 * math.ceil(rows / (2 * width)))
    # A power of two would map all rows of a block to the same cache sets.
    return min(width // 16 * 16 + 8, rows)


def over_blocks(
    x: Table,
    space: Space,
    work: Callable[[Blocks], Result],
    reach: int = 0,
    scratch_bytes: int = 0,
    held: int = 0,
) -> list[Result]:
    """Call `work` once per thread, with that thread's share of the blocks.

    Parameters
    ----------
    x : Table
    space : Space
    work : callable
        Iterates over pairs (rows, z). Here z holds the features of ``x[rows]`` as `space.fill`
        writes them, and is overwritten by the next block.
    reach : int
        z also holds this many of the following rows, as far as they exist.
    scratch_bytes : int
        The memory that one call of `work` needs.
    held : int
        How many numbers `work` holds for each row of a block, if that is more than the features.

    Returns
    -------
    list
        What each call returned, in the order of the rows.
    """
    width = block_width(space, x, held=held)

    def filled(part: Iterator[slice]) -> Blocks:
        buffer = space.buffer(width + reach)
        for rows in part:
            yield rows, space.fill(x[rows.start : rows.stop + reach], buffer)

    workers = 16 if space.thread_safe else 1
    return share(lambda part: work(filled(part)), row_blocks(len(x), width), workers, scratch_bytes)
