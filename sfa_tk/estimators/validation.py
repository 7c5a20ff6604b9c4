"""Input checks that every estimator shares."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from sfa_tk.core.inputs.tables import as_table, is_frame
from sfa_tk.core.inputs.views import Table


def is_dask(X: Any) -> bool:
    """Tell whether `X` is a Dask array, without importing Dask."""
    return type(X) is not np.ndarray and hasattr(X, "__dask_graph__") and hasattr(X, "chunks")


def checked_table(estimator: Any, X: Any, *, reset: bool) -> Table:
    """Check the type, shape and feature names of `X`, without reading or copying its values.

    With `reset`, the estimator's ``n_features_in_`` and ``feature_names_in_`` are set from `X`.
    NaN and infinity are left to the engine, which finds them at no cost.
    """
    plain = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub"
    if plain and "feature_names_in_" not in estimator.__dict__:
        # scikit-learn's checks cost more than applying a model to a few rows.
        if reset:
            estimator.n_features_in_ = X.shape[1]
        if X.shape[1] == estimator.n_features_in_:
            return X
    table = X
    if not (plain or is_frame(X) or np.ma.isMaskedArray(X)):
        table = check_array(X, ensure_all_finite=False, estimator=estimator, input_name="X")
    table = as_table(table, "X")
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    return table
