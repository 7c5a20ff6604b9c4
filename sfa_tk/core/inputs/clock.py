"""From groups and times to the order of the rows, and the number of steps between them."""

from __future__ import annotations

import math
import warnings

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array

# Intervals within this factor of one another count as alike. Months and jitter are; one step and
# two are not.
_ALIKE = 1.25
# The usual interval is judged by about so many.
_SAMPLE = 4096
# Fewer rows may be far apart because of gaps, and do not show the pace of their clock.
_ENOUGH_ROWS = 20


def sequence_order(source: Source) -> Array | None:
    """Return the row numbers that bring the rows of each group together, or None if they are."""
    groups = source.groups
    if groups is None:
        return None
    runs = np.flatnonzero(first_rows(source))
    codes = np.unique(groups[runs], return_inverse=True)[1]
    # A start ends all groups, so an equal label after it names a new one.
    sequences = np.searchsorted(source.starts, runs, side="right") * len(runs) + codes
    _, first, inverse = np.unique(sequences, return_index=True, return_inverse=True)
    if len(first) == len(runs):
        return None
    return np.argsort(np.repeat(first[inverse], np.diff(runs, append=len(source))), kind="stable")


def turned_order(source: Source, interval: float | None) -> Array | None:
    """Return the row numbers that reverse each sequence whose clock runs against `interval`.

    That is None if no clock does. The rows of each group must be together.
    """
    if not interval or source.times is None:
        return None
    begins = first_rows(source)
    elapsed = np.diff(source.times, prepend=np.nan) / interval
    # A clock that restarts jumps back by many steps, and one that runs backwards by one.
    back = (elapsed < 0) & (elapsed > -1.5) & ~begins
    if not back.any():
        return None
    firsts = np.flatnonzero(begins)
    turned = np.add.reduceat(back.astype(np.intp) - ((elapsed > 0) & ~begins), firsts) > 0
    if not turned.any():
        return None
    lengths, rows = np.diff(firsts, append=len(source)), np.arange(len(source))
    mirrored = np.repeat(2 * firsts + lengths - 1, lengths) - rows
    return np.where(np.repeat(turned, lengths), mirrored, rows)


def warn_of_other_pace(source: Source, interval: float | None) -> None:
    """Warn if the rows are not sampled at the `interval` that a model has learnt from."""
    usual = usual_interval(source) if interval and len(source) >= _ENOUGH_ROWS else None
    if interval and usual and not 1 / _ALIKE < abs(usual / interval) < _ALIKE:
        warnings.warn(
            f"The rows of X are usually {abs(usual):g} apart in time (dates count in seconds), "
            f"but the training rows were {abs(interval):g} apart, and the model holds only for "
            "that step. Resample X, or pass times in the unit of training.",
            stacklevel=2,
        )


def usual_interval(source: Source) -> float | None:
    """Return the commonest time from a row to the next, which is negative if the newest is first.

    The median would be two steps or more in a log that lacks most of its rows.
    """
    if source.times is None:
        return None
    times, begins = source.times, first_rows(source)
    # Random rows, unlike every nth, do not fall in step with a pattern of gaps.
    few = len(times) <= _SAMPLE
    sampled = None if few else np.random.default_rng(0).integers(len(times), size=_SAMPLE)
    for rows in (sampled, None):
        rows = np.flatnonzero(~begins) if rows is None else rows[~begins[rows]]
        intervals = times[rows] - times[rows - 1]
        intervals = intervals[np.abs(intervals) > 0]
        # A clock that seldom ticks is judged by all rows.
        if few or len(intervals) > _SAMPLE // 10:
            break
    if not len(intervals):
        return None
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
    if interval and source.times is not None:
        times = source.times
        elapsed = np.diff(times)
        elapsed /= interval
        # Dates in seconds are rounded, by more than a step if they were sampled at megahertz.
        rounding = np.nan_to_num(np.spacing(abs(times[-1]))) / abs(interval)
        unusual = np.flatnonzero((elapsed < 0) | (elapsed > 1.5 + rounding))
        counted = np.minimum(np.rint(elapsed[unusual]), border)
        steps[1 + unusual] = np.where(elapsed[unusual] < 0, border, counted)
    steps[first_rows(source)] = border
    return steps


def first_rows(source: Source) -> Array:
    """Tell for each row whether it is the first of a sequence or of a run of one group."""
    begins = np.zeros(len(source), dtype=bool)
    if source.groups is not None:
        begins[1:] = source.groups[1:] != source.groups[:-1]
    begins[[0, *source.starts]] = True
    return begins
