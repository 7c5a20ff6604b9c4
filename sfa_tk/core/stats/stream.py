"""Sums over many chunks. Small chunks wait, and are measured together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table, is_moderate
from sfa_tk.core.stats.moments import Sums

# Measures a table in which a new chunk starts at each of the given rows.
Measure = Callable[[Table, Sequence[int]], Sums]

_BATCH_ROWS = 4096
_BATCH_CHUNKS = 256


def waiting_copy(x: Table) -> Array | None:
    """Return a copy of a small chunk that is sure to cause no error when it is measured later."""
    if len(x) >= max(_BATCH_ROWS // 4, x.shape[1]):
        return None
    rows = np.array(x[:], dtype=np.float64, order="C")
    return rows if is_moderate(rows) else None


def batch_is_full(chunks: int, rows: int, columns: int) -> bool:
    """Tell whether waiting chunks should be measured now."""
    return rows >= columns and (rows >= _BATCH_ROWS or chunks >= _BATCH_CHUNKS)


class Stream(NamedTuple):
    """The chunks seen so far. Adding one gives a new stream, so a failure changes nothing.

    Waiting spares small chunks a pass over the D x D sums each, and spares data with fewer rows
    than columns a covariance matrix that is larger than they are.
    """

    measured: Sums | None = None
    waiting: tuple[Array, ...] = ()
    waiting_rows: int = 0

    def add(self, x: Table, measure: Measure, may_wait: bool = True) -> Stream:
        """Return the stream with one more chunk."""
        rows = waiting_copy(x) if may_wait else None
        if rows is None:
            return self._replace(measured=self._with(measure(x, ())))
        return self.hold(rows, measure)

    def hold(self, rows: Array, measure: Measure) -> Stream:
        """Return the stream with one more result of `waiting_copy`."""
        stream = Stream(self.measured, (*self.waiting, rows), self.waiting_rows + len(rows))
        if batch_is_full(len(stream.waiting), stream.waiting_rows, rows.shape[1]):
            return Stream(stream.sums(measure))
        return stream

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self.waiting_rows + (self.measured.signal.n if self.measured else 0)

    def sums(self, measure: Measure) -> Sums:
        """Return the sums over all chunks, of which there must be at least one."""
        if self.measured and not self.waiting:
            return self.measured
        breaks = list(accumulate(map(len, self.waiting[:-1])))
        return self._with(measure(np.concatenate(self.waiting), breaks))

    def wide_rows(self) -> Array | None:
        """Return all rows, if they are fewer than the columns."""
        if self.measured is None and self.waiting_rows < self.waiting[0].shape[1]:
            return np.concatenate(self.waiting)
        return None

    def _with(self, sums: Sums) -> Sums:
        return self.measured.merge(sums) if self.measured else sums
