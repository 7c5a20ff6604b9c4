"""The one way in which the engine gets at rows, wherever they lie."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from sfa_tk.core.inputs.views import Array, Joined, Mapped, Subset, rounding_unit
from sfa_tk.core.runtime.extras import Progress, no_progress, progress_bar

Result = TypeVar("Result")

# The fields that have an entry for each row.
_PER_ROW = ("weights", "times", "groups", "context", "links", "codes", "targets")
# When sources are joined, these entries stand in for a field that only some of them have.
_STAND_INS = {"weights": 1.0, "times": np.nan, "groups": "", "context": False}


@dataclass(eq=False)
class Source:
    """Checked rows, and what is known about each. The engine never changes a source.

    Rows in memory are a single block. The Dask adapter overrides the methods below, and hands
    them one source in memory for each of its blocks.
    """

    x: Any
    """A `Table` of shape (rows, columns), or a Dask array."""
    name: str
    """What error messages call `x`."""
    starts: Sequence[int] = (0,)
    """The rows at which a new sequence begins."""
    weights: Array | None = None
    """Numbers or booleans. A row of weight zero may hold anything."""
    times: Array | None = None
    """Numbers, with dates in seconds. NaN is an unknown time."""
    groups: Array | None = None
    """The rows with one label form one sequence."""
    context: Array | None = None
    """True for rows that were counted earlier, and are here only to join up with the rest."""
    links: Array | None = None
    """The weight of the difference that starts in each row."""
    codes: Array | None = None
    """The number of each row's class, from 0."""
    targets: Any = None
    """A `Table` of shape (rows, targets), with the values that a regression should predict."""
    first_row: int = 0
    """Where a block begins in the source that it is part of."""
    original_eps: float | Array | None = None
    """For a float64 copy, the machine epsilon of the rows that it was made from."""
    verbose: bool = False
    """Show a progress bar for each pass."""
    progress: Progress = no_progress
    """Advances that bar by a number of rows."""

    def __len__(self) -> int:
        return len(self.x)

    @property
    def columns(self) -> int:
        """The number of columns."""
        return self.x.shape[1]

    @property
    def eps(self) -> float | Array:
        """The machine epsilon of the dtype in which the rows arrived."""
        return rounding_unit(self.x) if self.original_eps is None else self.original_eps

    def per_row(self, rows: slice | Array | None = None) -> dict[str, Any]:
        """Return the fields that have an entry for each row, whole or at some rows."""
        present = {key: values for key in _PER_ROW if (values := getattr(self, key)) is not None}
        return present if rows is None else {key: values[rows] for key, values in present.items()}

    def reduce(
        self, measure: Callable[[Source], Result], merge: Callable[[Result, Result], Result]
    ) -> Result:
        """Merge the measures of all blocks, in their order."""
        if not self.verbose:
            return measure(self)
        with progress_bar(True, len(self), "Reading") as progress:
            return measure(replace(self, verbose=False, progress=progress))

    def map(self, change: Callable[[Source], Source], context: int = 0) -> Source:
        """Change each block, which is given up to `context` rows of those before it."""
        return change(self)

    def take(self, rows: slice | Array) -> Array:
        """Return some rows as an array."""
        return self.x[rows]

    def copied(self) -> Source:
        """Return the same rows as float64, in memory of their own."""
        rows = np.array(self.take(slice(None)), np.float64, order="C")
        copies: dict[str, Any] = {key: np.array(values) for key, values in self.per_row().items()}
        return Source(rows, self.name, self.starts, **copies)

    def reordered(self, rows: Array) -> Source:
        """Return some rows in a new order, without reading them. The `starts` stay as they are."""
        return replace(self, x=self.subset(rows), **self.per_row(rows))

    def subset(self, rows: Array) -> Any:
        """Return a table of some rows, without reading them."""
        return Subset(self.x, rows)

    def mapped(self, function: Callable[[Array], Array]) -> Any:
        """Return a table with each row changed by a function, without reading any."""
        return Mapped(self.x, function, self.columns)

    @staticmethod
    def stacked(tables: Sequence[Any], names: Sequence[str]) -> Any:
        """Return the tables as one, below each other."""
        return Joined(tables, names)


def joined(sources: Sequence[Source]) -> Source:
    """Return the rows of several sources, one after the other."""
    if len(sources) == 1:
        return sources[0]
    starts, rows = [], 0
    for source in sources:
        for start in source.starts:
            starts.append(rows + start)
        rows += len(source.x)
    fields: dict[str, Any] = {
        key: np.concatenate([_entries(source, key) for source in sources])
        for key in _STAND_INS
        if any(getattr(source, key) is not None for source in sources)
    }
    # If some rows lie on a cluster, the result does too.
    model = next((source for source in sources if type(source) is not Source), sources[-1])
    x = model.stacked([source.x for source in sources], [source.name for source in sources])
    return replace(model, x=x, starts=starts, **fields)


def _entries(source: Source, key: str) -> Array:
    values = getattr(source, key)
    return np.full(len(source), _STAND_INS[key]) if values is None else values
