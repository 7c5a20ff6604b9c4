"""Rows as they arrive live: a table, or a single row as a sequence, a dict or a series."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any

import numpy as np

from sfa_tk.core.inputs.frames import column_order, entry_names
from sfa_tk.core.inputs.tables import as_real
from sfa_tk.core.inputs.times import as_times, index_times
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.estimators.sequences import is_sequences
from sfa_tk.estimators.validation import checked_table, fitted_names


def live_rows(monitor: Any, X: Any, times: Any) -> tuple[Table, Array | None]:
    """Return a checked row (1-D) or table, and its times if the monitor knows their interval."""
    plain = type(X) is np.ndarray and X.dtype.kind == "f"
    if plain and times is None and X.shape == (monitor.n_features_in_,):
        return X, None
    if times is not None and monitor.time_step_ is None:
        raise ValueError(
            "update cannot tell a gap from the usual interval, because the training rows had no "
            "times. Fit with times, or pass new_sequence=True after each gap."
        )
    if is_sequences(X):
        raise ValueError("update follows one sequence. Pass a row or a table.")
    if isinstance(X, Mapping) or np.ndim(X) == 1:
        if times is None and monitor.time_step_ and _is_time(getattr(X, "name", None)):
            times = X.name  # type: ignore[union-attr]
        return _row(monitor, X), None if times is None else as_times(_listed(times), 1)
    x = checked_table(monitor, X, reset=False)
    if times is None:
        return x, index_times(X) if monitor.time_step_ and not plain else None
    return x, as_times(_listed(times), len(x))


def _row(monitor: Any, X: Any) -> Array:
    if isinstance(X, Mapping):
        row, names = as_real([*X.values()], "X"), [*map(str, X)]
    else:
        row, names = as_real(X, "X"), (fitted_names(monitor) and entry_names(X)) or []
    if names:
        row = row[column_order(names, monitor.sensor_names_, "X")]
    if row.shape != (monitor.n_features_in_,):
        raise ValueError(
            f"The row has {row.size} features, but the monitor has {monitor.n_features_in_} "
            "sensors. Pass a value for each, and NaN for those that are missing."
        )
    return row


def _is_time(label: Any) -> bool:
    """Tell whether the label of a frame's row is a date, a duration or a period."""
    return isinstance(label, (datetime.date, datetime.timedelta)) or hasattr(label, "ordinal")


def _listed(times: Any) -> Any:
    """Return a single time as a list of one, with pandas's own types as NumPy's."""
    return times if np.ndim(times) else [getattr(times, "asm8", getattr(times, "ordinal", times))]
