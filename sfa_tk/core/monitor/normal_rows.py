"""The normal rows that a monitor learns from: a sample of bounded size, which later rows join."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.timeline import Timeline, Usage, ages
from sfa_tk.core.inputs.clock import steps_between
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import complete_rows
from sfa_tk.core.inputs.views import Array, Delayed, Subset, Table
from sfa_tk.core.monitor.memory import FORGOTTEN, repeats
from sfa_tk.core.monitor.model import WINDOW
from sfa_tk.core.monitor.watch import blocks

# The sample has at most this many windows. At a rate of 1% they hold 500 alarms.
MOST_WINDOWS = 50_000
# They are taken in runs that are far longer than the memory of the running averages.
_RUN = 250


class NormalRows(NamedTuple):
    """A sample of the normal rows, and what only all of them can show."""

    rows: Array
    """Shape (rows, sensors)."""
    weights: Array
    """Shape (rows,): of the window that ends in each row, or 0 if the row is only history."""
    batches: Array
    """Shape (rows,): 0 for the rows of the first fit, 1 for those accepted next, and so on."""
    rests: Array
    """Shape (sensors,): the most repeats of a value in a row."""
    eps: Array
    """Shape (sensors,): the machine epsilon of the dtype in which each column arrived."""
    seen: int
    """The number of complete windows, sampled or not."""

    def joined(self, new: NormalRows) -> NormalRows:
        """Add further rows. They get up to half of the room, however many the old ones are."""
        old_count, new_count = (int(np.count_nonzero(own.weights)) for own in (self, new))
        room = min(new_count, MOST_WINDOWS - min(old_count, MOST_WINDOWS // 2))
        new = new._replace(batches=new.batches + self.batches.max() + 1)
        parts = _thinned(*self[:3], MOST_WINDOWS - room), _thinned(*new[:3], room)
        rows, weights, batches = map(np.concatenate, zip(*parts))
        rests, eps = np.maximum(self.rests, new.rests), np.maximum(self.eps, new.eps)
        return NormalRows(rows, weights, batches, rests, eps, self.seen + new.seen)


def windows_of(rows: Table, ends: Array) -> Table:
    """Return the windows that end in some rows, without reading them."""
    return Subset(Delayed(rows, WINDOW - 1, 1), ends)


def windows_needed(sensors: int, rate: float) -> int:
    """Return the fewest complete windows from which a monitor is of any use.

    Each stretch's model needs clearly more rows than sensors. A rarer alarm needs more rows too,
    but not in proportion, because the limits are widened.
    """
    return max(2 * sensors, math.ceil(5 / math.sqrt(rate)))


def normal_rows(
    source: Source, timeline: Timeline, needed: int, names: Sequence[str] | None
) -> NormalRows:
    """Sample the complete windows of some normal rows.

    Parameters
    ----------
    source : Source
        In memory, and arranged by `timeline`. A row of weight zero is left out.
    timeline : Timeline
    needed : int
        Fewer complete windows are refused.
    names : list of str or None
        What messages call the columns.

    Returns
    -------
    NormalRows
    """
    steps = steps_between(source, timeline.interval, FORGOTTEN)
    weights = np.ones(len(source)) if source.weights is None else source.weights
    usable = ages(complete_rows(source.x, source.name) & (weights > 0), steps) >= WINDOW - 1
    count = int(np.count_nonzero(usable))
    if count < max(needed, np.count_nonzero(weights) / 2):
        # A window is a pair of rows with their delays.
        pairs = timeline._replace(delays=WINDOW - 2)
        loss = Usage.of(pairs.linked(source)).complaint(names, pairs.history)
        if count < needed:
            raise ValueError(
                f"This monitor needs at least {needed + WINDOW - 1} consecutive rows without a "
                f"missing value or a zero weight, and {WINDOW - 1} more for each gap or further "
                f"sequence. X has {len(source)} samples, which count as "
                f"{count and count + WINDOW - 1}. {loss or 'Pass more normal rows.'}"
            )
        # Rows without any value, like those of weight zero, are left out on purpose.
        blank = [np.isnan(source.x[rows]).all(axis=1) for rows in blocks(*source.x.shape)]
        if loss and count < np.count_nonzero(weights[~np.concatenate(blank)]) / 2:
            warnings.warn(loss, stacklevel=5)

    known, counts = np.full(source.columns, np.nan), np.zeros((1, source.columns))
    rests = counts[0]
    for rows in blocks(len(source), source.columns):
        restarts = (steps[rows] == FORGOTTEN) | (weights[rows] == 0)
        counts, known = repeats(source.x[rows], restarts, known, counts[-1], 1.0, bridge=True)
        rests = np.maximum(rests, counts.max(axis=0))
    sample = _thinned(source.x, weights * usable, np.zeros(len(source), np.intp), MOST_WINDOWS)
    return NormalRows(*sample, rests, np.full(source.columns, source.eps), count)


def _thinned(x: Table, weights: Array, batches: Array, room: int) -> tuple[Array, Array, Array]:
    """Return the rows, weights and batches of at most `room` windows, in evenly spaced runs."""
    ends = np.flatnonzero(weights)
    if len(ends) > room:
        runs = math.ceil(room / _RUN)
        starts = np.linspace(0, len(ends) - room // runs, runs).astype(np.intp)
        ends = ends[(starts[:, None] + np.arange(room // runs)).ravel()]
    rows = np.unique(ends - np.arange(WINDOW)[:, None])
    return np.array(x[rows], dtype=np.float64), weights[rows] * np.isin(rows, ends), batches[rows]
