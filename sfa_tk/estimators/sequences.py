"""Input that is one table or several separate sequences."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.estimators.dask_source import source_of


def is_sequences(X: Any) -> bool:
    """Tell whether `X` is a list of tables."""
    return isinstance(X, (list, tuple)) and any(np.ndim(x) == 2 for x in (*X[:1], *X[-1:]))


def series_source(estimator: Any, X: Any, *, reset: bool, verbose: bool = False) -> Source:
    """Check a table, a Dask array or a list of them, and present it to the engine."""
    if not is_sequences(X):
        return source_of(estimator, X, reset=reset, verbose=verbose)
    sources: list[Source] = []
    for i, x in enumerate(X):
        if np.shape(x)[:1] != (0,):
            try:
                source = source_of(estimator, x, reset=reset and not sources, verbose=verbose)
            except ValueError as error:
                raise ValueError(f"In the sequence X[{i}]: {error}") from None
            source.name = f"X[{i}]"
            sources.append(source)
    if not sources:
        raise ValueError("Every sequence in X is empty. Pass at least one sample.")
    return joined(sources)
