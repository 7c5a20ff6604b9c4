"""The one Dask adapter: a source whose rows stay with the workers."""

from __future__ import annotations

import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_real, as_table
from sfa_tk.core.inputs.views import Array, Joined
from sfa_tk.core.runtime.extras import require
from sfa_tk.estimators.validation import checked_dask_array, checked_table, is_dask

# One task merges this many results. More would hold more D x D sums at a time.
_FAN_IN = 4


@dataclass(eq=False)
class DaskSource(Source):
    """A Dask array with whole rows in each block. A mark may be a Dask array of the same chunks."""

    change: Callable[[Source], Source] | None = None
    overlap: int = 0

    def reduce(self, measure: Callable[[Source], Any], merge: Callable[[Any, Any], Any]) -> Any:
        """Merge the measures of all blocks, in their order."""
        delayed = require("dask", "A Dask array", "dask").delayed
        blocks, offsets = self.x.to_delayed().ravel(), [0, *accumulate(self.x.chunks[0])]
        remote = {key: mark.to_delayed() for key, mark in self.per_row().items() if is_dask(mark)}
        local = {key: mark for key, mark in self.per_row().items() if key not in remote}
        # Each block's last rows are a task of their own, so that the block can be released.
        tails = [block[-self.overlap :].copy() for block in blocks] if self.overlap else []
        parts = []
        for i in np.flatnonzero(self.x.chunks[0]):
            low, high = max(offsets[i] - self.overlap, 0), offsets[i + 1]
            starts = self.starts[bisect_left(self.starts, low) : bisect_left(self.starts, high)]
            outline = Source(
                None,
                f"block {i + 1} of {self.name}",
                [start - low for start in starts],
                first_row=low,
                **{key: values[low:high] for key, values in local.items()},
            )
            # Dask would take apart arguments that are tuples or dataclasses; not so a partial's.
            leaf = partial(_measured, measure, self.change, outline, offsets[i] - low)
            before = tails[bisect_right(offsets, low) - 1 : i]
            parts.append(delayed(leaf)(blocks[i], before, {key: remote[key][i] for key in remote}))
        node = delayed(partial(reduce, merge))
        while len(parts) > 1:
            parts = [node(parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
        return _with_progress_bar(parts[0]) if self.verbose else parts[0].compute()

    def map(self, change: Callable[[Source], Source], context: int = 0) -> Source:
        """Change each block when it is read, with up to `context` rows of those before it."""
        return replace(self, change=change, overlap=context)

    def take(self, rows: slice | Array) -> Array:
        """Fetch some rows."""
        if isinstance(rows, slice):
            return as_real(self.x[rows].compute(), self.name)
        # Dask fetches ascending rows with one task per block.
        order = np.argsort(rows)
        return as_real(self.x[rows[order]].compute(), self.name)[np.argsort(order)]

    def subset(self, rows: Array) -> Any:
        """Return a Dask array of some rows."""
        return self.x[rows]

    def mapped(self, function: Callable[[Array], Array]) -> Any:
        """Return a Dask array with each row changed by a function."""
        change = partial(_changed, function)
        return self.x.map_blocks(change, meta=np.empty((0, 0)), dtype=np.float64)

    @staticmethod
    def stacked(tables: Sequence[Any], names: Sequence[str]) -> Any:
        """Return the tables as one Dask array."""
        array = require("dask.array", "A Dask array", "dask")
        return array.concatenate([x if is_dask(x) else x[:] for x in tables]).rechunk({1: -1})


def source_of(estimator: Any, X: Any, *, reset: bool, verbose: bool = False) -> Source:
    """Check a table or a Dask array as `checked_table` does, and present it to the engine."""
    if not is_dask(X):
        return Source(checked_table(estimator, X, reset=reset), "X", verbose=verbose)
    X = row_chunked(estimator, X, reset=reset)
    X = X.copy().compute_chunk_sizes() if np.isnan(X.shape[0]) else X
    if not len(X):
        raise ValueError("X is empty. Pass at least one sample.")
    return DaskSource(X, "X", verbose=verbose)


def row_chunked(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Check a Dask array or frame, and return an array whose blocks each hold whole rows."""
    X = checked_dask_array(estimator, X, reset=reset)
    return X.rechunk({1: -1}) if X.numblocks[1] > 1 else X


def spooled(X: Any) -> Array:
    """Copy a row-chunked Dask array to a temporary file, and map that into memory.

    This suits a method that reads the rows in order and several times. The file goes with the map.
    """
    dtype = X.dtype if X.dtype.kind == "f" else np.float64
    with tempfile.TemporaryFile() as file:
        for first in range(0, X.numblocks[0], _FAN_IN):
            rows = X.blocks[first : first + _FAN_IN].compute()
            if len(rows):
                file.write(np.ascontiguousarray(as_table(rows, "X")[:], dtype).data)
        file.flush()
        return np.asarray(np.memmap(file, dtype, "r", shape=X.shape))


def gathered(y: Any) -> Any:
    """Fetch the labels if they are a Dask array. ``compute`` would join them on one worker."""
    if not is_dask(y) or y.npartitions != y.numblocks[0]:
        return y
    blocks = require("dask", "A Dask array", "dask").compute(*y.to_delayed().ravel())
    return (np.ma if any(map(np.ma.is_masked, blocks)) else np).concatenate(blocks)


def applied(
    estimator: Any, X: Any, function: Callable[[Any, str], Any], like: Callable[[], Array]
) -> Any:
    """Return ``function(table, name)``, lazily for a Dask array. `like` gives an empty result."""
    if not is_dask(X):
        return function(checked_table(estimator, X, reset=False), "X")
    X, empty = row_chunked(estimator, X, reset=False), like()
    return X.map_blocks(
        partial(_mapped, function, empty),
        chunks=(X.chunks[0], *((size,) for size in empty.shape[1:])),
        drop_axis=None if empty.ndim == 2 else 1,
        meta=empty,
        dtype=empty.dtype,
    )


def with_neighbours(
    function: Callable[[Array, Array], Array], X: Any, mark: Array, depth: int, columns: int
) -> Any:
    """Apply ``function(rows, mark)`` lazily to blocks that overlap by `depth` rows."""
    array = require("dask.array", "A Dask array", "dask")
    depths = {0: depth, 1: 0}
    marks = array.from_array(mark[:, None], chunks=(X.chunks[0], 1))
    X, marks = (array.overlap.overlap(a, depths, "none") for a in (X, marks))
    y = array.map_blocks(
        partial(_with_mark, function),
        X,
        marks,
        chunks=(X.chunks[0], columns),
        meta=np.empty((0, 0)),
    )
    return array.overlap.trim_internal(y, depths, "none")


def _changed(function: Callable[[Array], Array], block: Array) -> Array:
    return function(as_real(block, "a block of X"))


def _with_mark(function: Callable[[Array, Array], Array], rows: Array, mark: Array) -> Array:
    return function(rows, mark[:, 0])


def _mapped(function: Callable[[Any, str], Any], empty: Any, x: Any, block_id: Any = (0,)) -> Any:
    name = f"block {block_id[0] + 1} of X"
    return function(as_table(x, name), name) if len(x) else empty


def _measured(
    measure: Callable[[Source], Any],
    change: Callable[[Source], Source] | None,
    outline: Source,
    overlap: int,
    block: Any,
    before: list[Array],
    marks: Mapping[str, Any],
) -> Any:
    x = as_table(block, outline.name)
    if overlap:
        names = [f"the rows before {outline.name}", outline.name]
        # Converting first turns masks into NaN. np.concatenate would drop them.
        earlier = np.concatenate([as_real(rows, names[0]) for rows in before])
        x = Joined([earlier[-overlap:], x], names)
        context = np.arange(len(x)) < overlap
        context = context if outline.context is None else context | outline.context
        marks = {**marks, "context": context}
    source = replace(outline, x=x, **marks)
    return measure(change(source) if change else source)


def _with_progress_bar(task: Any) -> Any:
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
