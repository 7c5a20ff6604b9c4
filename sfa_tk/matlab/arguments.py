"""Arguments as MATLAB users write them: `[]` for nothing, any vector shape, 1-based ranges."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array

Range = int | list[int]


def is_nothing(value: Any) -> bool:
    """Tell whether `value` is None, ``[]``, ``""`` or an empty array."""
    if isinstance(value, (list, tuple, str)):
        return not value
    return value is None or (isinstance(value, np.ndarray) and value.size == 0)


def as_vector(values: Any, name: str, length: int) -> Array:
    """Return a finite float64 vector, given as (n,), (1, n) or (n, 1)."""
    matrix = as_matrix(values, name)
    if 1 not in matrix.shape or matrix.size != length:
        raise ValueError(f"{name} has shape {np.shape(values)}. Pass a vector of {length} values.")
    return matrix.ravel()


def as_range(value: Any, name: str) -> Range:
    """Check a range: n for the first n components, or [a, b] for a to b inclusive."""
    entries = np.ravel(value).tolist()
    if len(entries) == 1:
        return as_count(entries[0], name)
    if len(entries) != 2 or isinstance(value, range):
        raise ValueError(f"{name} must be n (the first n) or [a, b] (a to b), not {value!r}.")
    first = as_count(entries[0], f"The start of {name}")
    return [first, as_count(entries[1], f"The end of {name}", first)]


def range_slice(span: Range) -> slice:
    """Return the 0-based slice that a range selects."""
    return slice(0, span) if isinstance(span, int) else slice(span[0] - 1, span[1])


def range_size(span: Range) -> int:
    """Return the number of components in a range."""
    return span if isinstance(span, int) else span[1] - span[0] + 1


def require_within(span: Range, name: str, available: int, source: str) -> None:
    """Refuse a range that asks for more components than `source` has dimensions."""
    if range_slice(span).stop > available:
        raise ValueError(
            f"{name} is {span}, but {source} has only {available} dimensions. "
            f"The largest possible {name} is {available}."
        )


def shrunk(span: Range, name: str, remaining: int) -> Range:
    """Cut a range down to the components that remain once redundant ones are gone."""
    if isinstance(span, int):
        return min(span, remaining)
    if span[0] > remaining:
        raise ValueError(
            f"{name} is {span}, but only {remaining} components of the data are not redundant. "
            f"Start {name} at {remaining} or below."
        )
    return [span[0], min(span[1], remaining)]
