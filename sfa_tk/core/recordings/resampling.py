"""Reading signals at other times than they were recorded at. Time is the last axis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array

# Recordings are resampled in batches of about this many samples, which keeps the temporaries small.
_BATCH_SAMPLES = 1 << 17
# The speed of a movement is averaged over this share of the recording (one deviation).
_SPEED_WINDOW = 0.05
# A jerk counts as no more than this multiple of the mean speed, and a rest as this multiple.
_FASTEST, _RESTING = 2.0, 0.2


def read_at(signals: Array, positions: Array) -> Array:
    """Return the signals at rising, fractional step numbers, which may differ between signals.

    Each sample is held for one step, and averaged over a window as wide as the positions are
    apart, so that skipped samples count too. A window of one step, the least, is linear
    interpolation. Beyond its ends a signal stays at its first or last value.
    """
    steps = signals.shape[-1]
    positions = np.clip(positions, 0, steps - 1)
    reach = np.maximum(np.gradient(positions, axis=-1), 1.0) / 2
    starts, ends = (
        np.maximum(positions + 0.5 - reach, 0),
        np.minimum(positions + 0.5 + reach, steps),
    )
    # Sums about the first value lose nothing to an offset, and keep a flat signal exactly flat.
    first = signals[..., :1]
    changes = np.ascontiguousarray(signals - first)
    sums = np.cumsum(changes, axis=-1)
    origins = np.arange(0, changes.size, steps).reshape(first.shape)

    def integral(until: Array) -> Array:
        step = np.minimum(until.astype(np.intp), steps - 1)
        places = origins + step
        return sums.take(places) - (step + 1 - until) * changes.take(places)

    return first + (integral(ends) - integral(starts)) / (ends - starts)


def resampled(signals: Array, steps: int) -> Array:
    """Return the signals at `steps` even steps from their first sample to their last."""
    if signals.shape[-1] == steps:
        return signals
    return read_at(signals, np.linspace(0, signals.shape[-1] - 1, steps))


def stacked(recordings: list[Array], steps: int) -> Array:
    """Resample recordings of time x channels into one array of recordings x channels x steps."""
    result = np.empty((len(recordings), recordings[0].shape[1], steps))
    for numbers, signals in equal_lengths(recordings, steps):
        result[numbers] = resampled(signals, steps)
    return result


def equal_lengths(recordings: list[Array], steps: int) -> Iterator[tuple[list[int], Array]]:
    """Yield batches of equally long recordings: their numbers, and recordings x channels x time.

    A batch stays small when it is resampled to `steps`.
    """
    by_length = defaultdict(list)
    for number, recording in enumerate(recordings):
        by_length[len(recording)].append(number)
    for length, numbers in by_length.items():
        samples = max(length, steps) * recordings[0].shape[1]
        for batch in row_blocks(len(numbers), max(1, _BATCH_SAMPLES // samples)):
            signals = np.array([recordings[i].T for i in numbers[batch]], dtype=np.float64)
            yield numbers[batch], signals


def paced(signals: Array, steps: int) -> Array:
    """Resample recordings x channels x time on a clock that runs with the movement.

    Steps lie about evenly along the path, so rests shrink and the tempo no longer matters.
    """
    count, _, length = signals.shape
    speed = np.sqrt((np.diff(signals) ** 2).sum(axis=1))
    apart = np.subtract.outer(np.arange(length - 1), np.arange(length - 1))
    window = np.exp(-((apart / (_SPEED_WINDOW * length)) ** 2) / 2)
    speed = speed @ (window / window.sum(axis=0))
    mean = speed.mean(axis=1, keepdims=True)
    clock = np.zeros((count, length))
    clock[:, 1:] = np.minimum(speed / np.where(mean > 0, mean, 1.0), _FASTEST) + _RESTING
    clock = np.cumsum(clock, axis=1)
    # With each clock running from 0 to 1 and set 2 ahead of the last, one call inverts them all.
    ahead = 2.0 * np.arange(count)[:, None]
    positions = np.interp(
        ahead + np.linspace(0, 1, steps),
        (ahead + clock / clock[:, -1:]).ravel(),
        np.tile(np.arange(length), count),
    )
    return read_at(signals, positions[:, None])
