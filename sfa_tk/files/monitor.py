"""The schema of `SFAMonitor`, with its place in a stream of live rows."""

from __future__ import annotations

import math
from typing import Any

from sfa_tk.core.monitor.model import Monitor, Process, State
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import Kind


def _gains_fit(known: s.Known) -> bool:
    # There is a channel for each sensor and each feature, and no more features than sensors.
    columns = known["columns"]
    channels, odd = divmod(known["memories"] - columns, 2)
    return not odd and columns < channels <= min(2 * columns, known["outputs"])


# The format fixes a window of three rows, and nine statistics, of which six are sums of squares.
_PROCESS = s.Table(
    s.Entry("mean", s.Floats("3 * columns")),
    s.Entry("weights", s.Floats("3 * columns", "outputs")),
    s.Entry("members", s.Floats("outputs", 6)),
    s.Entry("gains", s.Floats("memories")),
    s.Require("gains", "have two entries for each channel and one for each column", _gains_fit),
    s.Entry("surprise", s.Floats("3 * columns", "surprises")),
    build=Process,
)

_MONITOR = s.Table(
    s.Part("process", _PROCESS),
    s.Entry("limits", s.Floats(9)),
    s.Require("limits", "be above 0", lambda known: known["limits"].min() > 0),
    s.Entry("isolation", s.Floats("columns", "columns")),
    s.Entry("relations", s.Floats("columns", "columns")),
    build=Monitor,
)

_STATE = s.Table(
    s.Entry("last_rows", s.Floats("2 * columns", gaps=True), "history"),
    s.Entry("last_time", s.Nullable(s.Number(-math.inf), math.nan), "time"),
    s.Entry("memory", s.Floats("memories")),
    build=State,
)

_MODEL = s.Table(
    s.Part("model_", _MONITOR),
    s.Entry("time_step", s.Nullable(s.Number(-math.inf)), "interval_"),
    s.Entry("rows_used", s.Count(), "n_samples_used_"),
    s.Part("state_", _STATE),
)


def _complete(estimator: Any) -> None:
    estimator.limits_, estimator.offset_ = estimator.model_.limits, -1.0
    numbered = [f"x{i}" for i in range(estimator.n_features_in_)]
    estimator.sensor_names_ = estimator._column_names or numbered


MONITOR = Kind("monitor", _MODEL, _complete)
