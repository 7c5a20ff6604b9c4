"""The one accumulator: sums of features over the rows and the edges of a graph."""

from __future__ import annotations

import math
import operator
from contextlib import nullcontext
from functools import partial, reduce

from sfa_tk.core.engine import paired
from sfa_tk.core.engine.graphs import Chain, Graph
from sfa_tk.core.engine.moments import Moments, Sums, weigh
from sfa_tk.core.engine.quartic import cheapest_gram
from sfa_tk.core.engine.spaces import Blocks, Space, block_width, over_blocks, typical_row
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import refuse_overflow
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.threads import single_threaded

# A first pass of this many multiplications does not repay waking BLAS's threads, which would then
# slow the second. Below the dimension, they stay asleep anyway.
_BRIEF_PASS, _THREADED_DIM = 3e7, 16


def accumulate(source: Source, space: Space | None, graph: Graph) -> Sums:
    """Sum the features of all rows, and over the edges of a graph.

    Parameters
    ----------
    source : Source
        Its `weights`, if any, weigh the rows. A row of weight zero may hold anything.
    space : Space or None
        The features; None for the columns themselves.
    graph : Graph

    Returns
    -------
    Sums
        They merge exactly with those of other rows.
    """
    return source.reduce(partial(_block_sums, space, graph), Sums.merge)


def input_moments(x: Table, name: str) -> Moments:
    """Return the moments of the columns of a table."""
    return accumulate(Source(x, name), None, Graph()).signal


def _block_sums(space: Space | None, graph: Graph, source: Source) -> Sums:
    source = graph.marked(source)
    x, weights = source.x, source.weights
    features = space or Space(typical_row(x, weights))
    dim, width = features.dim, block_width(features, x)
    products, differences = cheapest_gram(features, len(x)), isinstance(graph, Chain)

    def work(blocks: Blocks) -> tuple[Array, Array]:
        signal, edges = products.zeros(), graph.zeros(source, dim)
        scratch = features.buffer(width if differences else 0)
        for rows, z in blocks:
            own = z[:, : rows.stop - rows.start]
            graph.add_differences(edges, z, rows, source, features, scratch)
            if weights is not None:
                weigh(own, weights[rows])
            graph.add_rows(edges, own, rows, source)
            products.add(signal, own)
            own[0] = 1.0
            source.progress(own.shape[1])
        return signal, edges

    brief = not differences and dim >= _THREADED_DIM and len(x) * dim**2 < _BRIEF_PASS
    with single_threaded() if brief else nullcontext():
        scratch_bytes = 8 * dim * (4 * dim + 3 * width)
        if graph == Chain() and paired.pays(len(x), dim):
            parts = paired.paired_parts(source, features, products, scratch_bytes)
        else:
            parts = over_blocks(x, features, work, graph.reach, scratch_bytes)
    signal, edges = (reduce(operator.iadd, totals) for totals in zip(*parts))
    signal = products.matrix(signal)
    # Any NaN or infinity in x reaches the diagonal, so x needs no pass of its own.
    if not math.isfinite(signal.diagonal().max()):
        refuse_overflow(x, source.name, gaps=source.links is not None and weights is not None)
    moments = Moments.from_gram(signal, features.shift)
    return Sums(moments, graph.finished(edges, moments, features))
