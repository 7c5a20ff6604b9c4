"""The sums over a chain of first differences, with a quarter fewer products.

Take the rows two at a time. For a and b with the weights u and v,

    u aa' + v bb' = ss' / 2 + h dd' / 2,

where s = (u a + v b) sqrt(2 / (u + v)), d = b - a, and h is the harmonic mean of u and v. That
mean is the weight of their link, so the last term is needed for the differences anyway, and the
rows' own products take half the work. On two threads, narrow fits take a quarter less time.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sfa_tk.core.engine.moments import gram, harmonic_mean, scale_columns, weigh
from sfa_tk.core.engine.quartic import PlainGram
from sfa_tk.core.engine.spaces import Space, block_width
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import share

# With fewer rows or features, the third matrix and the extra calls cost more than is saved.
_LEAST_ROWS, _LEAST_CELLS = 2048, 50_000


def pays(rows: int, dim: int) -> bool:
    """Tell whether pairing is faster than the plain sums."""
    return rows >= _LEAST_ROWS and rows * dim >= _LEAST_CELLS


def paired_parts(
    source: Source, space: Space, products: PlainGram, scratch_bytes: int
) -> list[tuple[Array, Array]]:
    """Return for each thread the sums of its rows, as `products` keeps them, and of its links."""
    x, pairs = source.x, len(source) // 2
    weights = np.broadcast_to(True, len(x)) if source.weights is None else source.weights
    links = np.broadcast_to(True, len(x)) if source.links is None else source.links
    width = block_width(space, x, pairs)

    def work(blocks: Iterator[slice]) -> tuple[Array, Array]:
        doubled, inner, outer = products.zeros(), products.zeros(), products.zeros()
        evens, odds, steps = space.buffers(width + 1, width, width)
        for block in blocks:
            first, second = (slice(2 * block.start + i, 2 * block.stop, 2) for i in (0, 1))
            rows = x[first.start : first.stop + 1]
            a, b = space.fill(rows[0::2], evens), space.fill(rows[1::2], odds)
            plain = _all_ones(source, slice(first.start, first.stop))

            d = steps[:, : a.shape[1] - 1]
            np.subtract(a[1:, 1:], b[1:, : d.shape[1]], out=d[1:])
            outer += _weighted_gram(d, None if plain else links[second][: d.shape[1]])

            a, d = a[:, : b.shape[1]], steps[:, : b.shape[1]]
            np.subtract(b[1:], a[1:], out=d[1:])
            if not plain:
                u, v = weights[first] * 1.0, weights[second] * 1.0
                # Where a link is cut, its difference must still reach the rows' products.
                excess = harmonic_mean(u, v) - links[first]
                cut = np.flatnonzero(excess)
                if len(cut):
                    doubled[1:, 1:] += d[1:, cut] * excess[cut] @ d[1:, cut].T
                factors = np.sqrt(2 / np.where(u + v > 0, u + v, 1.0))
                scale_columns(a, u * factors)
                scale_columns(b, v * factors)
            inner += _weighted_gram(d, None if plain else links[first])
            b += a
            products.add(doubled, b)
            a[0] = b[0] = 1.0
            source.progress(2 * b.shape[1])
        doubled[1:, 1:] += inner[1:, 1:]
        doubled /= 2
        inner += outer
        return doubled, inner

    workers = 16 if space.thread_safe else 1
    parts = share(work, row_blocks(pairs, width), workers, scratch_bytes)
    if len(x) % 2 and weights[-1]:
        with np.errstate(over="ignore", invalid="ignore"):
            products.add(parts[-1][0], space.features(x[len(x) - 1 :]) * np.sqrt(1.0 * weights[-1]))
    source.progress(len(x) % 2)
    return parts


def _all_ones(source: Source, rows: slice) -> bool:
    given = (values[rows] for values in (source.weights, source.links) if values is not None)
    return all(values.dtype == bool and values.all() for values in given)


def _weighted_gram(steps: Array, weights: Array | None) -> Array:
    if weights is None:
        return gram(steps)
    weigh(steps, weights)
    products = gram(steps)
    steps[0] = 1.0
    return products
