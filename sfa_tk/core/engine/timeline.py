"""The graph of a time series. Gaps, times, groups and weights all become weights on it."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.graphs import Chain, Lagged
from sfa_tk.core.engine.moments import harmonic_mean
from sfa_tk.core.inputs.clock import (
    first_rows,
    in_time_order,
    is_alike,
    rows_per_tick,
    steps_between,
    usual_interval,
)
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import scan, scan_blocks
from sfa_tk.core.inputs.views import Array, Delayed, Subset, Table

# Fewer rows may be far apart because of gaps, and do not show the pace of their clock.
_ENOUGH_ROWS = 20

# A timeline, rows in time order, and the position that each had before, or None if none moved.
Arranged = tuple["Timeline", Source, Array | None]


class Timeline(NamedTuple):
    """Links each row to the one `lag` steps later in its sequence, if both are usable.

    A row is usable if it and the `delays` rows that are added to it lie in one *stretch*: rows
    that follow each other directly, hold no NaN and have some weight.
    """

    lag: int = 1
    delays: int = 0
    delay_step: int = 1
    interval: float | None = None
    """The time from one tick of the clock to the next, once times have been seen."""
    rows_per_tick: float = 1.0

    @property
    def history(self) -> int:
        """How many rows before a row must lie in its stretch."""
        return self.delays * self.delay_step

    @property
    def memory(self) -> int:
        """How many earlier rows it takes to know the links of the next, and who had none yet."""
        return 2 * self.lag + self.history

    @property
    def graph(self) -> Chain:
        """The graph over the rows that `linked` returns."""
        return Chain() if self.lag == 1 else Lagged(lag=self.lag)

    @property
    def time_step(self) -> float | None:
        """The usual time from one row to the next."""
        return self.interval and abs(self.interval) / self.rows_per_tick

    def arranged(self, source: Source, forward: bool = True) -> Arranged:
        """Put rows in time order, and take the clock's interval from them if it is not known yet.

        Without an interval and without `forward`, a log may keep its newest row first.
        """
        source, order = in_time_order(source, self.interval or float(forward))
        return (
            (self if self.interval or source.times is None else self.paced(source)),
            source,
            order,
        )

    def paced(self, source: Source) -> Timeline:
        """Return the timeline with the pace of these rows, which are in time order."""
        return self._replace(interval=usual_interval(source), rows_per_tick=rows_per_tick(source))

    def is_alike(self, other: Timeline) -> bool:
        """Tell whether both have the same step from row to row, or either has none."""
        return not (self.time_step and other.time_step) or is_alike(self.time_step, other.time_step)

    def aligned(self, source: Source) -> Arranged:
        """Arrange rows for a fitted model, and warn if they have another pace than it has."""
        timeline, source, order = self.arranged(source)
        own = self.paced(source) if self.interval and len(source) >= _ENOUGH_ROWS else self
        if not own.is_alike(self):
            warnings.warn(
                f"The rows of X are usually {own.time_step:g} apart in time (dates count in "
                f"seconds), but the training rows were {self.time_step:g} apart, and the model "
                "holds only for that step. Resample X, or pass times in the unit of training.",
                stacklevel=2,
            )
        # A clock that ticks more often throughout is no burst. A coarser one shows no gaps.
        if own.interval and self.interval and not is_alike(own.interval, self.interval):
            timeline = own if own.is_alike(self) or abs(own.interval / self.interval) < 1 else self
        return timeline, source, order

    def linked(self, source: Source) -> Source:
        """Return arranged rows, with their delays, and the links for `graph`.

        A link weighs the harmonic mean of its rows. A row without any link has no weight,
        since its variance would make noise look slow.
        """
        return source.map(self._linked_block, self.memory)

    def _linked_block(self, source: Source) -> Source:
        lag, given = self.lag, source.weights
        complete, outline = scan(source.x, source.name)
        rows, described = len(source), source.per_row() or any(source.starts)
        if lag == 1 < rows and not (self.delays or described) and complete.all():
            # One unbroken sequence needs no weights, which saves a small fit a fifth of its time.
            usage = Usage(rows, rows, rows - 1, 0, np.zeros(source.columns, dtype=np.intp))
            return Linked(
                source.x, source.name, verbose=source.verbose, usage=usage, outline=outline
            )
        steps = steps_between(source, self.interval, lag + 1)
        usable = complete if given is None else complete & (given > 0)
        if self.delays:
            usable = usable & (ages(usable, steps) >= self.history)
        new = np.ones(len(source), dtype=bool) if source.context is None else ~source.context
        count = np.count_nonzero(new)
        late = np.count_nonzero((steps > 1) & new & ~first_rows(source))
        missing = _missing(Subset(source.x, np.flatnonzero(new & ~complete)))
        x, borders = self.delayed(source.x), steps > lag
        if lag > 1 and ((steps > 1) & ~borders).any():
            # Rows that count for nothing take the places of absent ones, so that partners are
            # always `lag` rows apart.
            grid = np.repeat(np.arange(rows), np.where(borders, 1, steps))
            x, borders, new = Subset(x, grid), borders[grid], new[grid]
            usable = usable[grid] & (np.diff(grid, append=-1) != 0)
            given = None if given is None else given[grid]
        links = np.zeros(len(x), dtype=bool)
        links[:-lag] = _unbroken(borders, lag) & usable[:-lag] & usable[lag:]
        weights = _ends(links, lag)
        if count < len(source):
            # A link into the context was counted earlier, and so were the rows at its ends.
            earlier = links & ~np.roll(new, -lag)
            links, weights = links & ~earlier, weights & ~_ends(earlier, lag)
        rows_used, pairs = np.count_nonzero(weights), np.count_nonzero(links)
        usage = Usage(int(count), int(rows_used), int(pairs), int(late), missing)
        if given is not None:
            present, links, weights = links[:-lag], np.zeros(len(x)), np.where(weights, given, 0.0)
            np.copyto(links[:-lag], harmonic_mean(given[:-lag], given[lag:]), where=present)
        linked = Linked(x, source.name, (), weights, links=links, usage=usage, outline=outline)
        linked.verbose = source.verbose
        return linked

    def delayed(self, x: Table) -> Table:
        """Return the rows with their delays."""
        return Delayed(x, self.delays, self.delay_step) if self.delays else x

    def tail(self, source: Source) -> Source:
        """Return the last rows of each open sequence of arranged rows, as the context of more."""
        start = source.starts[-1] if len(source.starts) else 0
        rows = np.arange(max(start, len(source) - self.memory), len(source))
        if source.groups is not None:
            # A row is among the last of its group if the one `memory` rows on is of another.
            groups = source.groups[start:]
            ending = np.flatnonzero(groups[: -self.memory] != groups[self.memory :])
            rows = np.append(start + ending, rows)
        return replace(
            Source(source.take(rows), source.name, **source.per_row(rows)), context=rows >= 0
        )


def ages(usable: Array, steps: Array) -> Array:
    """Return for each row how many rows of its stretch come before it."""
    follows = (steps == 1) & usable & np.roll(usable, 1)
    rows = np.arange(len(usable))
    return rows - np.maximum.accumulate(rows * ~follows)


def _unbroken(borders: Array, lag: int) -> Array:
    """Tell for each row but the last `lag` whether no border lies between it and its partner."""
    if lag == 1:
        return ~borders[1:]
    passed = np.cumsum(borders, dtype=np.uint32)
    return passed[lag:] == passed[:-lag]


def _ends(links: Array, lag: int) -> Array:
    """Tell for each row whether a link starts or ends in it."""
    ends = links.copy()
    ends[lag:] |= links[:-lag]
    return ends


# Nights and weekends may be absent from a log. Beyond this share of late rows, the times are more
# likely uneven.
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

    @staticmethod
    def of(block: Source) -> Usage:
        """Return the counts over a block of the rows that `Timeline.linked` has returned."""
        assert isinstance(block, Linked)
        return block.usage

    @property
    def are_edges(self) -> bool:
        """Whether no two pairs share a row, as when each sequence is one edge of a graph."""
        return self.rows == 2 * self.pairs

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
                "usual interval. Resample the rows, or pass times=np.arange(len(X)) to "
                "take them as they come."
            )
        return None


@dataclass(eq=False, kw_only=True)
class Linked(Source):
    """A block of rows with their delays and their links."""

    usage: Usage
    outline: Array
    """What `scan` gives for the rows without their delays."""


def _missing(x: Table) -> Array:
    """Count the NaNs in each column."""
    counts = np.zeros(x.shape[1], dtype=np.intp)
    for block in scan_blocks(x):
        counts += np.isnan(x[block]).sum(axis=0)
    return counts
