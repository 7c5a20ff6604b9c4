"""Users' data as a table of real numbers that is read block by block and never copied whole."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple, NoReturn

import numpy as np

from sfa_tk.core.inputs.frames import TEXT_AND_DATES, as_array, frame_columns
from sfa_tk.core.inputs.views import Array, Columns, Mapped, Table, View, origin
from sfa_tk.core.runtime.threads import share

# A scan reads this many numbers at a time, which keeps its temporaries in the cache.
_SCAN_CELLS = 1 << 18
# A sample of this many rows tells a column's centre and spread well enough to sum about.
_SAMPLE_ROWS = 64
# This many rows are laid side by side to find the columns' extremes.
_FOLD = 64


class NotANumber(ValueError):
    """A cell holds text, or no value."""


def as_real(values: Any, name: str) -> Array:
    """Return `values` as an array of real numbers, keeping the dtype and memory if possible."""
    if type(values) is np.ndarray and values.dtype.kind in "fiub":
        return values
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse, which is not supported. Pass {name}.toarray().")
    try:
        array = np.asarray(as_array(values))
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length. Pass a full table.") from error
    if array.dtype.kind == "O":
        array = _unboxed(array, name)
    if array.dtype.kind == "c":
        place = tuple(np.argwhere(np.atleast_1d(array.imag))[:1].ravel().tolist())
        where = f" at {_place(name, place)}" if place else ""
        raise ValueError(
            f"Complex data not supported: {name} is complex{where}. "
            "Pass the real and imaginary parts as separate columns."
        )
    if array.dtype.kind not in "fiub":
        raise NotANumber(
            f"{name} must hold numbers, not values of dtype {array.dtype}. "
            "Convert it, or leave out the columns that hold text or dates."
        )
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, array)
    return array


def _unboxed(array: Array, name: str) -> Array:
    kinds = set(map(type, array.flat))
    if not any(issubclass(kind, (*TEXT_AND_DATES, complex)) for kind in kinds):
        with suppress(TypeError, ValueError):
            return array.astype(np.float64)
    numbers = np.empty(array.shape)
    for place, value in np.ndenumerate(array):
        try:
            if isinstance(value, (*TEXT_AND_DATES, complex)):
                raise ValueError("text, dates and complex numbers are never features")
            missing = value is None or type(value).__name__ == "NAType"  # pandas.NA
            numbers[place] = np.nan if missing else float(value)
        except (TypeError, ValueError) as error:
            raise NotANumber(
                f"{name} must hold numbers, but has {reprlib.repr(value)} at "
                f"{_place(name, place)}: {error}. Convert it, or leave out that row or column."
            ) from error
    return numbers


def as_table(x: Any, name: str, columns: int | None = None) -> Table:
    """Check the type and shape of a data matrix, without reading its values.

    Parameters
    ----------
    x : array_like or data frame
        Rows are samples. A 1-D array is one sample if its length is `columns`, else one signal.
    name : str
        What error messages call `x`.
    columns : int, optional
        The number of columns that `x` must have.

    Returns
    -------
    Table
        A view of `x` where possible. `require_finite` checks the values.
    """
    table: Table
    plain = type(x) is np.ndarray and x.ndim == 2 and x.dtype.kind in "fiub"
    if plain or isinstance(x, View):
        table = x
    elif labelled := frame_columns(x):
        table = Columns([_as_column(values, f"{name}[{key!r}]") for key, values in labelled])
    elif x is None:
        raise ValueError(f"{name} is missing. Pass a matrix with one row per sample.")
    else:
        table = as_real(x, name)
        if table.ndim > 2:
            raise ValueError(
                f"{name} has shape {table.shape}. Reshape it to 2-D, with one row per sample."
            )
        if table.ndim < 2:
            table = table.reshape((1, -1) if table.size == columns else (-1, 1))
    if 0 in table.shape:
        raise ValueError(f"{name} is empty (shape {table.shape}). Pass at least one sample.")
    if columns is not None and table.shape[1] != columns:
        raise ValueError(
            f"{name} has shape {np.shape(x) if hasattr(x, 'ndim') else table.shape}, but "
            f"{columns} columns are expected. Pass one row per sample with the same variables "
            f"as before, and a single sample as (1, {columns if columns > 1 else table.shape[1]})."
        )
    return table


def _as_column(values: Any, name: str) -> Array:
    column = as_real(values, name)
    if column.ndim != 1:
        raise ValueError(f"{name} holds several numbers per row. Give each a column of its own.")
    return column


def reordered(x: Table, order: list[int]) -> Table:
    """Return the table with its columns in the given order, without copying it."""
    if isinstance(x, np.ndarray):
        return Columns([x[:, place] for place in order])
    assert isinstance(x, Columns)
    return Columns([x.columns[place] for place in order])


def row_blocks(rows: int, width: int) -> list[slice]:
    """Cut `rows` rows into consecutive slices of at most `width`."""
    return [slice(start, min(start + width, rows)) for start in range(0, rows, width)]


def scan_blocks(x: Table) -> list[slice]:
    """Cut `x` into slices whose temporaries stay small."""
    return row_blocks(len(x), max(1, _SCAN_CELLS // x.shape[1]))


def sampled_rows(x: Table, weights: Array | None = None) -> Array:
    """Return some evenly spaced rows, among those that have any weight, as float64."""
    rows: Any = slice(None, None, 1 + len(x) // _SAMPLE_ROWS)
    if weights is not None and not weights[rows].all():
        rows = np.append(np.flatnonzero(weights[rows]) * rows.step, weights.argmax())
    return np.asarray(x[rows], dtype=np.float64)


def is_moderate(x: Array) -> bool:
    """Tell cheaply that a few rows are finite, and too small for their powers to overflow."""
    if x.dtype.char != "d":
        x = x.astype(np.float64)
    return float(np.vdot(x, x)) < 1e60


def require_finite(x: Table, name: str, gaps: bool = False) -> None:
    """Raise an error that gives the place of the first infinity in `x`, or NaN unless `gaps`."""
    for block in scan_blocks(x):
        values = x[block]
        faulty = np.isinf(values) if gaps else ~np.isfinite(values)
        if faulty.any():
            row, column = np.argwhere(faulty)[0].tolist()
            what = "NaN" if np.isnan(values[row, column]) else "infinity"
            name, row, column = origin(x, name, block.start + row, column)
            raise (NotANumber if what == "NaN" else ValueError)(
                f"{name} contains {what} at {_place(name, (row, column))}. "
                "Remove that row or fill in the value."
            )


def cell_name(x: Table, name: str, row: int, column: int) -> str:
    """Word the place of a cell in the user's data."""
    name, row, column = origin(x, name, row, column)
    return _place(name, (row, column))


def require_variation(x: Table, name: str) -> None:
    """Refuse a table whose rows are all the same."""
    first = x[:1]
    if all((x[block] == first).all() for block in scan_blocks(x)):
        raise all_constant(name)


def all_constant(name: str) -> ValueError:
    """Return the error for data without any variation."""
    return ValueError(
        f"Every column of {name} is constant, so there is nothing to learn. "
        "Pass data that vary from row to row."
    )


def refuse_overflow(x: Table, name: str, gaps: bool = False) -> NoReturn:
    """Explain why a result computed from `x` is not finite."""
    require_finite(x.table if isinstance(x, Mapped) else x, name, gaps)
    raise ValueError(
        f"{name} holds values so large that their products overflow. "
        "Rescale it, or remove placeholders such as 1e300."
    )


def as_matrix(x: Any, name: str, columns: int | None = None) -> Array:
    """Return `x` as a finite 2-D float64 array, for work that needs all of it at once."""
    table = as_table(x, name, columns)
    require_finite(table, name)
    return np.asarray(table[:], dtype=np.float64)


def _place(name: str, index: tuple[int, ...]) -> str:
    """Word a position for MATLAB users, who count from 1, and for Python users."""
    counted = ", ".join(f"{axis} {i + 1}" for axis, i in zip(("row", "column"), index))
    return f"{counted} ({name}{list(index)})" if index else name


class Scan(NamedTuple):
    """What one look at every value of a table shows."""

    complete: Array
    """For each row, whether it is free of NaN."""
    outline: Array
    """Some evenly spaced rows, and below them the lowest and the highest value of each column."""


def scan(x: Table, name: str) -> Scan:
    """Find the rows with NaN, and the range of each column. Infinity is an error."""
    complete = np.ones(len(x), dtype=bool)

    def work(blocks: Iterator[slice]) -> list[Array]:
        bounds = []
        for block in blocks:
            rows = x[block]
            ends = _bounds(rows, np.minimum, np.maximum)
            if not np.isfinite(ends).all():
                complete[block] = ~np.isnan(rows.dot(np.full(x.shape[1], 1 / x.shape[1])))
                ends = _bounds(rows, np.fmin, np.fmax)
                if np.isinf(ends).any():
                    require_finite(x, name, gaps=True)
            bounds.append(ends)
        return bounds

    bounds = np.concatenate([*chain(*share(work, scan_blocks(x)))])
    ends = bounds if len(bounds) == 2 else _bounds(bounds, np.fmin, np.fmax)
    return Scan(complete, np.concatenate([sampled_rows(x), ends]))


def _bounds(rows: Array, least: np.ufunc, greatest: np.ufunc) -> Array:
    """Return the lowest and the highest value of each column."""
    if rows.flags.c_contiguous and len(rows) > 2 * _FOLD:
        # NumPy is slow over many short rows, so they are first folded into a few long ones.
        folded = rows[: len(rows) // _FOLD * _FOLD].reshape(-1, _FOLD * rows.shape[1])
        ends = least.reduce(folded), greatest.reduce(folded), rows[-_FOLD:].ravel()
        rows = np.concatenate(ends).reshape(3 * _FOLD, -1).T.copy().T
    return np.array([least.reduce(rows), greatest.reduce(rows)])


def complete_rows(x: Table, name: str) -> Array:
    """Tell for each row whether it is free of NaN. Infinity is an error."""
    return scan(x, name).complete
