"""Data that lie in blocks elsewhere, such as on a cluster."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from sfa_tk.core.inputs.tables import Array


class Blocks(NamedTuple):
    """Consecutive blocks of rows that can only be reduced, not read."""

    reduce: Callable[[Callable[[Array, str], Any], Callable[[Any, Any], Any]], Any]
    """``reduce(measure, merge)`` merges ``measure(block, name)`` of all blocks, in their order."""
    columns: int
    eps: float | Array
