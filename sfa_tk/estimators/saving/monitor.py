"""`SFAMonitor`, and its place in a stream of live rows, to and from plain data."""

from __future__ import annotations

import math
from typing import Any

from sfa_tk.core.monitor.model import RELATION, STATISTICS, WINDOW, Monitor, Process, State
from sfa_tk.estimators.monitor import SFAMonitor
from sfa_tk.estimators.validation import fitted_names
from sfa_tk.files.records import Record


def stored(estimator: SFAMonitor) -> dict[str, Any]:
    """Return the entries of the fitted model, and what `update` remembers."""
    model, state = estimator.model_, estimator.state_
    return {
        "mean": model.process.mean,
        "weights": model.process.weights,
        "members": model.process.members,
        "gains": model.process.gains,
        "surprise": model.process.surprise,
        "limits": model.limits,
        "isolation": model.isolation,
        "relations": model.relations,
        "time_step": estimator.interval_,
        "rows_used": estimator.n_samples_used_,
        "last_rows": state.history,
        "last_time": None if math.isnan(state.time) else state.time,
        "memory": state.memory,
    }


def restore(estimator: SFAMonitor, record: Record, columns: int) -> None:
    """Give a new estimator the fitted model."""
    process, limits = _loaded_process(record, columns), record.array("limits", len(STATISTICS))
    record.require(limits.min() > 0, "limits", "be above 0")
    isolation, relations = (
        record.array(key, columns, columns) for key in ("isolation", "relations")
    )
    estimator.model_ = Monitor(process, limits, isolation, relations)
    estimator.limits_, estimator.offset_ = limits, -1.0
    estimator.interval_ = record.optional(record.number, "time_step", -math.inf)
    estimator.n_samples_used_ = record.count("rows_used")
    estimator.sensor_names_ = fitted_names(estimator) or [f"x{i}" for i in range(columns)]
    time = record.optional(record.number, "last_time", -math.inf)
    estimator.state_ = State(
        record.array("last_rows", (WINDOW - 1) * columns, gaps=True),
        record.array("memory", len(process.gains)),
        math.nan if time is None else time,
    )


def _loaded_process(record: Record, columns: int) -> Process:
    weights = record.array("weights", WINDOW * columns, None)
    process = Process(
        record.array("mean", WINDOW * columns),
        weights,
        record.array("members", weights.shape[1], RELATION + 1),
        record.array("gains", None),
        record.array("surprise", WINDOW * columns, None),
    )
    # There is a channel for each sensor and each feature, and no more features than sensors.
    fits = columns < process.channels <= min(2 * columns, weights.shape[1])
    fits &= len(process.gains) == 2 * process.channels + columns
    record.require(fits, "gains", "have two entries for each channel and one for each column")
    return process
