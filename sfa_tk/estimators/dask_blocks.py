"""Dask arrays: reducing their row blocks with the engine's merges, and mapping them lazily."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from sfa_tk.core.inputs.blocks import Blocks
from sfa_tk.core.inputs.tables import as_table, rounding_unit
from sfa_tk.core.runtime.extras import require
from sfa_tk.estimators.validation import checked_table, is_dask

_FAN_IN = 4


def row_chunked(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Check a Dask array as `checked_table` does, and give each of its blocks whole rows."""
    if X.ndim != 2 or X.size == 0 or np.isnan(X.shape[1]):
        raise ValueError(f"X has shape {X.shape}. Pass a 2-D Dask array with one row per sample.")
    checked_table(estimator, np.zeros((1, X.shape[1]), X.dtype), reset=reset)
    return X.rechunk({1: -1}) if X.numblocks[1] > 1 else X


def gathered(y: Any) -> Any:
    """Fetch the labels if they are a Dask array. ``compute`` would join them on one worker."""
    if not is_dask(y) or y.npartitions != y.numblocks[0]:
        return y
    return np.concatenate(require("dask", "A Dask array", "dask").compute(*y.to_delayed().ravel()))


def as_blocks(X: Any, progress: bool = False) -> Blocks:
    """Present an array from `row_chunked` to the engine."""
    eps = rounding_unit(np.zeros(0, X.dtype))
    return Blocks(partial(reduce_blocks, [X], progress=progress), X.shape[1], eps)


def reduce_blocks(
    arrays: Sequence[Any],
    measure: Callable[..., Any],
    merge: Callable[[Any, Any], Any],
    progress: bool = False,
) -> Any:
    """Merge ``measure(*blocks, name)`` over the row blocks of equally chunked arrays, in order."""
    dask = require("dask", "A Dask array", "dask")
    # Dask would otherwise take apart the tuples inside these functions and their results.
    leaf, node = dask.delayed(partial(_measured, measure)), dask.delayed(partial(_merged, merge))
    rows = zip(*(array.to_delayed().ravel() for array in arrays))
    parts = [leaf(f"block {number + 1} of X", *blocks) for number, blocks in enumerate(rows)]
    while len(parts) > 1:
        parts = [node(*parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
    result = _computed(parts[0]) if progress else parts[0].compute()
    if result is None:
        raise ValueError("X is empty. Pass at least one sample.")
    return result


def _measured(measure: Callable[..., Any], name: str, x: Any, *others: Any) -> Any:
    return measure(as_table(x, name), *others, name) if len(x) else None


def _merged(merge: Callable[[Any, Any], Any], *parts: Any) -> Any:
    present = [part for part in parts if part is not None]
    return reduce(merge, present) if present else None


def _computed(task: Any) -> Any:
    """Compute under the progress bar of the scheduler in use."""
    from dask.base import get_scheduler
    from dask.diagnostics.progress import ProgressBar

    client = getattr(get_scheduler(), "__self__", None)
    if client is None:
        with ProgressBar():
            return task.compute()
    future = client.compute(task)
    require("distributed", "A cluster", "dask").progress(future)
    return future.result()


def map_blocks(X: Any, function: Callable[[Any, str], Any], like: Any) -> Any:
    """Apply ``function(block, name)`` lazily. `like` is an empty array shaped like its result."""
    return X.map_blocks(
        partial(_mapped, function, like),
        chunks=(X.chunks[0], *((size,) for size in like.shape[1:])),
        drop_axis=None if like.ndim == 2 else 1,
        meta=like,
        dtype=like.dtype,
    )


def _mapped(function: Callable[[Any, str], Any], like: Any, x: Any, block_id: Any = (0,)) -> Any:
    name = f"block {block_id[0] + 1} of X"
    return function(as_table(x, name), name) if len(x) else like
