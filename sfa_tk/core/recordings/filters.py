"""Local dynamics: how often, and roughly when, random filters of short windows respond.

The share of responses above a threshold is the feature of the Rocket classifiers. Here it is also
weighted by cosines of time, which tell early from late.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import share

# A bank has so many spacings of its taps, and so many filters for each.
SPACINGS, FILTERS = 4, 128
# The filters are applied at no more than so many places in a recording.
PLACES = 48
_TAPS = 9
# A filter of more channels would drown the few that matter.
_MOST_CHANNELS = 9
# The averages over time are weighted by cos(k π t), for k below this.
_COSINES = 3
# These places in each training recording suffice to tell how large the responses are.
_PROBES = np.linspace(0, 1, 7)
# The responses of so many recordings stay in the cache.
_TILE = 16


class FilterBank(NamedTuple):
    """Filters of zero mean, with their thresholds."""

    spacings: Array
    """The steps between two taps."""
    weights: Array
    """Spacings x filters x (channels * taps)."""
    thresholds: Array
    """Spacings x filters."""
    gains: Array
    """A factor for each feature."""
    places: int
    """The filters are applied at so many evenly spaced steps."""

    def features(self, signals: Array) -> Array:
        """Return a row of features for each of recordings x channels x time."""
        count, time = len(signals), np.linspace(0, 1, self.places)
        angles = np.pi * np.outer((np.arange(len(time)) + 0.5) / len(time), np.arange(_COSINES))
        averages = (np.cos(angles) / len(time)).astype(np.float32)
        features = np.empty((count, *self.thresholds.shape, _COSINES), dtype=np.float32)

        def work(tiles: Iterator[slice]) -> None:
            for rows, k in product(tiles, range(len(self.spacings))):
                responses = self.weights[k] @ _windows(signals[rows], self.spacings[k], time)
                above = (responses > self.thresholds[k, :, None]).astype(np.float32)
                shares = above.reshape(-1, len(time)) @ averages
                features[rows, k] = shares.reshape(len(above), -1, _COSINES).swapaxes(0, 1)

        share(work, row_blocks(count, _TILE))
        return features.reshape(count, -1) * self.gains


def filter_bank(signals: Array, seed: int) -> FilterBank:
    """Draw filters whose windows span from 9 steps to all, with thresholds to suit `signals`."""
    _, channels, steps = signals.shape
    rng, shape = np.random.default_rng(seed), (SPACINGS, FILTERS)
    spacings = np.geomspace(1, max(1, (steps - 1) / (_TAPS - 1)), SPACINGS).astype(np.int64)
    weights = rng.standard_normal((*shape, channels, _TAPS))
    weights -= weights.mean(axis=-1, keepdims=True)
    used = np.floor((min(channels, _MOST_CHANNELS) + 1) ** rng.random((*shape, 1)))
    weights *= (rng.random((*shape, channels)).argsort() < used)[..., None]
    weights = weights.reshape(*shape, -1).astype(np.float32)
    thresholds = rng.standard_normal(shape)
    for k, spacing in enumerate(spacings):
        responses = weights[k] @ _windows(signals, spacing, _PROBES)
        thresholds[k] *= np.abs(responses).mean(axis=1, dtype=np.float64)
    gains = np.ones(thresholds.size * _COSINES, dtype=np.float32)
    return FilterBank(spacings, weights, thresholds.astype(np.float32), gains, min(steps, PLACES))


def _windows(signals: Array, spacing: int, time: Array) -> Array:
    """Return the windows about the times from 0 to 1 as columns, with zeros beyond the ends."""
    count, channels, steps = signals.shape
    reach = spacing * (_TAPS // 2)
    padded = np.zeros((channels, count, steps + 2 * reach), dtype=np.float32)
    padded[:, :, reach : reach + steps] = signals.swapaxes(0, 1)
    places = np.rint(time * (steps - 1)).astype(np.intp) + spacing * np.arange(_TAPS)[:, None]
    return padded.take(places, axis=2).swapaxes(1, 2).reshape(channels * _TAPS, -1)
