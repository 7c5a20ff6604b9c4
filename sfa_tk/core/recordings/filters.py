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

    def features(self, signals: Array) -> Array:
        """Return a row of features for each of recordings x channels x time."""
        time = (np.arange(self.places) + 0.5) / self.places
        angles = np.pi * np.outer(time, np.arange(self.cosines))
        averages = (np.cos(angles) / self.places).astype(np.float32)
        features = np.empty((len(signals), *self.thresholds.shape, self.cosines), dtype=np.float32)
        samples, positions = _windows(signals, self.spacings, self.places)

        def work(tiles: Iterator[slice]) -> None:
            for rows, k in product(tiles, range(len(self.spacings))):
                responses = self.weights[k] @ samples[rows].take(positions[k], axis=1, mode="clip")
                above = (responses > self.thresholds[k, :, None]).astype(np.float32)
                features[rows, k] = above @ averages

        share(work, row_blocks(len(signals), max(1, _TILE_WINDOWS // self.places)))
        features = features.reshape(len(signals), -1)
        # Without cosines they are plain shares, which this transform makes equally noisy.
        return np.arcsin(np.sqrt(features.clip(0, 1))) if self.cosines == 1 else features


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
    samples, positions = _windows(signals, spacings, design.probes)
    for k, taps in enumerate(positions):
        responses = weights[k] @ samples.take(taps, axis=1)
        thresholds[k] *= np.abs(responses).mean(axis=(0, 2), dtype=np.float64)
    places = min(steps, design.places)
    return FilterBank(spacings, weights, thresholds.astype(np.float32), places, design.cosines)


def _windows(signals: Array, spacings: Array, places: int) -> tuple[Array, Array]:
    """Return the windows about evenly spaced steps, with zeros beyond the ends.

    Returns
    -------
    samples : ndarray of shape (recordings, channels * (steps + 1))
        Each channel, followed by a zero.
    positions : ndarray of shape (spacings, channels * taps, places)
        The column of `samples` that each tap reads.
    """
    count, channels, steps = signals.shape
    samples = np.zeros((count, channels, steps + 1), dtype=np.float32)
    samples[:, :, :steps] = signals
    centres = np.rint(np.linspace(0, 1, places) * (steps - 1)).astype(np.intp)
    taps = centres + np.outer(spacings, np.arange(_TAPS) - _TAPS // 2)[:, None, :, None]
    positions = np.where((taps < 0) | (taps >= steps), steps, taps)
    positions = positions + (steps + 1) * np.arange(channels)[:, None, None]
    return samples.reshape(count, -1), positions.reshape(len(spacings), -1, places)
