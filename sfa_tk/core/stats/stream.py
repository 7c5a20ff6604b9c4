"""The one stream: rows that arrive in chunks, of which the small ones wait for the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.tables import is_moderate
from sfa_tk.core.spaces.space import Space
from sfa_tk.core.stats.accumulate import accumulate
from sfa_tk.core.stats.graphs import Graph
from sfa_tk.core.stats.moments import Sums

# Given what was measured so far, or None, and more rows, a measure returns what holds for all.
Measure = Callable[[Any, Source], Any]

# For so many rows, the fixed cost of a pass no longer matters.
_BATCH_ROWS = 4096


class Stream(NamedTuple):
    """The chunks seen so far. Adding one gives a new stream, so a failure changes nothing.

    Waiting spares small chunks a pass over the D x D sums each, and spares data with fewer rows
    than columns a covariance matrix that is larger than they are.
    """

    measured: Any = None
    waiting: tuple[Source, ...] = ()
    waiting_rows: int = 0

    def add(self, chunk: Source, measure: Measure, batch_rows: int = 0) -> Stream:
        """Return the stream with one more chunk. Rows wait until there are `batch_rows`."""
        if self.waiting_rows + len(chunk.x) < max(batch_rows, _BATCH_ROWS):
            copy = _copied(chunk.in_memory())
            # A chunk that may cause an error must cause it now.
            if is_moderate(copy.x):
                return self.holding(copy)
        return Stream(measure(self.measured, joined([*self.waiting, chunk])))

    def holding(self, chunk: Source) -> Stream:
        """Return the stream with one more waiting chunk, whose memory must be its own."""
        return Stream(self.measured, (*self.waiting, chunk), self.waiting_rows + len(chunk.x))

    def total(self, measure: Measure) -> Any:
        """Return the measure of all chunks."""
        return measure(self.measured, joined(self.waiting)) if self.waiting else self.measured


def summed(space: Space | None, graph: Graph, earlier: Sums | None, source: Source) -> Sums:
    """Measure chunks that share no edge with the earlier ones."""
    sums = accumulate(source, space, graph)
    return earlier.merge(sums) if earlier else sums


def _copied(chunk: Source) -> Source:
    """Copy a chunk, since the caller may reuse its memory."""
    marks = {key: np.array(mark) for key, mark in chunk.marks.items()}
    return Source(np.array(chunk.x[:], np.float64, order="C"), chunk.name, marks, chunk.starts)
