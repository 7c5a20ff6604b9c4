"""The one way in which the engine gets at rows, wherever they lie."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from sfa_tk.core.inputs.views import Array, Joined, Subset, rounding_unit
from sfa_tk.core.runtime.progress import Progress, no_progress, progress_bar

Result = TypeVar("Result")

# What a mark stands for in rows that come without it.
_UNMARKED = {"context": False, "weights": 1.0, "times": np.nan, "groups": ""}


@dataclass(eq=False)
class Source:
    """Rows, and what is known about each. The engine never changes a source.

    Rows in memory are a single block. The Dask adapter overrides the methods below, and hands
    them one source in memory for each of its blocks.

    Attributes
    ----------
    x : Table
    name : str
        What error messages call `x`.
    marks : dict
        Arrays with an entry for each row, such as ``"weights"`` or the classes' ``"codes"``.
        The mark ``"context"`` is true for rows that were counted earlier, and are here only to
        join up with the rest.
    starts : sequence of int
        The rows at which a new sequence begins.
    original_eps : float or ndarray, optional
        For a float64 copy, the machine epsilon of the rows that it was made from.
    verbose : bool
        Show a progress bar for each pass.
    progress : callable
        Advances that bar by so many rows.
    """

    x: Any
    name: str
    marks: Mapping[str, Any] = field(default_factory=dict)
    starts: Sequence[int] = (0,)
    original_eps: Any = None
    verbose: bool = False
    progress: Progress = no_progress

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
        marks = self.marks and {key: np.array(mark) for key, mark in self.marks.items()}
        return Source(rows, self.name, marks, self.starts)

    def reordered(self, order: Array) -> Source:
        """Return the rows in another order, which must keep the `starts` where they are."""
        marks = {key: mark[order] for key, mark in self.marks.items()}
        return replace(self, x=self.subset(order), marks=marks)

    def subset(self, rows: Array) -> Any:
        """Return a table of some rows, without reading them."""
        return Subset(self.x, rows)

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
    keys = {key for source in sources for key in source.marks}
    marks = {key: np.concatenate([_mark(source, key) for source in sources]) for key in keys}
    # If some rows lie on a cluster, the result does too.
    model = next((source for source in sources if type(source) is not Source), sources[-1])
    x = model.stacked([source.x for source in sources], [source.name for source in sources])
    return replace(model, x=x, marks=marks, starts=starts)


def _mark(source: Source, key: str) -> Array:
    return source.marks[key] if key in source.marks else np.full(len(source), _UNMARKED[key])
