"""The quantiles and the spectrum of a recording, which suit signals of arbitrary phase."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array

# The spectrum has this many equal bands up to half the sampling rate. Narrower bands are noisier,
# and a tone crosses more of them when a machine's speed changes.
BANDS = 64
# For the quantiles, a series is cut into each of these numbers of intervals.
_INTERVALS = (1, 2, 4)
# The intervals of one cut share 32 quantiles, but have no more than one for every four steps.
_QUANTILES, _STEPS_PER_QUANTILE = 32, 4


def interval_quantiles(values: Array) -> Array:
    """Return a row of quantiles for each of recordings x channels x time.

    They are taken in intervals of the values, of their first and second differences and of their
    amplitude spectrum, after QUANT (Dempster, Schmidt and Webb, 2024).
    """
    quantiles = []
    for series in (values, np.diff(values), np.diff(values, 2), np.abs(np.fft.rfft(values))):
        series = series.astype(np.float32)
        for intervals in _INTERVALS:
            length = series.shape[2] // intervals
            starts = np.linspace(0, series.shape[2] - length, intervals).astype(np.intp)
            pieces = series.take(starts[:, None] + np.arange(length), axis=2)
            pieces.sort()
            count = min(_QUANTILES // intervals, -(-length // _STEPS_PER_QUANTILE))
            levels = np.linspace(0, 1, count) if count > 1 else np.array([0.5])
            ranks = np.rint(levels * (length - 1)).astype(np.intp)
            quantiles.append(pieces[..., ranks].reshape(len(values), -1))
    return np.hstack(quantiles)


def band_amplitudes(signals: Array) -> Array:
    """Return the root of the mean power in each of the `BANDS`, for signals along the last axis.

    The bands are fixed in cycles per step, and white noise of deviation 1 has about 1 in each, so
    recordings of different lengths can be compared.
    """
    steps = signals.shape[-1]
    # The taper keeps a strong tone from leaking into distant bands.
    taper = np.sqrt(2 / steps) * np.sin(np.pi * (np.arange(steps) + 0.5) / steps)
    centred = signals - signals.mean(axis=-1, keepdims=True)
    power = np.abs(np.fft.rfft(centred * taper, max(steps, 2))[..., 1:]) ** 2
    # Each frequency's power is spread evenly over its bin, and integrated up to each edge.
    edges = np.linspace(0, power.shape[-1], BANDS + 1)
    bins = np.minimum(edges.astype(np.intp), power.shape[-1] - 1)
    below = power.cumsum(axis=-1)[..., bins] - (bins + 1 - edges) * power[..., bins]
    return np.sqrt(np.maximum(np.diff(below), 0.0) / np.diff(edges))
