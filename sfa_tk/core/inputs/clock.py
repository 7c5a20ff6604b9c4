"""The one rule for time: the order of the rows, their usual interval, and the steps between them.

The estimators and the file readers all use it, so a log means the same through every interface.
"""

from __future__ import annotations

import math

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array

# Intervals within this factor of one another count as alike. Months and jitter are; one step and
# two are not.
_ALIKE = 1.25
# Jitter explains an interval between these multiples of the usual one. A shorter one belongs to a
# burst of faster rows, and a longer one spans absent rows.
_SHORTEST, _LONGEST = 0.6, 1.5
# The usual interval and the meaning of equal times are judged on a sample of this many rows.
_SAMPLE = 4096
# A sequence is shuffled if more than this share of its intervals runs against the others. Fewer
# are a clock that restarts or wraps.
_SHUFFLED = 0.25
# A line may be logged twice. If more than this share of the rows repeats a time, the clock is
# coarser than the rows, or they come from several machines.
_REPEATED = 0.1
# A sign test is decisive beyond this many standard deviations, even among hundreds of columns.
_DECISIVE = 4.5


class SharedTimes(ValueError):
    """Rows with equal times cannot be put in one order. `row` is such a row's position."""

    def __init__(self, name: str, row: int) -> None:
        super().__init__(name, row)
        self.name, self.row = name, row

    def __str__(self) -> str:
        return (
            f"Many rows of {self.name}, such as row {self.row + 1}, share their time with others "
            "and do not continue them. If they come from several machines, name each row's "
            "machine in groups. To take the rows as they come, pass times=np.arange(len(X))."
        )


def in_time_order(source: Source, direction: float = 1.0) -> tuple[Source, Array | None]:
    """Bring the rows of each group together, and put each sequence in the order of its times.

    A sequence that runs against `direction` is reversed, and a shuffled one is sorted. One whose
    clock only now and then goes back, as when it restarts or wraps, stays as it is.

    Parameters
    ----------
    source : Source
    direction : float
        Positive for the oldest row first, negative for the newest, and 0 for whichever way most
        rows run.

    Returns
    -------
    source : Source
    order : ndarray of shape (rows,) or None
        The position that each row had before, or None if no row has moved.

    Raises
    ------
    SharedTimes
        If the rows of several machines take turns, or shuffled rows share their times.
    """
    order = _by_group(source)
    source = source if order is None else source.reordered(order)
    if source.times is None:
        return source, order
    by_time, shuffled = _by_time(source, direction)
    if by_time is not None:
        source, order = source.reordered(by_time), by_time if order is None else order[by_time]
    repeats = np.flatnonzero(_intervals(source) == 0)
    many = max(1, _REPEATED * len(source)) < len(repeats) < len(source) - 1
    if many and (shuffled or _take_turns(source, repeats)):
        raise SharedTimes(source.name, int(repeats[0] if order is None else order[repeats[0]]))
    return source, order


def _by_group(source: Source) -> Array | None:
    """Return the row numbers that bring the rows of each group together, or None if they are."""
    if source.groups is None:
        return None
    runs = np.flatnonzero(first_rows(source))
    codes = np.unique(source.groups[runs], return_inverse=True)[1]
    # A start ends all groups, so an equal label after it names a new one.
    sequences = np.searchsorted(source.starts, runs, side="right") * len(runs) + codes
    _, first, inverse = np.unique(sequences, return_index=True, return_inverse=True)
    if len(first) == len(runs):
        return None
    return np.argsort(np.repeat(first[inverse], np.diff(runs, append=len(source))), kind="stable")


def _by_time(source: Source, direction: float) -> tuple[Array | None, bool]:
    """Return the row numbers that order each sequence, and whether any had to be sorted."""
    intervals = _intervals(source)
    along, against = intervals > 0, intervals < 0
    direction = direction or float(np.count_nonzero(along) - np.count_nonzero(against)) or 1.0
    along, against = (along, against) if direction > 0 else (against, along)
    if not against.any():
        return None, False
    firsts = np.flatnonzero(first_rows(source))
    ahead, back = (np.add.reduceat(steps, firsts, dtype=np.intp) for steps in (along, against))
    shuffled = np.minimum(ahead, back) > np.maximum(_SHUFFLED * (ahead + back), 1)
    if not (shuffled | (back > ahead)).any():
        return None, False
    owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(source)))
    keys = np.where(back > ahead, -1.0, 1.0)[owners] * np.arange(len(source))
    keys = np.where(shuffled[owners], np.sign(direction) * source.times, keys)
    return np.lexsort((keys, owners)), bool(shuffled.any())


def _take_turns(source: Source, repeats: Array) -> bool:
    """Tell whether the rows with equal times come from several machines, not from a coarse clock.

    With k machines, a row is nearer to the row k places on than to its neighbour. So is a signal
    whose period is one tick, but its neighbour is still nearer than the row half a tick on.
    """
    lengths = _tick_lengths(_intervals(source))
    k = int(np.median(lengths[lengths > 1]))
    rows = repeats[:: max(len(repeats) // _SAMPLE, 1)] - 1
    rows = rows[rows + k < len(source)]
    if not len(rows):
        return False
    own, *later = (np.asarray(source.take(rows + i), np.float64) for i in (0, 1, k // 2, k))
    neighbour, half_tick, whole_tick = (np.abs(other - own) for other in later)
    return bool((_nearer(whole_tick, neighbour) & ~_nearer(neighbour, half_tick)).any())


def _nearer(first: Array, second: Array) -> Array:
    """Tell for each column whether the first distances are clearly smaller, by a sign test."""
    wins, losses = (first < second).sum(axis=0), (first > second).sum(axis=0)
    return wins - losses > _DECISIVE * np.sqrt(wins + losses)


def usual_interval(source: Source) -> float | None:
    """Return the commonest time from one tick to the next. It is negative if the newest is first.

    The median would be two steps or more in a log that lacks most of its rows.
    """
    intervals = _intervals(source)
    if len(intervals) > _SAMPLE:
        # Random rows, unlike every nth, do not fall in step with a pattern of gaps.
        sample = intervals[np.random.default_rng(0).integers(len(intervals), size=_SAMPLE)]
        # A clock that seldom ticks is judged by all rows.
        intervals = sample if np.count_nonzero(np.abs(sample) > 0) > _SAMPLE // 10 else intervals
    intervals = intervals[np.abs(intervals) > 0]
    if not len(intervals):
        return None
    direction = math.copysign(1.0, np.sign(intervals).sum())
    sizes = np.sort(direction * intervals[direction * intervals > 0])
    low, high = np.searchsorted(sizes, [sizes / _ALIKE, sizes * _ALIKE])
    commonest = (high - low).argmax()
    return direction * float(np.median(sizes[low[commonest] : high[commonest]]))


def rows_per_tick(source: Source) -> float:
    """Return how many rows usually share one time. It is above 1 only for a coarse clock."""
    intervals = _intervals(source)
    if np.count_nonzero(intervals == 0) <= _REPEATED * len(source):
        return 1.0
    lengths = _tick_lengths(intervals)
    return float(lengths[~_is_burst(lengths)].mean())


def is_alike(step: float, other: float) -> bool:
    """Tell whether two intervals are the same but for jitter and direction."""
    return 1 / _ALIKE < abs(step / other) < _ALIKE


def steps_between(source: Source, interval: float | None, border: int) -> Array:
    """Return for each row how many steps it comes after the one before, up to `border`.

    The first row of a sequence gets `border`. So does a row at which the clock has gone back, and
    one in a burst of faster rows, whose small differences would make any signal look slow. Other
    rows with equal or unknown times follow each other directly.

    Parameters
    ----------
    source : Source
        In time order.
    interval : float or None
        The time from one tick of the clock to the next. With None, the times are ignored.
    border : int

    Returns
    -------
    ndarray of shape (rows,)
    """
    steps = np.ones(len(source), dtype=np.min_scalar_type(border))
    if interval and source.times is not None:
        elapsed = _intervals(source)
        elapsed /= interval
        # Dates in seconds are rounded, by more than a step if they were sampled at megahertz.
        rounding = np.nan_to_num(np.spacing(abs(source.times[-1]))) / abs(interval)
        late, early = np.flatnonzero(elapsed > _LONGEST + rounding), elapsed < _SHORTEST
        absent = np.rint(elapsed[late]) - 1
        if early.any():
            lengths = _tick_lengths(elapsed)
            steps[early & ((elapsed != 0) | np.repeat(_is_burst(lengths), lengths))] = border
            absent = np.rint(absent * rows_per_tick(source))
        steps[late] = np.minimum(1 + absent, border)
    steps[first_rows(source)] = border
    return steps


def first_rows(source: Source) -> Array:
    """Tell for each row whether it is the first of a sequence or of a run of one group."""
    begins = np.zeros(len(source), dtype=bool)
    if source.groups is not None:
        begins[1:] = source.groups[1:] != source.groups[:-1]
    begins[0] = begins[np.asarray(source.starts, dtype=np.intp)] = True
    return begins


def _intervals(source: Source) -> Array:
    """Return the time to each row from the one before in its sequence, or NaN if it is unknown."""
    if source.times is None:
        return np.zeros(0)
    intervals = np.empty(len(source))
    np.subtract(source.times[1:], source.times[:-1], out=intervals[1:])
    intervals[first_rows(source)] = np.nan
    return intervals


def _tick_lengths(intervals: Array) -> Array:
    """Return the number of rows in each run of equal times."""
    return np.diff(np.flatnonzero(intervals != 0), append=len(intervals))


def _is_burst(lengths: Array) -> Array:
    """Tell for each tick whether it holds far more rows than usual."""
    return lengths > 2 * np.median(lengths) + 1
