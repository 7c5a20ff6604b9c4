"""What the course of a slow feature is like, where a timescale would mislead."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.stats import rankdata

from sfa_tk.core.inputs.views import Array

# Two levels explain this share of a step's variance. Of a ramp's they explain 0.75.
_STEP_SHARE = 0.9
# The ranks of a counter correlate with time at least this much.
_COUNTING = 0.995
# An oscillation has this autocorrelation after one period and after two. With fewer than three
# cycles, a random walk often has it too, so it takes a nearly exact repeat.
_RECURRING, _REPEATING = 0.4, 0.9
# A log shows a timescale if it lasts for ten of them.
_TIMESCALES = 10
# Longer gaps are shortened, and the grid is at most this many times as long as the rows are many.
_SPARSEST = 20


class Course(NamedTuple):
    """A kind of course, with the number that goes with it."""

    kind: str
    """One of "step", "counter", "oscillation", "unresolved", "smooth" and "ordinary"."""
    value: float = 0.0
    """The first row after a step, or in steps an oscillation's period or a smooth decay's time."""


def course_of(y: Array, steps: Array, timescale: float) -> Course:
    """Tell what a feature does over one sequence.

    Parameters
    ----------
    y : ndarray of shape (rows,)
        In the order of time. NaN is a gap.
    steps : ndarray of shape (rows,)
        Each row's time, counted in usual intervals. It does not fall.
    timescale : float
        In steps, as the differences of linked rows suggest it.

    Returns
    -------
    Course
    """
    rows = np.flatnonzero(~np.isnan(y))
    if len(rows) < _TIMESCALES or not np.ptp(y[rows]):
        return Course("ordinary")
    y, steps, count = y[rows] - y[rows].mean(), steps[rows] - steps[rows[0]], len(rows)
    before = np.arange(1, count)
    explained = np.cumsum(y)[:-1] ** 2 * count / (before * (count - before)) / (y @ y)
    if explained.max() > _STEP_SHARE:
        return Course("step", rows[explained.argmax() + 1])
    if abs(np.corrcoef(rankdata(y), np.arange(count))[0, 1]) > _COUNTING:
        return Course("counter")
    # On an even grid, with zeros in the gaps, spectra give the sums over all pairs of rows.
    cells = np.rint(np.cumsum(np.minimum(np.diff(steps, prepend=0), count))).astype(np.intp)
    cells = cells[cells < _SPARSEST * count]
    span = cells[-1] + 1
    size = fft.next_fast_len(max(2 * span, min(64 * span, 1 << 18)), real=True)
    power, presence = (
        np.abs(fft.rfft(np.bincount(cells, weights), size)) ** 2
        for weights in (y[: len(cells)], None)
    )
    products, pairs = (fft.irfft(spectrum, size)[:span] for spectrum in (power, presence))
    correlation = np.divide(products, pairs * y.var(), out=np.full(span, np.nan), where=pairs > 0.5)
    period = size / (1 + power[1:].argmax())
    if 2 * period < span - 1:
        half, once, twice = correlation[np.rint(period * np.array([0.5, 1, 2])).astype(np.intp)]
        recurs = once > _REPEATING or (3 * period <= span and min(once, twice) > _RECURRING)
        if recurs and not half > once - _RECURRING:
            return Course("oscillation", period)
    if _TIMESCALES * timescale < span:
        return Course("ordinary")
    decay = int(np.append(correlation < 1 / np.e, True).argmax())
    return Course("smooth", decay) if _TIMESCALES * decay < span else Course("unresolved")
