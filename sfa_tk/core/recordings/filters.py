"""How often, and roughly when, random filters of short windows respond.

The share of responses above a threshold is the feature of the Rocket classifiers. Here it can also
be weighted by cosines of time, which tell early from late.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import share

_TAPS = 9
# A filter of more channels would drown the few that matter.
_MOST_CHANNELS = 9
# Up to this many training recordings suffice to tell how large the responses are.
_PROBED = 64
# About this many responses are computed at a time, so that they stay in the cache.
_TILE = 150_000


class BankDesign(NamedTuple):
    """The size of a filter bank, and what it measures."""

    spacings: int
    filters: int
    """For each spacing of the taps."""
    places: int
    """The filters are applied at no more than this number of steps."""
    cosines: int
    probes: int
    """The size of the responses is measured at this number of steps of a recording."""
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
        windows = _Windows(signals, self.spacings.max(), self.places)
        # Comparing with a full array is several times faster than broadcasting along short rows.
        thresholds = np.repeat(self.thresholds[:, :, None], self.places, axis=2)

        def work(tiles: Iterator[slice]) -> None:
            for rows, k in product(tiles, range(len(self.spacings))):
                responses = self.weights[k] @ windows.of(rows, self.spacings[k])
                above = (responses > thresholds[k]).astype(np.float32)
                features[rows, k] = above @ averages

        share(work, row_blocks(len(signals), max(1, _TILE // thresholds[0].size)))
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
    probes = _Windows(signals[:: 1 + len(signals) // _PROBED], spacings.max(), design.probes)
    for k, spacing in enumerate(spacings):
        responses = weights[k] @ probes.of(slice(None), spacing)
        thresholds[k] *= np.abs(responses, out=responses).mean(axis=0).mean(axis=1)
    places = min(steps, design.places)
    return FilterBank(spacings, weights, thresholds.astype(np.float32), places, design.cosines)


class _Windows:
    """The windows about evenly spaced steps of some signals, with zeros beyond the ends."""

    def __init__(self, signals: Array, widest: int, places: int) -> None:
        count, channels, steps = signals.shape
        self.reach = widest * (_TAPS // 2)
        padded = np.zeros((count, channels, steps + 2 * self.reach), dtype=np.float32)
        padded[:, :, self.reach : self.reach + steps] = signals
        self.shifted = sliding_window_view(padded, steps, axis=2)
        self.centres = np.rint(np.linspace(0, 1, places) * (steps - 1)).astype(np.intp)

    def of(self, rows: slice, spacing: int) -> Array:
        """Return recordings x (channels * taps) x places."""
        first = self.reach - spacing * (_TAPS // 2)
        taps = self.shifted[rows, :, first : first + spacing * _TAPS : spacing]
        if len(self.centres) != taps.shape[3]:
            taps = taps.take(self.centres, axis=3)
        return np.ascontiguousarray(taps).reshape(len(taps), -1, len(self.centres))
