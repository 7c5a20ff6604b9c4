"""A time series as users pass it: one table or several sequences, with times, groups, weights."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from sfa_tk.core.inputs.frames import is_frame
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.times import as_groups, as_times, as_weights, index_times, mark_array
from sfa_tk.core.inputs.views import Joined
from sfa_tk.estimators.dask_source import gathered, source_of
from sfa_tk.estimators.validation import checked_table

_CHECKS = {"times": as_times, "groups": as_groups, "weights": as_weights}


# With metadata routing, pipelines and searches hand these on without being asked.
IN_TIME = {"times": True, "groups": True}


def is_sequences(X: Any) -> bool:
    """Tell whether `X` is a list of tables or a 3-D array."""
    if isinstance(X, (list, tuple)):
        return any(is_frame(x) or np.ndim(x) == 2 for x in (*X[:1], *X[-1:]))
    return getattr(X, "ndim", None) == 3


def series_source(
    estimator: Any, X: Any, *, reset: bool, verbose: bool = False, **per_row: Any
) -> Source:
    """Check a time series, and present it to the engine.

    Parameters
    ----------
    estimator : estimator
        Its columns are set from `X` with `reset`, and otherwise checked.
    X : table, Dask array, list of them, or 3-D array
    reset, verbose : bool
    **per_row
        ``times``, ``groups`` and ``weights``, each None or with a value for every row. For several
        sequences they may also have an entry for every sequence. Without ``times``, a data frame's
        time index serves.

    Returns
    -------
    Source
    """
    if is_sequences(X):
        source = _joined_sequences(estimator, X, reset, verbose)
        per_row = {key: flattened(v, [*map(len, X)]) for key, v in per_row.items() if v is not None}
    else:
        source = _indexed_source(estimator, X, reset, verbose)
    checked: dict[str, Any] = {
        key: _CHECKS[key](gathered(value), len(source))
        for key, value in per_row.items()
        if value is not None
    }
    return replace(source, **checked) if checked else source


def flattened(value: Any, lengths: list[int]) -> Any:
    """Return one value per row, given those, or a value or an array for each sequence."""
    if value is None or np.isscalar(value) or len(value) != len(lengths):
        return value
    entries = [mark_array(entry) for entry in value]
    if any(entry.shape not in ((), (length,)) for entry, length in zip(entries, lengths)):
        raise ValueError(
            "times, groups and sample_weight need for each sequence of X one value, or as many as "
            "it has rows."
        )
    return np.concatenate([np.broadcast_to(e, n) for e, n in zip(entries, lengths) if n])


def each_sequence(X: Any, times: Any, groups: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Yield each of several sequences with its own ``times`` and ``groups``, as keywords."""
    lengths = [len(x) for x in X]
    own = (_of_each(values, lengths) for values in (times, groups))
    for x, own_times, own_groups in zip(X, *own):
        yield x, {"times": own_times, "groups": own_groups}


def split(values: Any, lengths: list[int]) -> list[Any]:
    """Cut values with an entry for each row into one piece for each sequence."""
    return [values[end - length : end] for length, end in zip(lengths, accumulate(lengths))]


def _of_each(values: Any, lengths: list[int]) -> list[Any]:
    """Return the times or groups of each sequence. Dates keep their time zone."""
    if values is None:
        return [None] * len(lengths)
    flat = flattened(values, lengths)
    if len(flat) != sum(lengths):
        raise ValueError("times and groups need one value for each row of X.")
    if flat is not values and all(np.ndim(entry) for entry in values):
        return list(values)
    return split(getattr(flat, "array", flat), lengths)


def _indexed_source(estimator: Any, X: Any, reset: bool, verbose: bool) -> Source:
    source = source_of(estimator, X, reset=reset, verbose=verbose)
    times = None if type(X) is np.ndarray else index_times(X)
    return source if times is None else replace(source, times=times)


def _are_alike_arrays(X: Any) -> bool:
    """Tell whether the sequences are NumPy arrays of numbers that differ only in length."""
    if not all(type(x) is np.ndarray and x.size for x in X):
        return False
    return (
        len({(x.dtype, x.shape[1:]) for x in X}) == 1
        and X[0].ndim == 2
        and X[0].dtype.kind in "fiub"
    )


def _joined_sequences(estimator: Any, X: Any, reset: bool, verbose: bool) -> Source:
    X = list(X)
    if _are_alike_arrays(X):
        # Checking each of thousands of short sequences would take longer than the fit.
        checked_table(estimator, X[0], reset=reset)
        rows = Joined(X, [f"X[{i}]" for i in range(len(X))])
        return Source(rows, "X", starts=rows.offsets[:-1], verbose=verbose)
    sources: list[Source] = []
    for i, x in enumerate(X):
        if len(x) if is_frame(x) else np.shape(x)[:1] != (0,):
            try:
                source = _indexed_source(estimator, x, reset and not sources, verbose)
            except ValueError as error:
                raise ValueError(f"In the sequence X[{i}]: {error}") from None
            source.name = f"X[{i}]"
            sources.append(source)
    if not sources:
        raise ValueError("Every sequence in X is empty. Pass at least one sample.")
    return joined(sources)
