"""Checks of what users say about each row: its time, its group and its weight."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import as_real
from sfa_tk.core.inputs.views import Array

# An index is no clock if it runs against its usual direction in more than this share of its rows,
# as that of shuffled rows does. Fewer rows than the second number cannot show that.
_SHUFFLED, _ENOUGH_ROWS = 0.25, 20


def mark_array(values: Any) -> Array:
    """Return an array in which pandas's dates with a time zone are still dates, in UTC."""
    zoned = getattr(getattr(values, "dtype", None), "tz", None) is not None
    return np.asarray(values, dtype="datetime64[ns]" if zoned else None)


def as_times(times: Any, rows: int) -> Array:
    """Return dates and durations as seconds, and numbers as they are. NaN is an unknown time."""
    if str(getattr(times, "dtype", "")).startswith("period"):
        return _one_per_row(np.where(times.isna(), np.nan, times.array.asi8), "times", rows)
    values = _one_per_row(mark_array(times), "times", rows)
    if values.dtype.kind in "OU":
        try:
            values = values.astype("datetime64[us]")
        except (TypeError, ValueError) as error:
            raise ValueError(f"times must hold numbers or dates ({error}). Convert it.") from None
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    seconds = values / np.timedelta64(1, "s") if values.dtype.kind == "m" else values
    seconds = np.asarray(as_real(seconds, "times"), dtype=np.float64)
    if np.isinf(seconds).any():
        raise ValueError(f"times is infinite in row {np.isinf(seconds).argmax() + 1}. Correct it.")
    return seconds


def is_dated(times: Any) -> bool:
    """Tell whether `as_times` takes these times for dates."""
    period = str(getattr(times, "dtype", "")).startswith("period")
    return not period and mark_array(times[:1]).dtype.kind in "MOU"


def time_index(x: Any) -> Any:
    """Return the index of a pandas or Dask frame or an xarray array, if it holds times."""
    if hasattr(type(x), "coords") and hasattr(type(x), "indexes"):
        index = x.indexes.get(x.dims[0])
    else:
        index = x.index if hasattr(type(x), "iloc") else None
    if not str(getattr(index, "dtype", "")).startswith(("datetime64", "timedelta64", "period")):
        return None
    return index.compute() if hasattr(index, "compute") else index


def index_times(x: Any) -> Array | None:
    """Return the times in the index of `x`, unless they say nothing of absent rows."""
    index = time_index(x)
    if index is None:
        return None
    times = as_times(index, len(index))
    intervals = np.diff(times)
    backward = min(np.count_nonzero(intervals < 0), np.count_nonzero(intervals > 0))
    shuffled = len(times) >= _ENOUGH_ROWS and backward > _SHUFFLED * len(times)
    # An index of business days or hours declares that no row is absent, whatever its intervals.
    business = str(getattr(index, "freqstr", "")).lstrip("-0123456789") in ("B", "C", "bh", "cbh")
    return None if shuffled or business else times


def as_groups(groups: Any, rows: int) -> Array:
    """Return one label for each row. Beside numbers and strings, days and months name groups."""
    values = mark_array(groups)
    if values.size and (values.dtype.kind in "mM" or hasattr(values.flat[0], "year")):
        groups = values.astype(str)
    return as_labels(groups, "groups", rows)


def as_weights(weights: Any, rows: int) -> Array:
    """Return finite weights of at least 0."""
    values = _one_per_row(as_real(weights, "sample_weight"), "sample_weight", rows)
    usable = (values >= 0) & (values < np.inf)
    if not usable.all():
        raise ValueError(
            f"sample_weight is {values[usable.argmin()]} in row {usable.argmin() + 1}. "
            "Pass finite weights of at least 0."
        )
    return np.asarray(values, dtype=np.float64)


def _one_per_row(values: Array, name: str, rows: int) -> Array:
    if values.shape != (rows,):
        raise ValueError(
            f"{name} has shape {values.shape}, but X has {rows} rows. Pass one value per row."
        )
    return values
