"""`RecordingClassifier`, to and from plain data."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.recordings.aspects import DISTANCES, Aspects, Describer
from sfa_tk.core.recordings.filters import FilterBank
from sfa_tk.core.recordings.kernels import RecordingLandmarks
from sfa_tk.core.recordings.train import Choice
from sfa_tk.estimators.recording_classifier import RecordingClassifier
from sfa_tk.estimators.saving.classifier import restore_readout, stored_readout
from sfa_tk.files.records import Record

# The format fixes the taps of a filter, and the features that each filter gives.
_TAPS, _FEATURES_PER_FILTER = 9, 3
# Far more than any model resamples to, but few enough for a wrong number to be refused at once.
_MOST_STEPS = 1 << 16


def stored(estimator: RecordingClassifier) -> dict[str, Any]:
    """Return the entries of the fitted model."""
    error = estimator.left_out_error_
    return {
        **stored_readout(estimator, _stored_map),
        "steps": estimator.n_steps_,
        "virtual_patterns": estimator.n_virtual_patterns_,
        "left_out_error": None if math.isnan(error) else error,
        "choices": [
            {"space": choice.space, "shrinkage": choice.shrinkage, "weight": choice.weight}
            for choice in estimator.choices_
        ],
    }


def restore(estimator: RecordingClassifier, record: Record, channels: int) -> None:
    """Give a new estimator the fitted model."""
    estimator.n_steps_ = steps = record.count("steps", 2, _MOST_STEPS)
    restore_readout(estimator, record, partial(_loaded_map, channels=channels, steps=steps))
    estimator.n_virtual_patterns_ = record.count("virtual_patterns", 0)
    error = record.optional(record.number, "left_out_error", 0, 1)
    estimator.left_out_error_ = math.nan if error is None else error
    estimator.choices_ = [
        Choice(entry.text("space"), entry.number("shrinkage"), entry.number("weight"))
        for entry in record.records("choices")
    ]


def _stored_map(feature_map: FeatureMap) -> dict[str, Any]:
    space, mean, weights = feature_map
    assert isinstance(space, RecordingLandmarks)
    describer, points = space.describer, space.points
    return {
        "center": describer.centre[:, 0],
        "scale": describer.gain[:, 0],
        "path": {
            "landmarks": points.path,
            "dynamics": points.dynamics,
            **_stored_filters(describer.bank),
        },
        "shape": {
            "landmarks": points.shape,
            "dynamics": points.shape_dynamics,
            **_stored_filters(describer.shape_bank),
        },
        "durations": points.duration,
        "rates": dict(zip(DISTANCES, space.rates.T)),
        "mix": space.mix,
        "mean": mean,
        "weights": weights,
    }


def _loaded_map(record: Record, outputs: int, channels: int, steps: int) -> FeatureMap:
    durations, mix = record.array("durations", None), record.array("mix", None, None)
    count, parts = len(durations), [record.record("path"), record.record("shape")]
    path = parts[0].array("landmarks", count, 2 * channels, None, dtype=np.float32)
    shape = parts[1].array("landmarks", *path.shape, dtype=np.float32)
    banks = [_loaded_filters(part, channels, steps) for part in parts]
    dynamics = [
        part.array("dynamics", count, len(bank.gains), dtype=np.float32)
        for part, bank in zip(parts, banks)
    ]
    center, scale = (record.array(key, channels)[:, None] for key in ("center", "scale"))
    rates = np.column_stack([record.record("rates").array(key, mix.shape[1]) for key in DISTANCES])
    record.require(rates.min() >= 0, "rates", "not be negative")
    mean = record.array("mean", len(mix) * count)
    space = RecordingLandmarks(
        Describer(center, scale, path.shape[2], *banks),
        Aspects(path, dynamics[0], shape, dynamics[1], durations),
        rates,
        mix,
        mean,
    )
    return FeatureMap(space, mean, record.array("weights", outputs, len(mean)))


def _stored_filters(bank: FilterBank) -> dict[str, Any]:
    return {
        "spacings": bank.spacings,
        "filters": bank.weights,
        "thresholds": bank.thresholds,
        "gains": bank.gains,
        "places": bank.places,
    }


def _loaded_filters(record: Record, channels: int, steps: int) -> FilterBank:
    spacings = record.any_array("spacings", "i", None)
    record.require(1 <= spacings.min() <= spacings.max() <= steps, "spacings", "fit the steps")
    thresholds = record.array("thresholds", len(spacings), None, dtype=np.float32)
    return FilterBank(
        spacings,
        record.array("filters", *thresholds.shape, channels * _TAPS, dtype=np.float32),
        thresholds,
        record.array("gains", thresholds.size * _FEATURES_PER_FILTER, dtype=np.float32),
        record.count("places", 1, steps),
    )
