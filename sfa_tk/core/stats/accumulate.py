"""Moments of a table's features, block by block: the N x D expansion never exists."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table, refuse_overflow, row_blocks
from sfa_tk.core.runtime.progress import Progress, no_progress
from sfa_tk.core.runtime.threads import share, single_threaded
from sfa_tk.core.spaces.space import Space, block_width, typical_row
from sfa_tk.core.stats.differences import FIRST_ORDER, Taps, filtered
from sfa_tk.core.stats.gram import Gram, signal_gram
from sfa_tk.core.stats.moments import NO_DIFFERENCES, Moments, Sums


def summed(
    work: Callable[[Iterator[slice]], list[Array]],
    blocks: list[slice],
    space: Space,
    x: Table,
    name: str,
) -> list[Array]:
    """Run `work` on parts of the blocks, add up the arrays it returns, and check them."""
    scratch = 8 * space.dim * (4 * space.dim + 3 * block_width(space, x))
    totals, *others = share(work, blocks, 16 if space.thread_safe else 1, scratch)
    # Any NaN or infinity in x reaches the diagonal, so x needs no pass of its own.
    if not all(math.isfinite(part[0].diagonal().max()) for part in (totals, *others)):
        refuse_overflow(x, name)
    for part in others:
        for total, term in zip(totals, part):
            total += term
    return totals


def input_moments(x: Table, name: str, progress: Progress = no_progress) -> Moments:
    """Return the moments of the columns of `x`."""
    return feature_moments(Space(typical_row(x)), x, name, progress)


def feature_moments(space: Space, x: Table, name: str, progress: Progress = no_progress) -> Moments:
    """Return the moments of the features of `x`."""
    return weighted_moments(space, x, name, None, progress)[0]


def weighted_moments(
    space: Space,
    x: Table,
    name: str,
    weights: Callable[[slice], Array] | None,
    progress: Progress = no_progress,
) -> tuple[Moments, Array]:
    """Return the moments of the features, and their sum under the weights given for each block."""
    width = block_width(space, x)

    def work(blocks: Iterator[slice]) -> list[Array]:
        gram, buffer = signal_gram(space, len(x)), space.buffer(width)
        weighted = np.zeros(space.dim + 1)
        for block in blocks:
            z = space.fill(x[block], buffer)
            gram.add(z)
            if weights is not None:
                weighted += z @ weights(block)
            progress(z.shape[1])
        return [gram.total(), weighted]

    blocks = row_blocks(len(x), width)
    # A short first pass is not worth waking BLAS's threads, which would then slow the second.
    with single_threaded() if len(blocks) < 4 and 16 <= space.dim <= 64 else nullcontext():
        total, weighted = summed(work, blocks, space, x, name)
    gram = signal_gram(space, len(x)).completed(total)
    return Moments.from_gram(gram, space.shift), weighted[1:]


def weighted_sum(space: Space, x: Table, weights: Array) -> Array:
    """Return the sum of the weighted rows ``[1, features - shift]``."""
    width = block_width(space, x)
    buffer, total = space.buffer(width), np.zeros(space.dim + 1)
    for block in row_blocks(len(x), width):
        total += space.fill(x[block], buffer) @ weights[block]
    return total


def sequence_sums(
    space: Space,
    x: Table,
    name: str,
    taps: Taps | None,
    breaks: Sequence[int] = (),
    progress: Progress = no_progress,
) -> Sums:
    """Return the moments of the features of a time series and of their differences.

    A new sequence starts at each row in `breaks`, and no difference spans two. Without `taps`
    there are no differences.
    """
    if taps is None:
        return Sums(feature_moments(space, x, name, progress), NO_DIFFERENCES)
    if taps == FIRST_ORDER and not breaks and len(x) >= 8192:
        signal, differences = _paired_grams(space, x, name, progress)
    else:
        signal, differences = _plain_grams(space, x, name, taps, breaks, progress)
    return Sums(Moments.from_gram(signal, space.shift), differences)


def _plain_grams(
    space: Space, x: Table, name: str, taps: Taps, breaks: Sequence[int], progress: Progress
) -> tuple[Array, Array]:
    width, span = block_width(space, x), len(taps) - 1
    # The differences that start in these rows reach into the next sequence.
    void = np.subtract.outer(np.array(breaks, dtype=np.intp), np.arange(1, span + 1)).ravel()

    def work(blocks: Iterator[slice]) -> list[Array]:
        signal, differences = signal_gram(space, len(x)), Gram(space.dim + 1)
        buffer, steps = space.buffers(width + span, width)
        for block in blocks:
            z = space.fill(x[block.start : block.stop + span], buffer)
            signal.add(z[:, : block.stop - block.start])
            delta = steps[:, : max(z.shape[1] - span, 0)]
            filtered(z[1:].T, taps, out=delta[1:].T)
            if breaks:
                delta[0] = 1.0
                inside = (block.start <= void) & (void < block.start + delta.shape[1])
                delta[:, void[inside] - block.start] = 0.0
            differences.add(delta)
            progress(block.stop - block.start)
        return [signal.total(), differences.total()]

    signal, differences = summed(work, row_blocks(len(x), width), space, x, name)
    return signal_gram(space, len(x)).completed(signal), differences


def _paired_grams(space: Space, x: Table, name: str, progress: Progress) -> tuple[Array, Array]:
    """Do the work of `_plain_grams` for first differences with a quarter fewer products.

    For consecutive rows a and b, 2(aa' + bb') = (a + b)(a + b)' + (b - a)(b - a)', and the last
    term is needed for the differences anyway.
    """
    width, size = block_width(space, x, len(x) // 2), space.dim + 1

    def work(blocks: Iterator[slice]) -> list[Array]:
        sums, within, between = signal_gram(space, len(x)), Gram(size), Gram(size)
        evens, odds, steps = space.buffers(width + 1, width, width)
        for block in blocks:
            rows = x[2 * block.start : 2 * block.stop + 1]
            a, b = space.fill(rows[0::2], evens), space.fill(rows[1::2], odds)
            pairs, links = b.shape[1], a.shape[1] - 1
            np.subtract(a[1:, 1:], b[1:, :links], out=steps[1:, :links])
            between.add(steps[:, :links])
            np.subtract(b[1:], a[1:, :pairs], out=steps[1:, :pairs])
            within.add(steps[:, :pairs])
            b += a[:, :pairs]
            sums.add(b)
            b[0] = 1.0
            progress(2 * pairs)
        signal, differences = sums.total(), within.total()
        signal[1:, 1:] += differences[1:, 1:]
        signal /= 2
        differences += between.total()
        if len(x) % 2 and block.stop == len(x) // 2:
            signal += np.outer(a[:, -1], a[:, -1])
            progress(1)
        return [signal, differences]

    signal, differences = summed(work, row_blocks(len(x) // 2, width), space, x, name)
    return signal_gram(space, len(x)).completed(signal), differences
