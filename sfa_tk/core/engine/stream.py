"""The one stream: rows that arrive in chunks, of which the small ones wait for the next."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.tables import is_moderate, refuse_overflow

# Given what was measured so far, or None, and more rows, a measure returns what holds for all.
# It returns None to have the rows wait longer.
Measure = Callable[[Any, Source], Any]

# From this many numbers or chunks on, the fixed cost of a pass no longer matters.
_BATCH_CELLS, _BATCH_CHUNKS = 200_000, 256
# Copying a chunk of this many rows would cost about as much as a pass of its own.
_LONG_CHUNK = 4096


class Stream(NamedTuple):
    """The chunks seen so far. Adding one gives a new stream, so a failure changes nothing.

    Waiting spares small chunks a pass over the D x D sums each, and spares data with fewer rows
    than columns a covariance matrix that is larger than they are.
    """

    measured: Any = None
    waiting: tuple[Source, ...] = ()
    waiting_rows: int = 0
    declined_rows: int = 0
    """How many rows were waiting when the measure last found them too few."""

    def add(
        self, chunk: Source, measure: Measure, batch_rows: int = 0, gaps: bool = False
    ) -> Stream:
        """Return the stream with one more chunk. At least `batch_rows` rows wait."""
        rows = self.waiting_rows + len(chunk.x)
        worth_a_pass = rows * chunk.x.shape[1] >= _BATCH_CELLS or len(self.waiting) >= _BATCH_CHUNKS
        worth_a_pass |= len(chunk.x) >= _LONG_CHUNK
        if rows < max(batch_rows, 2 * self.declined_rows) or not worth_a_pass:
            copy = chunk.copied()
            # A chunk that may cause an error must cause it now.
            if is_moderate(copy.x) or (gaps and _is_sound_but_for_gaps(copy)):
                return self.holding(copy)
        measured = measure(self.measured, joined([*self.waiting, chunk]))
        if measured is None:
            return self.holding(chunk.copied())._replace(declined_rows=rows)
        return Stream(measured)

    def holding(self, chunk: Source) -> Stream:
        """Return the stream with one more waiting chunk, whose memory must be its own."""
        rows = self.waiting_rows + len(chunk.x)
        return Stream(self.measured, (*self.waiting, chunk), rows, self.declined_rows)

    def total(self, measure: Measure) -> Any:
        """Return the measure of all chunks."""
        return measure(self.measured, joined(self.waiting)) if self.waiting else self.measured


def _is_sound_but_for_gaps(chunk: Source) -> bool:
    present = chunk.x[~np.isnan(chunk.x)]
    return bool(np.isfinite(np.vdot(present, present))) or refuse_overflow(
        chunk.x, chunk.name, True
    )
