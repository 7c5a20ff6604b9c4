"""Input checks that every estimator shares.

scikit-learn checks only names that are all strings, and only for some kinds of frame. So the
columns are checked here, and matched by name as everywhere else in the package.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array

from sfa_tk.core.inputs.checks import as_generator
from sfa_tk.core.inputs.frames import column_labels, column_names, column_order, is_frame
from sfa_tk.core.inputs.tables import as_real, as_table, reordered
from sfa_tk.core.inputs.views import Table


def is_dask(X: Any) -> bool:
    """Tell whether `X` is a Dask array or frame, or an xarray table on Dask, without importing."""
    if type(X) is np.ndarray or not hasattr(type(X), "__dask_graph__"):
        return False
    return X.__dask_graph__() is not None and (is_frame(X) or hasattr(type(X), "numblocks"))


def checked_table(estimator: Any, X: Any, *, reset: bool) -> Table:
    """Check the type, shape and column names of `X`, without reading or copying its values.

    With `reset`, the estimator's ``n_features_in_`` and ``feature_names_in_`` are set from `X`.
    NaN and infinity are left to the engine, which finds them at no cost.
    """
    # scikit-learn's checks cost more than applying a model to a few rows.
    plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub"
    known = estimator.__dict__
    unnamed = plain and not reset and "feature_names_in_" not in known
    if unnamed and X.shape[1] == known.get("n_features_in_"):
        return X
    if is_frame(X):
        # A wrong name explains more than the values under it.
        order = check_columns(estimator, X, len(column_labels(X) or ()) or X.shape[1], reset=reset)
        return reordered(as_table(X, "X"), order) if order else as_table(X, "X")
    if not (plain or np.ma.isMaskedArray(X)):
        if isinstance(X, (list, tuple, np.ndarray)) and np.asarray(X).dtype.kind in "OSUT":
            X = _numbers_only(X)
        X = check_array(X, ensure_all_finite=False, estimator=estimator, input_name="X")
    table = X if plain else as_table(X, "X")
    check_columns(estimator, X, table.shape[1], reset=reset)
    return table


def _numbers_only(X: Any) -> Any:
    """Convert boxed values before `check_array` does, which would read the text "1.5" as 1.5."""
    try:
        return as_real(np.asarray(X, dtype=object), "X")
    except ValueError as error:
        # scikit-learn expects a TypeError for what is neither a number nor text.
        if isinstance(error.__cause__, TypeError):
            raise TypeError(str(error)) from None
        raise


def checked_dask_array(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Check what `is_dask` accepts as `checked_table` does, and return it as a Dask array.

    A frame is read once, to learn the lengths of its partitions.
    """
    if X.ndim != 2 or np.isnan(X.shape[1]) or not X.shape[1]:
        raise ValueError(f"X has shape {X.shape}. Pass a 2-D Dask array with one row per sample.")
    order = check_columns(estimator, X, X.shape[1], reset=reset)
    if hasattr(type(X), "to_dask_array"):
        for label, dtype in X.dtypes.items():
            if dtype.kind not in "fiub":
                raise ValueError(
                    f"X[{label!r}] must hold numbers, not values of dtype {dtype}. "
                    "Convert it, or leave out the columns that hold text or dates."
                )
        # Only NumPy's own dtypes, all alike, make an array of numbers.
        alike = X.dtypes.nunique() == 1 and isinstance(X.dtypes.iloc[0], np.dtype)
        X = (X if alike else X.astype(np.float64)).to_dask_array(lengths=True)
    elif is_frame(X):
        X = X.data
    if X.dtype == object:
        X = X.map_blocks(as_real, "a block of X", meta=np.empty((0, 0)))
    as_real(np.zeros(0, X.dtype), "X")
    if X.size == 0:
        raise ValueError(f"X is empty (shape {X.shape}). Pass at least one sample.")
    return X[:, order] if order else X


def check_columns(estimator: Any, X: Any, count: int, *, reset: bool) -> list[int] | None:
    """Record the `count` columns of `X` with `reset`, else insist on those that were recorded.

    If they come in another order, return where each training column stands.
    """
    if reset:
        record_columns(estimator, count, column_labels(X))
        return None
    known, given = fitted_names(estimator), column_names(X)
    if known is not None and given is not None and known != given:
        return column_order(given, known, "X")
    if known is not None and given is None:
        if hasattr(estimator, "feature_names_in_"):
            _warn(estimator, "does not have valid feature names", "with")
    elif known is None and given and _all_text(column_labels(X)):
        _warn(estimator, "has feature names", "without")
    if count != estimator.n_features_in_:
        raise ValueError(
            f"X has {count} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    return None


def record_columns(estimator: Any, count: int, labels: list[Any] | None) -> None:
    """Set ``n_features_in_`` and the names. ``feature_names_in_`` may hold only strings."""
    estimator.n_features_in_ = count
    estimator._column_names = None if labels is None else [*map(str, labels)]
    vars(estimator).pop("feature_names_in_", None)
    if _all_text(labels):
        estimator.feature_names_in_ = np.array(estimator._column_names, dtype=object)


def fitted_names(estimator: Any) -> list[str] | None:
    """Return the names of the training columns as text, even if they were numbers, or None."""
    names = getattr(estimator, "feature_names_in_", None)
    return getattr(estimator, "_column_names", None) if names is None else list(names)


def _all_text(labels: list[Any] | None) -> bool:
    return labels is not None and all(isinstance(label, str) for label in labels)


def _warn(estimator: Any, what: str, how: str) -> None:
    message = f"X {what}, but {type(estimator).__name__} was fitted {how} feature names"
    warnings.warn(message, stacklevel=5)


def seeded_generator(seed: Any) -> np.random.Generator:
    """Return the generator for a whole number, a generator, a RandomState or None."""
    if seed is None or isinstance(seed, np.random.RandomState):
        seed = check_random_state(seed).randint(2**31 - 1)
    return as_generator(seed, "random_state")
