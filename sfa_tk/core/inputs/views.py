"""Tables that are computed only when some of their rows are read, so nothing is copied whole."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
EPS = float(np.finfo(np.float64).eps)
# Tables with no more numbers in all are joined once, rather than in every pass.
_JOINED_CELLS = 1 << 21


class View:
    """A table other than an array. A slice or an array of row numbers gives a 2-D array."""

    shape: tuple[int, int]
    parts: Sequence[Table] = ()
    """The tables whose values it shows unchanged."""

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | Array) -> Array:
        raise NotImplementedError

    def origin(self, name: str, row: int, column: int) -> tuple[str, int, int]:
        """Return where a cell stands in what the user passed."""
        return name, row, column


Table: TypeAlias = Array | View


class Columns(View):
    """The columns of a data frame, each left in its own memory and dtype."""

    def __init__(self, columns: list[Array]) -> None:
        self.columns = columns
        self.shape = (len(columns[0]), len(columns))

    def __getitem__(self, rows: slice | Array) -> Array:
        return np.array([column[rows] for column in self.columns], dtype=np.float64).T


class Subset(View):
    """Chosen rows of a table."""

    def __init__(self, table: Table, rows: Array) -> None:
        self.table, self.rows, self.parts = table, rows, [table]
        self.shape = (len(rows), table.shape[1])

    def __getitem__(self, rows: slice | Array) -> Array:
        table, chosen = self.table, self.rows[rows]
        # take is several times faster than indexing, but copies a non-contiguous source whole.
        if isinstance(table, np.ndarray) and table.flags.c_contiguous:
            return table.take(chosen, axis=0)
        return table[chosen]

    def origin(self, name: str, row: int, column: int) -> tuple[str, int, int]:
        """Return where a cell stands in what the user passed."""
        return origin(self.table, name, int(self.rows[row]), column)


class Mapped(View):
    """A row-wise function of a table."""

    def __init__(self, table: Table, function: Callable[[Array], Array], columns: int) -> None:
        self.table, self.function = table, function
        self.shape = (len(table), columns)

    def __getitem__(self, rows: slice | Array) -> Array:
        return self.function(self.table[rows])


class Joined(View):
    """Tables one below the other, each with the name that error messages call it."""

    def __init__(self, parts: Sequence[Table], names: Sequence[str]) -> None:
        self.parts, self.names = parts, names
        self.offsets = [0, *accumulate(map(len, parts))]
        self.shape = (self.offsets[-1], parts[0].shape[1])
        small = math.prod(self.shape) <= _JOINED_CELLS
        self.whole = np.concatenate([*map(_whole, parts)]) if small else None

    def __getitem__(self, rows: slice | Array) -> Array:
        if self.whole is not None:
            return self.whole[rows]
        parts, offsets = self.parts, self.offsets
        if not isinstance(rows, slice):
            owners = np.searchsorted(offsets, rows, side="right") - 1
            runs = pairwise([0, *np.flatnonzero(np.diff(owners)) + 1, len(rows)])
            return np.concatenate(
                [parts[owners[a]][rows[a:b] - offsets[owners[a]]] for a, b in runs]
            )
        start, stop, step = rows.indices(len(self))
        if step != 1:
            return self[np.arange(start, stop, step)]
        owned = range(bisect_right(offsets, start) - 1, bisect_left(offsets, stop))
        pieces = [parts[i][max(start - offsets[i], 0) : stop - offsets[i]] for i in owned]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def origin(self, name: str, row: int, column: int) -> tuple[str, int, int]:
        """Return where a cell stands in what the user passed."""
        i = bisect_right(self.offsets, row) - 1
        return origin(self.parts[i], self.names[i], row - self.offsets[i], column)


def _whole(x: Table) -> Array:
    return x[:] if isinstance(x, View) else x


def origin(x: Table, name: str, row: int, column: int) -> tuple[str, int, int]:
    """Return the name of the user's table that a cell of `x` stems from, and its place there."""
    return x.origin(name, row, column) if isinstance(x, View) else (name, row, column)


def rounding_unit(x: Table) -> float | Array:
    """Return the machine epsilon of the dtype that `x` arrived in; per column for a data frame."""
    if isinstance(x, Columns):
        return np.array([rounding_unit(column) for column in x.columns])
    if isinstance(x, View):
        kinds = {getattr(part, "dtype", id(part)): part for part in x.parts}
        return reduce(coarser, [EPS, *map(rounding_unit, kinds.values())])
    return float(np.finfo(x.dtype).eps) if x.dtype.char in "ef" else EPS


def coarser(eps: float | Array, other: float | Array) -> float | Array:
    """Return the larger rounding unit, for data that arrive in several dtypes."""
    return eps if other is EPS else np.maximum(eps, other)


class Delayed(View):
    """Row t is x[t], x[t - step], .., x[t - delays * step]. x[0] stands in for earlier rows."""

    def __init__(self, table: Table, delays: int, step: int) -> None:
        self.table, self.parts = table, [table]
        self.offsets = step * np.arange(delays + 1)
        self.shape = (len(table), table.shape[1] * (delays + 1))

    def __getitem__(self, rows: slice | Array) -> Array:
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        history = (rows[:, None] - self.offsets).clip(0)
        low, high = history[:, -1].min(), rows.max() + 1
        if high - low <= history.size:
            # Neighbouring rows share their history, so it is read only once.
            values = np.ascontiguousarray(self.table[low:high]).take(history - low, axis=0)
        else:
            values = Subset(self.table, history.ravel())[:]
        return values.reshape(len(rows), -1)

    def origin(self, name: str, row: int, column: int) -> tuple[str, int, int]:
        """Return where a cell stands in what the user passed."""
        delay, column = divmod(column, self.table.shape[1])
        return origin(self.table, name, max(row - int(self.offsets[delay]), 0), column)
