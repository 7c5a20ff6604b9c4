"""How much of a time series a fit could use, and what cost the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array, Subset

# Nights and weekends may be absent from a log. Beyond this share of late rows, the times are more
# likely uneven or out of order.
_MANY_LATE = 0.25


class Usage(NamedTuple):
    """Counts over the rows that `Timeline.linked` has marked."""

    given: int
    rows: int
    pairs: int
    late: int
    """Rows whose time does not follow that of the row before."""
    missing: Array
    """The NaNs in each column."""

    @classmethod
    def of(cls, columns: int, linked: Source) -> Usage:
        """Count a block, whose first `columns` columns are the undelayed ones."""
        marks, missing = linked.marks, np.zeros(columns, dtype=np.intp)
        incomplete = Subset(linked.x, np.flatnonzero(marks["new"] & ~marks["complete"]))
        for block in scan_blocks(incomplete):
            missing += np.isnan(incomplete[block][:, :columns]).sum(axis=0)
        counted = marks["new"], marks["weights"], marks["links"], marks["late"] & marks["new"]
        given, rows, pairs, late = (int(np.count_nonzero(mark)) for mark in counted)
        return cls(given, rows, pairs, late, missing)

    def merge(self, other: Usage) -> Usage:
        """Return the counts over both blocks."""
        return Usage._make(mine + theirs for mine, theirs in zip(self, other))  # type: ignore[operator]

    def complaint(self, names: Sequence[str] | None, history: int) -> str | None:
        """Name what has cost most of the pairs, if anything has."""
        used = f"Only {self.pairs:,} pairs of the {self.given:,} rows in X can be used."
        worst = int(self.missing.argmax())
        # A missing value costs the two pairs of its row, and those whose delays reach it.
        cost = self.missing[worst] * (2 + history)
        if 2 * self.pairs < self.given and 2 * cost > self.given - self.pairs:
            name = repr(names[worst]) if names else f"{worst + 1} (X[:, {worst}])"
            return (
                f"{used} Column {name} is missing in {self.missing[worst]:,} rows, more than any "
                "other. Leave it out, or fill it in."
            )
        if self.late > _MANY_LATE * self.given:
            return (
                f"{used} The times of {self.late:,} rows do not follow those before them at the "
                "usual interval. Sort or resample the rows, or pass times=np.arange(len(X)) to "
                "take them as they come."
            )
        return None
