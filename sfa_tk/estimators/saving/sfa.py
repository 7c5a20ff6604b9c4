"""What `SFA` needs to transform, to and from plain data."""

from __future__ import annotations

import math
from typing import Any

from sfa_tk.core.engine.timeline import Timeline
from sfa_tk.core.series.outputs import timescales
from sfa_tk.estimators.saving.feature_maps import loaded_map, stored_map
from sfa_tk.estimators.sfa import SFA
from sfa_tk.files.records import Record


def stored(estimator: SFA) -> dict[str, Any]:
    """Return the entries of the fitted model."""
    return {
        **stored_timeline(estimator._timeline),
        "map": stored_map(estimator._model),
        "deltas": estimator.delta_values_,
        "covariances": estimator._mixing,
        "correlations": estimator.correlations_,
        "shrinkage": estimator.shrinkage_,
        "rows_used": estimator.n_samples_used_,
        "pairs_used": estimator.n_pairs_used_,
        "missing": estimator.n_missing_,
    }


def restore(estimator: SFA, record: Record, columns: int) -> None:
    """Give a new estimator the fitted model."""
    estimator._timeline = timeline = loaded_timeline(record)
    model = loaded_map(record.record("map"), columns * (timeline.delays + 1))
    count = len(model.weights)
    estimator._set_model(model)
    estimator.delta_values_ = record.array("deltas", count)
    estimator.timescales_ = timescales(estimator.delta_values_, timeline.lag)
    estimator._mixing = record.array("covariances", columns, count)
    estimator.correlations_ = record.array("correlations", count, columns)
    estimator.shrinkage_ = record.number("shrinkage")
    estimator.time_step_ = timeline.interval and abs(timeline.interval)
    estimator.n_samples_used_ = record.count("rows_used")
    estimator.n_pairs_used_ = record.count("pairs_used")
    estimator.n_missing_ = record.any_array("missing", "i", columns)


def stored_timeline(timeline: Timeline) -> dict[str, Any]:
    """Return the entries that say which rows belong together."""
    return {
        "lag": timeline.lag,
        "delays": timeline.delays,
        "delay_step": timeline.delay_step,
        "time_step": timeline.interval,
    }


def loaded_timeline(record: Record) -> Timeline:
    """Undo `stored_timeline`."""
    return Timeline(
        record.count("lag"),
        record.count("delays", 0),
        record.count("delay_step"),
        record.optional(record.number, "time_step", -math.inf),
    )
