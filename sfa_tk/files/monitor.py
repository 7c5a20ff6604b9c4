"""The schema of `SFAMonitor`, with its place in a stream of live rows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.core.engine.timeline import Timeline
from sfa_tk.core.monitor.model import Monitor, State
from sfa_tk.core.monitor.normal_rows import NormalRows
from sfa_tk.files import schema as s
from sfa_tk.files.estimators import MISSING_MARKS, Kind


def _gains_fit(known: s.Known) -> bool:
    # Format 2 has a channel for each sensor and each feature, and no more features than sensors.
    columns = known["columns"]
    channels, odd = divmod(known["memories"] - columns, 2)
    fits = columns < channels <= 2 * columns if known["format_2"] else channels == 3 * columns
    return fits and not odd and channels <= known["outputs"] and known["gains"].min() >= 0


def _nothing_shelved(known: s.Known) -> Any:
    return np.zeros(known["columns"], dtype=bool)


def _last_row(known: s.Known) -> Any:
    return known["last_rows"][: known["columns"]]


def _ends_windows(known: s.Known) -> bool:
    weights = known["row_weights"]
    return weights.min() >= 0 and not weights[:2].any() and weights.any()


# The format fixes a window of three rows, and nine statistics, of which six are sums of squares.
_MONITOR = s.Table(
    s.Entry("format_2", s.Switch(), since=3, older=True),
    s.Entry("mean", s.Floats("3 * columns")),
    s.Entry("weights", s.Floats("3 * columns", "outputs")),
    s.Entry("members", s.Floats("outputs", 6)),
    s.Entry("gains", s.Floats("memories")),
    s.Require("gains", "have two entries for each channel and one for each column", _gains_fit),
    s.Entry("surprise", s.Floats("3 * columns", "surprises")),
    s.Entry("limits", s.Floats(9)),
    s.Require("limits", "be above 0", lambda known: known["limits"].min() > 0),
    s.Entry("isolation", s.Floats("columns", "columns")),
    s.Entry("relations", s.Floats("columns", "columns")),
    s.Entry("shelved", s.Values("columns", kinds="b"), since=3, older=_nothing_shelved),
    build=Monitor,
)

_TIMELINE = s.Table(
    s.Entry("time_step", s.Nullable(s.Number(-math.inf)), "interval"),
    s.Entry("rows_per_tick", s.Number(1), since=3, older=1.0),
    build=Timeline,
)

_STATE = s.Table(
    s.Entry("last_rows", s.Floats("2 * columns", gaps=True), "history"),
    s.Entry("last_values", s.Floats("columns", gaps=True), "known", since=3, older=_last_row),
    s.Entry("last_time", s.Nullable(s.Number(-math.inf), math.nan), "time"),
    s.Entry("memory", s.Floats("memories")),
    build=State,
)

_NORMAL = s.Table(
    s.Entry("rows", s.Floats("sampled", "columns")),
    s.Entry("row_weights", s.Floats("sampled"), "weights"),
    s.Require("row_weights", "mark rows that follow two others", _ends_windows),
    s.Entry("batches", s.Values("sampled", kinds="i")),
    s.Entry("rests", s.Floats("columns")),
    s.Entry("eps", s.Floats("columns")),
    s.Entry("seen", s.Count()),
    build=NormalRows,
)

_MODEL = s.Table(
    s.Part("_model", _MONITOR),
    s.Part("_timeline", _TIMELINE),
    s.Entry("rows_used", s.Count(), "n_samples_used_"),
    MISSING_MARKS,
    s.Part("_state", _STATE),
    s.Entry("normal", s.Nullable(_NORMAL), "_normal", since=3),
)


def _complete(estimator: Any) -> None:
    estimator.time_step_, estimator.offset_ = estimator._timeline.time_step, -1.0
    numbered = [f"x{i}" for i in range(estimator.n_features_in_)]
    estimator.sensor_names_ = estimator._column_names or numbered


MONITOR = Kind("monitor", _MODEL, _complete)
