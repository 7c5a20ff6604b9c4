"""Stretches of a time series that join up, keeping the differences across their borders."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table, require_finite, row_view
from sfa_tk.core.runtime.progress import Progress, no_progress
from sfa_tk.core.spaces.space import Polynomial, Space, typical_row
from sfa_tk.core.spaces.whitening import Whitening
from sfa_tk.core.stats.accumulate import sequence_sums
from sfa_tk.core.stats.differences import FIRST_ORDER
from sfa_tk.core.stats.moments import Sums
from sfa_tk.core.stats.stream import Stream


class Piece(NamedTuple):
    """Consecutive rows, which start a sequence or continue the last one."""

    rows: Any
    """A table, or `Blocks`."""
    name: str
    starts: bool = True
    copied: bool = False
    """Whether the rows came from `waiting_copy`."""


class Segment(NamedTuple):
    """The sums of a stretch, and its first and last `lag` rows."""

    sums: Sums
    head: Array
    tail: Array


class Lagged(NamedTuple):
    """Measures the monomials of the components of `frame`, or the raw columns if it is None."""

    frame: Whitening | None
    degree: int
    lag: int

    def sums(self, sequences: Iterable[Piece], progress: Progress = no_progress) -> Sums:
        """Measure separate sequences."""
        stream = Stream()
        for x, name, _, copied in sequences:
            measure = partial(self._measure, name, progress)
            if self.lag == 1:
                stream = stream.hold(x, measure) if copied else stream.add(x, measure)
                continue
            require_finite(x, name)  # here the row numbers are still the user's
            # Differences at a lag are first differences within each of `lag` interleaved strands.
            for start in range(min(self.lag, len(x))):
                stream = stream.add(row_view(x, slice(start, None, self.lag)), measure)
        return stream.sums(measure)

    def segment(self, x: Table, name: str) -> Segment:
        """Measure one stretch."""
        return Segment(self.sums([Piece(x, name)]), *self.ends(x))

    def ends(self, x: Table) -> tuple[Array, Array]:
        """Return copies of the first and the last `lag` rows."""
        return np.array(x[: self.lag], np.float64), np.array(x[-self.lag :], np.float64)

    def join(self, first: Segment, second: Segment) -> Segment:
        """Return the stretch in which `second` follows `first`."""
        sums = first.sums.merge(second.sums)
        border = np.concatenate([first.tail, second.head])
        if len(border) > self.lag:
            across = self.sums([Piece(border, "X")]).differences
            sums = Sums(sums.signal, sums.differences + across)
        head = np.concatenate([first.head, second.head])[: self.lag]
        return Segment(sums, head, np.concatenate([first.tail, second.tail])[-self.lag :])

    def _measure(self, name: str, progress: Progress, x: Table, breaks: Sequence[int]) -> Sums:
        frame = self.frame
        space = Polynomial(frame.mean, frame.W, self.degree) if frame else Space(typical_row(x))
        return sequence_sums(space, x, name, FIRST_ORDER, breaks, progress)
