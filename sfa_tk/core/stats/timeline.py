"""The graph of a time series: which rows count, and which are linked."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Subset


class Timeline(NamedTuple):
    """Links each row to the one `lag` steps later in its sequence."""

    lag: int = 1

    @property
    def memory(self) -> int:
        """How many earlier rows it takes to know the links of the next, and who had none yet."""
        return 2 * self.lag

    def link(self, source: Source) -> Source:
        """Return the rows with the marks for a `Chain`. A row without a link has no weight."""
        steps = np.ones(len(source), dtype=np.intp)
        steps[list(source.starts)] = self.lag + 1
        positions = np.cumsum(steps)
        # Differences at a lag are first differences within each of `lag` interleaved strands.
        order = np.lexsort((positions % self.lag, np.cumsum(steps > self.lag)))
        links = np.append(np.diff(positions[order]) == self.lag, False)
        old = links & np.roll(order < source.context, -1)
        links &= ~old
        weights = (links | np.roll(links, 1)) & ~(old | np.roll(old, 1))
        x = source.x if self.lag == 1 else Subset(source.x, order)
        return replace(source, x=x, marks={"weights": weights, "links": links})

    def tail(self, source: Source) -> Source:
        """Return the last rows, as the context of those that come next."""
        rows = np.arange(max(len(source) - self.memory, 0, *source.starts[-1:]), len(source))
        return Source(source.take(rows), source.name, context=len(rows))
