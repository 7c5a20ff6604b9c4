"""How often, and roughly when, random filters of short windows respond.

The share of responses above a threshold is the feature of the Rocket classifiers. Here it can also
be weighted by cosines of time, which tell early from late.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import share

_TAPS = 9
# A filter of more channels would drown the few that matter.
_MOST_CHANNELS = 9
# Filters are applied to about this many windows at a time, so that the responses stay in the cache.
_TILE_WINDOWS = 1536


class BankDesign(NamedTuple):
    """The size of a filter bank, and what it measures."""

    spacings: int
    filters: int
    """For each spacing of the taps."""
    places: int
    """The filters are applied at no more than this number of steps."""
    cosines: int
    probes: int
    """The size of the responses is measured at this number of steps of each training recording."""
    threshold: float
    """The deviation of the thresholds, as a share of that size."""


# The dynamics tell roughly when something happens. The detail tells precisely how often.
DYNAMICS = BankDesign(spacings=4, filters=128, places=48, cosines=3, probes=7, threshold=1.0)
DETAIL = BankDesign(spacings=12, filters=48, places=512, cosines=1, probes=23, threshold=0.5)


class FilterBank(NamedTuple):
    """Filters of zero mean, with their thresholds."""

    spacings: Array
    """The steps between two taps."""
    weights: Array
    """Spacings x filters x (channels * taps)."""
    thresholds: Array
    """Spacings x filters."""
    places: int
    """The filters are applied at this number of evenly spaced steps."""
    cosines: int
    """The averages over time are weighted by cos(k π t), for each k below this."""

    @property
    def dim(self) -> int:
        """The number of features."""
        return self.thresholds.size * self.cosines

    def features(self, signals: Array) -> Array:
        """Return a row of features for each of recordings x channels x time."""
        count, time = len(signals), np.linspace(0, 1, self.places)
        angles = np.pi * np.outer((np.arange(len(time)) + 0.5) / len(time), np.arange(self.cosines))
        averages = (np.cos(angles) / len(time)).astype(np.float32)
        features = np.empty((count, *self.thresholds.shape, self.cosines), dtype=np.float32)

        def work(tiles: Iterator[slice]) -> None:
            for rows, k in product(tiles, range(len(self.spacings))):
                responses = self.weights[k] @ _windows(signals[rows], self.spacings[k], time)
                above = (responses > self.thresholds[k, :, None]).astype(np.float32)
                shares = above.reshape(-1, len(time)) @ averages
                features[rows, k] = shares.reshape(len(above), -1, self.cosines).swapaxes(0, 1)

        share(work, row_blocks(count, max(1, _TILE_WINDOWS // self.places)))
        return features.reshape(count, -1)


def filter_bank(signals: Array, design: BankDesign, seed: int) -> FilterBank:
    """Draw filters whose windows span from 9 steps to all, with thresholds to suit `signals`."""
    _, channels, steps = signals.shape
    rng, shape = np.random.default_rng(seed), (design.spacings, design.filters)
    spacings = np.geomspace(1, max(1, (steps - 1) / (_TAPS - 1)), shape[0]).astype(np.int64)
    weights = rng.standard_normal((*shape, channels, _TAPS))
    weights -= weights.mean(axis=-1, keepdims=True)
    used = np.floor((min(channels, _MOST_CHANNELS) + 1) ** rng.random((*shape, 1)))
    weights *= (rng.random((*shape, channels)).argsort() < used)[..., None]
    weights = weights.reshape(*shape, -1).astype(np.float32)
    thresholds = design.threshold * rng.standard_normal(shape)
    for k, spacing in enumerate(spacings):
        responses = weights[k] @ _windows(signals, spacing, np.linspace(0, 1, design.probes))
        thresholds[k] *= np.abs(responses).mean(axis=1, dtype=np.float64)
    places = min(steps, design.places)
    return FilterBank(spacings, weights, thresholds.astype(np.float32), places, design.cosines)


def feature_gains(features: Array, damping: float = 0.1) -> Array:
    """Return one over each column's deviation.

    `damping` times the mean deviation is added to each, so that a rare response cannot count most.
    """
    spread = features.std(axis=0)
    return 1 / (spread + damping * (spread.mean() or 1.0))


def _windows(signals: Array, spacing: int, time: Array) -> Array:
    """Return the windows about the times from 0 to 1 as columns, with zeros beyond the ends."""
    count, channels, steps = signals.shape
    reach = spacing * (_TAPS // 2)
    padded = np.zeros((channels, count, steps + 2 * reach), dtype=np.float32)
    padded[:, :, reach : reach + steps] = signals.swapaxes(0, 1)
    places = np.rint(time * (steps - 1)).astype(np.intp) + spacing * np.arange(_TAPS)[:, None]
    return padded.take(places, axis=2).swapaxes(1, 2).reshape(channels * _TAPS, -1)
