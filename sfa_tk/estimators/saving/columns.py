"""The number and the names of an estimator's input columns, to and from plain data."""

from __future__ import annotations

from typing import Any

from sfa_tk.estimators.recording_classifier import RecordingClassifier
from sfa_tk.estimators.validation import fitted_names, record_columns
from sfa_tk.files.records import Record


def stored_columns(estimator: Any) -> dict[str, Any]:
    """Return the entries that describe the input. A recording's columns are its channels."""
    if isinstance(estimator, RecordingClassifier):
        count, names, strings = estimator.n_channels_, estimator.channel_names_ or None, True
    else:
        count, names = estimator.n_features_in_, fitted_names(estimator)
        strings = hasattr(estimator, "feature_names_in_")
    return {"columns": count, "column_names": names, "names_are_strings": bool(names) and strings}


def restore_columns(estimator: Any, record: Record) -> int:
    """Tell a new estimator its columns, and return their number."""
    count, names = record.count("columns"), record["column_names"]
    one_each = isinstance(names, list) and [*map(type, names)] == [str] * len(names)
    fits = names is None or (one_each and len(names) == count)
    record.require(fits, "column_names", "list one name for each column")
    if isinstance(estimator, RecordingClassifier):
        estimator.n_channels_, estimator.channel_names_ = count, names or []
    else:
        record_columns(estimator, count, names)
        if not record.switch("names_are_strings"):
            vars(estimator).pop("feature_names_in_", None)
    return count
