"""The one loop over blocks of features. The N x D expansion never exists."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.threads import share
from sfa_tk.core.spaces.space import Space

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
        z also holds so many of the following rows, as far as they exist.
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
