"""The statistics of new rows, in blocks or one at a time, with the same result up to rounding."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import refuse_overflow, row_blocks
from sfa_tk.core.inputs.views import Array, Delayed, Table
from sfa_tk.core.monitor.memory import (
    BEND,
    FORGOTTEN,
    NEWEST,
    SPAN,
    compressed,
    repeats,
    running_sums,
)
from sfa_tk.core.monitor.model import WINDOW, Monitor, State
from sfa_tk.core.runtime.threads import share

# In a step without any value, an average keeps this share of itself. It fades half as fast as
# usual, so that a logger that skips rows costs little sensitivity.
_FADE = 1 - NEWEST / 2
# A block's temporaries hold about this many numbers each, and stay in the cache.
_BLOCK_CELLS = 1 << 18


class Watched(NamedTuple):
    """A block of rows, as the monitor saw it. Each array has a row for each of them."""

    rows: slice
    values: Array
    """The statistics. NaN for a row without any value."""
    readings: Array
    """The sensor values as they were given."""
    missing: Array
    """True for each value that is missing, unless its sensor is shelved."""
    centred: Array
    """The rows less their mean. What is missing, frozen or shelved is filled in."""
    outputs: Array
    averages: Array
    """The channels' running means, and then their running mean squares."""
    frozen: Array
    """Each sensor's repeats, as a share of what is allowed."""
    state: State
    """After the last row."""


def advance(monitor: Monitor, state: State, x: Table, steps: Array) -> tuple[Array, Any, State]:
    """Return the statistics of rows that arrive live, their missing values, and the next state.

    A single row is 1-D, and so are its results. The parameters are those of `watch`.
    """
    single = len(x.shape) == 1
    if single and steps[0] == 1 and (found := _watch_row(monitor, state, x[:])):
        return found[0], 0, found[1]
    values, missing = [], []
    for seen in watch(monitor, state, x[:][None] if single else x, steps):
        values.append(seen.values)
        missing.append(seen.missing.sum(axis=1))
    rows = 0 if single else slice(None)
    return np.concatenate(values)[rows], np.concatenate(missing)[rows], seen.state


def _watch_row(monitor: Monitor, state: State, row: Array) -> tuple[Array, State] | None:
    """Return the statistics of the next row and the state, or None if a value must be filled in."""
    window = np.concatenate((row, state.history))
    if not math.isfinite(np.vdot(window, window)) or np.count_nonzero(monitor.shelved):
        return None
    sensors, channels = len(row), monitor.channels
    outputs = (window - monitor.mean).dot(monitor.weights)
    terms, same = _terms(monitor, outputs), row == state.known
    kept = np.concatenate((terms, terms * terms, same))
    memory = kept * monitor.gains
    kept[:-sensors] = 1 - NEWEST
    memory += kept * state.memory
    peaks = np.maximum.reduceat(np.abs(memory), (0, channels, 2 * channels))
    if peaks[-1] > 1:
        return None
    values = np.concatenate(((outputs * outputs).dot(monitor.members), peaks))
    return values, State(window[:-sensors], memory, window[:sensors])


def watch(monitor: Monitor, state: State, x: Table, steps: Array) -> Iterator[Watched]:
    """Go through the rows of `x` in blocks.

    Parameters
    ----------
    monitor : Monitor
    state : State
        Before the first row.
    x : Table of shape (rows, sensors)
        NaN marks a missing value.
    steps : ndarray of shape (rows,)
        How many steps each row comes after the one before. `FORGOTTEN` starts a new sequence.

    Yields
    ------
    Watched
    """
    for rows in blocks(len(x), len(monitor.members)):
        seen = _watch_block(monitor, state, x, steps, rows)
        state = seen.state
        yield seen


def watch_on_threads(
    monitor: Monitor, x: Table, steps: Array, keep: Callable[[Watched], None]
) -> None:
    """Call `keep` for each block that `watch` would yield from a fresh state, in any order."""

    def work(own: Iterator[slice]) -> None:
        first = next(own, slice(0, 1))
        # The averages need only the last rows before this thread's, but a run of repeats may be
        # as long as the log.
        state, warm = State.fresh(monitor), max(first.start - 2 * FORGOTTEN, 0)
        for rows in blocks(warm, monitor.sensors):
            counts, known = _repeats(monitor, state, x[rows], steps[rows])
            memory = np.append(state.memory[: -monitor.sensors], counts[-1])
            state = State(state.history, memory, known)
        if first.start:
            state = _watch_block(monitor, state, x, steps, slice(warm, first.start)).state
        for rows in chain([first], own):
            seen = _watch_block(monitor, state, x, steps, rows)
            state = seen.state
            keep(seen)

    share(work, blocks(len(x), len(monitor.members)))


def blocks(rows: int, columns: int) -> list[slice]:
    """Cut the rows of a table into slices that are quick to work on."""
    return row_blocks(rows, SPAN * (1 + _BLOCK_CELLS // (SPAN * columns)))


def _watch_block(monitor: Monitor, state: State, x: Table, steps: Array, rows: slice) -> Watched:
    readings, steps = np.asarray(x[rows], dtype=np.float64), steps[rows]
    sensors, channels = monitor.sensors, monitor.channels
    unknown = np.isnan(readings) | monitor.shelved
    present = np.where(unknown, 0.0, readings) if unknown.any() else readings
    if not math.isfinite(np.vdot(present, present)):
        refuse_overflow(x, "X", gaps=True)
    missing = unknown & ~monitor.shelved
    blank = unknown.all(axis=1) if unknown.any() else unknown[:, 0].copy()
    counts, known = _repeats(monitor, state, readings, steps)
    frozen = counts * ~unknown
    if not monitor.format_2:
        # A frozen sensor says nothing about the process, and must not hide what the others say.
        unknown |= frozen > 1

    kept = np.where(blank, _FADE, 1 - NEWEST) * _FADE ** (steps - 1.0) * (steps < FORGOTTEN)
    broken = (steps != 1) | blank
    if monitor.format_2:
        kept[broken] = 0.0
    known_readings = np.where(unknown, np.nan, readings) if unknown.any() else readings
    windows = _windows(known_readings, state.history, broken)
    history = windows[-1, :-sensors].copy()
    windows -= monitor.mean
    outputs = completed(monitor, windows) @ monitor.weights
    terms = _terms(monitor, outputs)
    added = np.empty((len(terms), 2 * channels))
    np.multiply(terms, monitor.gains[:channels], out=added[:, :channels])
    np.multiply(np.square(terms), monitor.gains[channels:-sensors], out=added[:, channels:])
    averages = running_sums(added, kept, state.memory[:-sensors])

    peaks = np.maximum.reduceat(np.abs(averages), (0, channels), axis=1)
    longest = frozen.max(axis=1) if frozen.any() else frozen[:, 0]
    summed = slice(-sensors if monitor.format_2 else -channels)
    sums = monitor.members[summed].T @ np.square(outputs[:, summed]).T
    # Each statistic is contiguous, which makes the largest of them quick to find.
    values = np.vstack([sums, *peaks.T, longest]).T
    values[blank] = np.nan
    state = State(history, np.append(averages[-1], counts[-1]), known)
    centred = windows[:, :sensors]
    return Watched(rows, values, readings, missing, centred, outputs, averages, frozen, state)


def _terms(monitor: Monitor, outputs: Array) -> Array:
    """Return the channels as they enter the averages."""
    channels = outputs[..., -monitor.channels :]
    return channels.clip(-BEND, BEND) if monitor.format_2 else compressed(channels)


def _repeats(monitor: Monitor, state: State, block: Array, steps: Array) -> tuple[Array, Array]:
    restarts = steps != 1 if monitor.format_2 else steps == FORGOTTEN
    start, gains = state.memory[-monitor.sensors :], monitor.gains[-monitor.sensors :]
    return repeats(block, restarts, state.known, start, gains, not monitor.format_2)


def _windows(block: Array, history: Array, broken: Array) -> Array:
    """Put each row beside the two before it, with NaN for those that lie before a gap."""
    sensors = block.shape[1]
    rows = np.concatenate([history.reshape(-1, sensors)[::-1], block])
    windows = Delayed(rows, WINDOW - 1, 1)[WINDOW - 1 :]
    windows[broken, sensors:] = np.nan
    windows[1:][broken[:-1], 2 * sensors :] = np.nan
    return windows


def completed(monitor: Monitor, centred: Array) -> Array:
    """Fill each NaN in centred windows with its likeliest value, given the rest. Works in place.

    For a Gaussian process this is the conditional mean. It varies less than the value that it
    stands for, so the limits hold for missing sensors and for the first rows after a gap.
    """
    unknown = np.isnan(centred)
    if not unknown.any():
        return centred
    centred[unknown] = 0.0
    patterns: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(unknown.any(axis=1)).tolist():
        patterns.setdefault(unknown[row].tobytes(), []).append(row)
    for rows in patterns.values():
        # Least squares, with the unknowns scaled alike whatever the sensors' units.
        columns = np.flatnonzero(unknown[rows[0]])
        effects = monitor.surprise[columns]
        sizes = np.abs(effects).max(axis=1)
        sizes[sizes == 0] = np.inf
        inverse = np.linalg.pinv(effects / sizes[:, None]) / sizes
        centred[np.array(rows)[:, None], columns] = -centred[rows] @ monitor.surprise @ inverse
    return centred
