"""The statistics of new rows, one at a time or in blocks, with the same result to the last bit.

BLAS rounds a row differently when it is part of a matrix product. So every product here is that
of one row with a matrix, and `FeatureMap.apply` is of no use.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import refuse_overflow, row_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.monitor.model import WINDOW, Process, State

# A running average gives this weight to the newest row. A longer memory would find weaker faults,
# but a few hundred training rows would hold too few independent values to set its limit.
NEWEST = 0.1
# Errors enter the averages cut to so many deviations, so one spike raises no lasting alarm.
CLIP = 3.0
# A block's temporaries hold about so many numbers each, and stay in the cache.
_BLOCK_CELLS = 1 << 17


class Watched(NamedTuple):
    """A block of rows, as the monitor saw it."""

    values: Array
    """The statistics. NaN for a row without any value."""
    missing: Array
    """True for each sensor value that is missing."""
    centred: Array
    """The rows less their mean, with what is missing filled in."""
    outputs: Array
    memories: Array
    state: State
    """After the last row."""


def watch_row(
    process: Process, state: State, row: Array, time: float
) -> tuple[Array, State] | None:
    """Return a row's statistics and the next state, or None if its window is not complete."""
    window = np.concatenate((row, state.history))
    if not math.isfinite(np.vdot(window, window)):
        return None
    outputs = (window - process.mean) @ process.weights
    kept, added = _memory_terms(process, window, outputs)
    memory = state.memory * kept + added
    values = np.concatenate(((outputs * outputs) @ process.members, _peaks(process, memory)))
    return values, State(window[: -len(row)], memory, time)


def watch(
    process: Process, state: State, x: Table, name: str, follows: Array
) -> Iterator[tuple[slice, Watched]]:
    """Go through the rows of `x` in blocks.

    Parameters
    ----------
    process : Process
    state : State
        Before the first row.
    x : Table
        NaN marks a missing value.
    name : str
        What error messages call `x`.
    follows : ndarray of bool
        Whether each row directly follows the one before it. If not, the monitor starts afresh.

    Yields
    ------
    rows : slice
    watched : Watched
    """
    for rows in blocks(process, len(x)):
        block = np.asarray(x[rows], dtype=np.float64)
        missing = np.isnan(block)
        present = np.where(missing, 0.0, block)
        if not math.isfinite(np.vdot(present, present)):
            refuse_overflow(x, name, gaps=True)
        blank = missing.all(axis=1)
        continues = follows[rows] & ~blank
        windows = _windows(block, state.history, continues)
        centred = _completed(process, windows - process.mean)
        outputs = _each_row(centred, process.weights)
        values, memories = statistics(process, windows, outputs, state.memory, continues)
        values[blank] = np.nan
        state = State(windows[-1, : -process.sensors].copy(), memories[-1].copy())
        centred = centred[:, : process.sensors]
        yield rows, Watched(values, missing, centred, outputs, memories, state)


def blocks(process: Process, rows: int) -> list[slice]:
    """Cut so many rows into slices that are quick to work on."""
    return row_blocks(rows, 1 + _BLOCK_CELLS // len(process.members))


def statistics(
    process: Process, windows: Array, outputs: Array, memory: Array, continues: Array
) -> tuple[Array, Array]:
    """Return the statistics of consecutive windows, and the memory after each."""
    kept, memories = _memory_terms(process, windows, outputs)
    kept[~continues] = 0.0
    for share, added in zip(kept, memories):
        added += memory * share
        memory = added
    sums = _each_row(outputs * outputs, process.members)
    return np.concatenate((sums, _peaks(process, memories)), axis=1), memories


def _each_row(rows: Array, matrix: Array) -> Array:
    return (rows[:, None, :] @ matrix)[:, 0]


def _memory_terms(process: Process, windows: Array, outputs: Array) -> tuple[Array, Array]:
    """Return the share of each entry of the memory that stays, and what is added to it."""
    sensors, channels = process.sensors, process.channels
    errors = np.minimum(np.maximum(outputs[..., -channels:], -CLIP), CLIP)
    repeats = windows[..., :sensors] == windows[..., sensors : 2 * sensors]
    kept = np.concatenate((errors, errors * errors, repeats), axis=-1)
    added = kept * process.gains
    kept[..., :-sensors] = 1 - NEWEST
    return kept, added


def _peaks(process: Process, memories: Array) -> Array:
    """Return drift, spread and frozen: the largest entry of each part of the memory."""
    channels = process.channels
    return np.maximum.reduceat(np.abs(memories), (0, channels, 2 * channels), axis=-1)


def _windows(block: Array, history: Array, continues: Array) -> Array:
    """Put each row beside the rows before it, as far as they belong to its stretch."""
    sensors = block.shape[1]
    windows = np.empty((len(block), WINDOW * sensors))
    windows[:, :sensors] = block
    windows[0, sensors:] = history
    for start in range(sensors, WINDOW * sensors, sensors):
        earlier = windows[:, start : start + sensors]
        earlier[1:] = windows[:-1, start - sensors : start]
        earlier[~continues] = np.nan
    return windows


def _completed(process: Process, centred: Array) -> Array:
    """Fill each NaN with its likeliest value, given the rest of the window. Works in place.

    For a Gaussian process this is the conditional mean. It varies less than the value that it
    stands for, so the limits hold for missing sensors and for the first rows of a stretch.
    """
    unknown = np.isnan(centred)
    centred[unknown] = 0.0
    patterns: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(unknown.any(axis=1) & ~unknown.all(axis=1)).tolist():
        patterns.setdefault(unknown[row].tobytes(), []).append(row)
    for rows in patterns.values():
        columns = np.flatnonzero(unknown[rows[0]])
        # Least squares, with the unknowns scaled alike whatever the sensors' units.
        effects = process.surprise[columns]
        sizes = np.abs(effects).max(axis=1)
        inverse = np.linalg.pinv(effects / sizes[:, None]) / sizes
        surprises = _each_row(centred[rows], process.surprise)
        centred[np.array(rows)[:, None], columns] = -_each_row(surprises, inverse)
    return centred
