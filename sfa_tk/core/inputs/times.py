"""Checks of what users say about each row: its time, its group and its weight."""

from __future__ import annotations

import datetime
from numbers import Real
from typing import Any

import numpy as np

from sfa_tk.core.inputs.frames import as_array
from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import as_real
from sfa_tk.core.inputs.views import Array

# How the names of NumPy's, pandas's and Arrow's types of time begin.
_TIME_DTYPES = ("date", "timedelta64", "period", "timestamp", "duration")
# How an unknown time prints.
_UNKNOWN = ("None", "nan", "NaT", "<NA>", "")


def mark_array(values: Any) -> Array:
    """Return an array in which pandas's periods and dates with a time zone are dates, in UTC."""
    if str(getattr(values, "dtype", "")).startswith("period"):
        values = getattr(values, "array", values).start_time
    return np.asanyarray(
        as_array(values), dtype=None if time_zone(values) is None else "datetime64[ns]"
    )


def time_zone(values: Any) -> Any:
    """Return the time zone of pandas's dates, or None."""
    dtype = getattr(values, "dtype", None)
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None)


def as_times(times: Any, rows: int) -> Array:
    """Return dates and durations as seconds, and numbers as they are. NaN is an unknown time."""
    values = _one_per_row(mark_array(times), "times", rows)
    if values.dtype.kind in "OU":
        try:
            values = _unboxed(values)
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
    return _unboxed(mark_array(times[:1])).dtype.kind == "M"


def _unboxed(values: Array) -> Array:
    """Convert objects or text to numbers, durations or dates. NumPy would read 5 as a date."""
    if values.dtype.kind not in "OU":
        return values
    known = np.array([str(value) not in _UNKNOWN for value in values], dtype=bool)
    values = np.where(known, values.astype(object), np.array(None))
    first = values[known.argmax()]
    if isinstance(first, (datetime.timedelta, np.timedelta64)):
        return values.astype("timedelta64[us]")
    if isinstance(first, Real) or (isinstance(first, str) and first.replace(".", "").isdigit()):
        return values.astype(np.float64)
    if hasattr(first, "start_time"):
        values = np.array([period and period.start_time for period in values])
    if getattr(first, "tzinfo", None):
        utc = datetime.timezone.utc
        values = np.array(
            [value and value.astimezone(utc).replace(tzinfo=None) for value in values]
        )
    return values.astype("datetime64[us]")


def time_index(x: Any) -> Any:
    """Return the index of a pandas or Dask frame or an xarray array, if it holds times."""
    if hasattr(type(x), "coords") and hasattr(type(x), "indexes"):
        index = x.indexes.get(x.dims[0])
    else:
        index = x.index if hasattr(type(x), "iloc") else None
    dtype = str(getattr(index, "dtype", ""))
    boxed = dtype == "object" and getattr(index, "inferred_type", "") in ("date", "datetime")
    if not (boxed or dtype.startswith(_TIME_DTYPES)):
        return None
    return index.compute() if hasattr(index, "compute") else index


def index_times(x: Any) -> Array | None:
    """Return the times in the index of `x`, unless they say nothing of absent rows."""
    index = time_index(x)
    if index is None:
        return None
    # An index of business days or hours declares that no row is absent, whatever its intervals.
    business = str(getattr(index, "freqstr", "")).lstrip("-0123456789") in ("B", "C", "bh", "cbh")
    return None if business else as_times(index, len(index))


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
