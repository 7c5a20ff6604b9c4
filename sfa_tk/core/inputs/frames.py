"""Data frames: pandas, polars and Dask frames, Arrow tables, and 2-D xarray arrays.

None of these libraries is imported. Columns are told apart by their names as text, so the name 0
equals "0", which it becomes in a CSV or Parquet file.
"""

from __future__ import annotations

import datetime
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

# NumPy would turn some of these into numbers: "1.5", or a date into its count of nanoseconds.
TEXT_AND_DATES = (
    *(str, bytes),
    *(datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64),
)


def _library(x: Any) -> str | None:
    # On the object itself, pandas would answer with a column of that name.
    kind = type(x)
    if hasattr(kind, "iloc") and hasattr(kind, "columns"):
        return "dask" if hasattr(kind, "npartitions") else "pandas"
    if hasattr(kind, "get_columns"):
        return "polars"
    if hasattr(kind, "column_names") and hasattr(kind, "from_arrays"):
        return "arrow"
    return "xarray" if _is_xarray(x) and x.ndim == 2 else None


def _is_xarray(x: Any) -> bool:
    return hasattr(type(x), "coords") and hasattr(type(x), "ndim")


def is_frame(x: Any) -> bool:
    """Tell whether `x` is a data frame."""
    return type(x) is not np.ndarray and _library(x) is not None


def column_labels(x: Any) -> list[Any] | None:
    """Return the names of a frame's columns as they are, or None if `x` names no columns."""
    library = _library(x)
    if library == "xarray":
        return _coordinate(x)
    if library == "arrow":
        # pandas stores its index as further columns, which are no more features here than there.
        index = (x.schema.pandas_metadata or {}).get("index_columns", [])
        return [name for name in x.column_names if name not in index]
    return list(x.columns) if library else None


def _coordinate(x: Any) -> list[Any] | None:
    return list(x.indexes[x.dims[-1]]) if x.dims[-1] in x.indexes else None


def column_names(x: Any) -> list[str] | None:
    """Return the names of a frame's columns as text, or None if `x` names no columns."""
    labels = None if type(x) is np.ndarray else column_labels(x)
    return None if labels is None else [*map(str, labels)]


def entry_names(x: Any) -> list[str] | None:
    """Return the names in one row of a pandas frame or an xarray array, else None."""
    labels = None
    if hasattr(type(x), "iloc") and x.ndim == 1:
        labels = x.index
    elif _is_xarray(x) and x.ndim == 1:
        labels = _coordinate(x)
    return None if labels is None else [*map(str, labels)]


def as_array(values: Any) -> Any:
    """Return an Arrow column as a NumPy array, and anything else as it is."""
    if not hasattr(type(values), "dictionary_encode"):
        return values
    # ChunkedArray.to_numpy would turn the nulls of a dictionary column into its last value.
    if hasattr(values.type, "value_type") and hasattr(values.type, "index_type"):
        values = values.cast(values.type.value_type)
    return values.to_numpy(zero_copy_only=False)


def frame_columns(x: Any) -> list[tuple[Any, Any]] | None:
    """Return the label and the values of each column, or None if `x` is not stored in columns."""
    library = _library(x)
    if library in ("pandas", "dask"):
        return list((x.compute() if library == "dask" else x).items())
    if library == "polars":
        return list(zip(x.columns, x.get_columns()))
    if library == "arrow":
        features = set(column_labels(x) or ())
        named = zip(x.column_names, x.columns)
        return [(name, as_array(column)) for name, column in named if name in features]
    return None


def column_order(
    given: Sequence[str], known: Sequence[str], name: str, others: bool = False
) -> list[int]:
    """Match columns by name, in any order. This is the one rule for every model and reader.

    Parameters
    ----------
    given, known : sequence of str
        The names of the new table's columns, and those of training.
    name : str
        What the error calls the new table.
    others : bool
        The new table may have further columns, as a file does.

    Returns
    -------
    list of int
        Where each of the `known` names stands among the `given` ones.
    """
    if list(given) == list(known):
        return list(range(len(known)))
    wanted = set(known)
    places = {column: place for place, column in enumerate(given) if not others or column in wanted}
    count = sum(column in places for column in given)
    if len(places) == count == len(known) and places.keys() == wanted:
        return [places[column] for column in known]
    missing = [column for column in known if column not in places]
    unknown = sorted(places.keys() - wanted)
    faults = [
        f"{what} {reprlib.repr(columns)}"
        for what, columns in (("It lacks", missing), ("Training did not have", unknown))
        if columns
    ]
    remedy = "" if others else f", or pass np.asarray({name}) to match them by position"
    raise ValueError(
        f"{name} has the columns {reprlib.repr(given)}, but training had {reprlib.repr(known)}. "
        f"{'. '.join(faults) or 'Names that repeat cannot be matched'}. Name the columns as in "
        f"training{remedy}."
    )


def frame_like(x: Any, rows: Any) -> Any:
    """Return a matrix as a frame in memory with the columns of `x`, if that is a frame."""
    library = _library(x)
    labels: Sequence[Any] | None = column_labels(x)
    if labels is None:
        return rows
    if library in ("pandas", "dask"):
        return type(x._meta if library == "dask" else x)(rows, columns=x.columns)
    if library == "polars":
        return type(x)(rows, schema=labels, orient="row")
    if library == "arrow":
        return type(x).from_pydict(dict(zip(labels, rows.T)))
    return type(x)(rows, dims=x.dims, coords={x.dims[1]: labels})
