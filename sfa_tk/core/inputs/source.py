"""The one way in which the engine gets at rows, wherever they lie."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from sfa_tk.core.inputs.views import Array, Joined, rounding_unit
from sfa_tk.core.runtime.progress import Progress, no_progress, progress_bar

Result = TypeVar("Result")


@dataclass(eq=False)
class Source:
    """Rows, and what is known about each. Nothing changes a source once it is made.

    Rows in memory are a single block. The Dask adapter overrides the methods below, and hands
    them one source in memory for each of its blocks.

    Attributes
    ----------
    x : Table
    name : str
        What error messages call `x`.
    marks : dict
        Arrays with an entry for each row, such as ``"weights"`` or the classes' ``"codes"``.
    starts : sequence of int
        The rows at which a new sequence begins.
    context : int
        So many leading rows were counted earlier, and are here only to join up with the rest.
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
    context: int = 0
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

    def in_memory(self) -> Source:
        """Return the same rows in memory."""
        return self

    @staticmethod
    def stacked(tables: Sequence[Any], names: Sequence[str]) -> Any:
        """Return the tables as one, below each other."""
        return Joined(tables, names)


def joined(sources: Sequence[Source]) -> Source:
    """Return the rows of several sources, of which only the first may have a context."""
    if len(sources) == 1:
        return sources[0]
    starts, rows = [], 0
    for source in sources:
        starts += [rows + start for start in source.starts]
        rows += len(source.x)
    keys = sources[0].marks
    marks = {key: np.concatenate([source.marks[key] for source in sources]) for key in keys}
    # If some rows lie on a cluster, the result does too.
    model = next((source for source in sources if type(source) is not Source), sources[-1])
    x = model.stacked([source.x for source in sources], [source.name for source in sources])
    return replace(model, x=x, marks=marks, starts=starts, context=sources[0].context)
