"""From groups and times to the order of the rows, and the number of steps between them."""

from __future__ import annotations

import math

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array

# Intervals within this factor of one another count as alike. Months and jitter are; one step and
# two are not.
_ALIKE = 1.25
# The usual interval is judged by about so many.
_SAMPLE = 4096


def sequence_order(source: Source) -> Array | None:
    """Return the row numbers that bring the rows of each group together, or None if they are."""
    groups = source.marks.get("groups")
    if groups is None:
        return None
    runs = np.flatnonzero(_begins(source))
    codes = np.unique(groups[runs], return_inverse=True)[1]
    # A start ends all groups, so an equal label after it names a new one.
    sequences = np.searchsorted(source.starts, runs, side="right") * len(runs) + codes
    _, first, inverse = np.unique(sequences, return_index=True, return_inverse=True)
    if len(first) == len(runs):
        return None
    return np.argsort(np.repeat(first[inverse], np.diff(runs, append=len(source))), kind="stable")


def usual_interval(source: Source) -> float | None:
    """Return the commonest time from a row to the next, which is negative if the newest is first.

    The median would be two steps or more in a log that lacks most of its rows.
    """
    if "times" not in source.marks:
        return None
    intervals = np.diff(source.marks["times"])[~_begins(source)[1:]]
    intervals = intervals[np.abs(intervals) > 0]
    if not len(intervals):
        return None
    # An irregular stride does not fall in step with a pattern of gaps.
    if len(intervals) > _SAMPLE:
        intervals = intervals[np.random.default_rng(0).integers(len(intervals), size=_SAMPLE)]
    direction = math.copysign(1.0, np.sign(intervals).sum())
    sizes = np.sort(direction * intervals[direction * intervals > 0])
    low, high = np.searchsorted(sizes, [sizes / _ALIKE, sizes * _ALIKE])
    commonest = (high - low).argmax()
    return direction * float(np.median(sizes[low[commonest] : high[commonest]]))


def steps_between(source: Source, interval: float | None, border: int) -> Array:
    """Return for each row how many steps it comes after the one before, up to `border`.

    The first row of a sequence gets `border`, and so does one at which the clock has gone back.
    Rows with equal or unknown times follow each other directly.
    """
    steps = np.ones(len(source), dtype=np.min_scalar_type(border))
    if interval and "times" in source.marks:
        times = source.marks["times"]
        elapsed = np.diff(times) / interval
        # Dates in seconds are rounded, by more than a step if they were sampled at megahertz.
        rounding = np.nan_to_num(np.spacing(abs(times[-1]))) / abs(interval)
        unusual = np.flatnonzero((elapsed < 0) | (elapsed > 1.5 + rounding))
        counted = np.minimum(np.rint(elapsed[unusual]), border)
        steps[1 + unusual] = np.where(elapsed[unusual] < 0, border, counted)
    steps[_begins(source)] = border
    return steps


def _begins(source: Source) -> Array:
    """Tell for each row whether it is the first of a sequence or of a run of one group."""
    begins = np.zeros(len(source), dtype=bool)
    if "groups" in source.marks:
        begins[1:] = source.marks["groups"][1:] != source.marks["groups"][:-1]
    begins[[0, *source.starts]] = True
    return begins
