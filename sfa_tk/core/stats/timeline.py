"""The graph of a time series. Gaps, times, groups and weights all become weights on it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.gaps import complete_rows
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Subset, Table
from sfa_tk.core.spaces.delays import Delayed
from sfa_tk.core.stats.clock import (
    first_rows,
    sequence_order,
    steps_between,
    turned_order,
    usual_interval,
    warn_of_other_pace,
)
from sfa_tk.core.stats.moments import harmonic_mean


class Timeline(NamedTuple):
    """Links each row to the one `lag` steps later in its sequence, if both are usable.

    A row is usable if it and the `delays` rows that are added to it lie in one *stretch*: rows
    that follow each other directly, hold no NaN and have some weight.
    """

    lag: int = 1
    delays: int = 0
    delay_step: int = 1
    interval: float | None = None
    """The time of one step, once times have been seen."""

    @property
    def history(self) -> int:
        """How many rows before a row must lie in its stretch."""
        return self.delays * self.delay_step

    @property
    def memory(self) -> int:
        """How many earlier rows it takes to know the links of the next, and who had none yet."""
        return 2 * self.lag + self.history

    def arranged(self, source: Source) -> tuple[Timeline, Source, Array | None]:
        """Return the timeline with its interval, the rows sequence by sequence, and their order."""
        order = sequence_order(source)
        source = source if order is None else source.reordered(order)
        return self._replace(interval=self.interval or usual_interval(source)), source, order

    def aligned(self, source: Source) -> tuple[Timeline, Source, Array | None]:
        """Arrange whole sequences for a fitted model, each in the model's direction of time."""
        timeline, source, order = self.arranged(source)
        warn_of_other_pace(source, self.interval)
        turned = turned_order(source, timeline.interval)
        if turned is None:
            return timeline, source, order
        return timeline, source.reordered(turned), turned if order is None else order[turned]

    def forward(self, source: Source) -> Timeline:
        """Return the timeline with an interval in which time advances, if there are times."""
        interval = self.arranged(source)[0].interval
        return self._replace(interval=interval and abs(interval))

    def linked(self, source: Source) -> Source:
        """Return arranged rows, with their delays, and the marks for a `Chain`.

        A link weighs the harmonic mean of its rows. A row without any link has no weight,
        since its variance would make noise look slow.
        """
        return source.map(self._linked_block, self.memory)

    def _linked_block(self, source: Source) -> Source:
        steps = steps_between(source, self.interval, self.lag + 1)
        complete, given = complete_rows(source.x, source.name), source.marks.get("weights")
        usable = complete if given is None else complete & (given > 0)
        if self.delays:
            usable = usable & (ages(usable, steps) >= self.history)
        rows: Any = slice(None)
        x, follows = self.delayed(source.x), steps[1:] == 1
        if self.lag > 1:
            rows, follows = self._strands(steps)
            x = Subset(x, rows)
        usable = usable[rows]
        links = np.append(follows & usable[:-1] & usable[1:], False)
        weights = _ends(links)
        new = ~source.marks.get("context", np.zeros(len(source), dtype=bool))[rows]
        if not new.all():
            # A link into the context was counted earlier, and so were the rows at its ends.
            earlier = links & ~np.roll(new, -1)
            links, weights = links & ~earlier, weights & ~_ends(earlier)
        if given is not None:
            given, present = given[rows], links[:-1]
            links, weights = np.zeros(len(given)), np.where(weights, given, 0.0)
            np.copyto(links[:-1], harmonic_mean(given[:-1], given[1:]), where=present)
        late = (steps > 1) & ~first_rows(source)
        marks = {"weights": weights, "links": links, "new": new, "late": late[rows]}
        return replace(source, x=x, marks={**marks, "complete": complete[rows]})

    def _strands(self, steps: Array) -> tuple[Array, Array]:
        """Return the rows in an order in which partners are neighbours, and which of those are.

        Differences at a lag are first differences within each of `lag` interleaved strands.
        """
        positions = np.cumsum(steps, dtype=np.intp)
        # Strands end with their sequence, so that neighbours in this order are near in memory.
        strands = np.cumsum(steps > self.lag) * self.lag + positions % self.lag
        # Small integers let NumPy use its radix sort.
        rows = np.argsort(strands.astype(np.min_scalar_type(strands.max())), kind="stable")
        return rows, np.diff(positions[rows]) == self.lag

    def delayed(self, x: Table) -> Table:
        """Return the rows with their delays."""
        return Delayed(x, self.delays, self.delay_step) if self.delays else x

    def tail(self, source: Source) -> Source:
        """Return the last rows of each open sequence of arranged rows, as the context of more."""
        start = source.starts[-1] if len(source.starts) else 0
        rows = np.arange(max(start, len(source) - self.memory), len(source))
        if "groups" in source.marks:
            # A row is among the last of its group if the one `memory` rows on is of another.
            groups = source.marks["groups"][start:]
            ending = np.flatnonzero(groups[: -self.memory] != groups[self.memory :])
            rows = np.append(start + ending, rows)
        marks = {key: mark[rows] for key, mark in source.marks.items()}
        return Source(source.take(rows), source.name, {**marks, "context": rows >= 0})


def ages(usable: Array, steps: Array) -> Array:
    """Return for each row how many rows of its stretch come before it."""
    follows = (steps == 1) & usable & np.roll(usable, 1)
    rows = np.arange(len(usable))
    return rows - np.maximum.accumulate(rows * ~follows)


def _ends(links: Array) -> Array:
    """Tell for each row whether a link starts or ends in it."""
    ends = links.copy()
    ends[1:] |= links[:-1]
    return ends
