"""What a recording holds at any time: its fine detail, its quantiles and its spectrum.

Paths and dynamics are compared in step, and at a low resolution. These aspects suit vibration,
heartbeats and other signals whose phase is arbitrary or whose class lies in small features.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.filters import DETAIL, FilterBank, feature_gains, filter_bank

# The spectrum has this many equal bands up to half the sampling rate. Narrower bands are noisier,
# and a tone crosses more of them when a machine's speed changes.
BANDS = 64
# For the quantiles, a series is cut into each of these numbers of intervals.
_INTERVALS = (1, 2, 4)
# The intervals of one cut share 32 quantiles, but have no more than one for every four steps.
_QUANTILES, _STEPS_PER_QUANTILE = 32, 4


class DetailDescriber(NamedTuple):
    """What the training recordings fix about the detail and the quantiles."""

    value_bank: FilterBank
    change_bank: FilterBank
    """The filters of the differences between neighbouring steps."""
    gains: Array
    """A factor for the feature of each filter."""
    quantile_means: Array
    quantile_gains: Array

    def describe(self, values: Array) -> tuple[Array, Array]:
        """Return the detail and the quantiles of recordings x channels x time, as rows."""
        detail = _responses(self.value_bank, self.change_bank, values)
        return self.scaled(detail, interval_quantiles(values))

    def scaled(self, detail: Array, quantiles: Array) -> tuple[Array, Array]:
        """Give all features a similar spread. The arctangent tames outlying quantiles."""
        standard = (quantiles - self.quantile_means) * self.quantile_gains
        return detail * self.gains, np.arctan(standard)


def learn_detail(values: Array) -> tuple[DetailDescriber, tuple[Array, Array]]:
    """Fit the filters and the scales to recordings x channels x time, and describe these."""
    banks = filter_bank(values, DETAIL, 2), filter_bank(np.diff(values), DETAIL, 3)
    detail, quantiles = _responses(*banks, values), interval_quantiles(values)
    scales = feature_gains(detail), quantiles.mean(axis=0), feature_gains(quantiles, 1e-3)
    describer = DetailDescriber(*banks, *scales)
    return describer, describer.scaled(detail, quantiles)


def _responses(value_bank: FilterBank, change_bank: FilterBank, values: Array) -> Array:
    """Return how often each filter responds, on the scale on which all shares are equally noisy."""
    shares = np.hstack([value_bank.features(values), change_bank.features(np.diff(values))])
    return np.arcsin(np.sqrt(shares.clip(0, 1)))


def interval_quantiles(values: Array) -> Array:
    """Return a row of quantiles for each of recordings x channels x time.

    They are taken in intervals of the values, of their first and second differences and of their
    amplitude spectrum, after QUANT (Dempster, Schmidt and Webb, 2024).
    """
    quantiles = []
    for series in (values, np.diff(values), np.diff(values, 2), np.abs(np.fft.rfft(values))):
        for intervals in _INTERVALS:
            length = series.shape[2] // intervals
            starts = np.linspace(0, series.shape[2] - length, intervals).astype(np.intp)
            pieces = series.astype(np.float32).take(starts[:, None] + np.arange(length), axis=2)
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
