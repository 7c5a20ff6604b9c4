"""Handles: structs that the toolkit's functions change in place."""

from __future__ import annotations

from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from sfa_tk.core.inputs.frames import column_names, column_order, entry_names
from sfa_tk.core.inputs.tables import as_table, reordered
from sfa_tk.core.inputs.views import Table
from sfa_tk.matlab.struct import Struct

_live: WeakValueDictionary[int, Handle] = WeakValueDictionary()


class Handle(Struct):
    """A struct that can be cleared, alone or with all live handles of its type."""

    creator: ClassVar[str]

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """Track the handle weakly, also when it is a copy or comes out of a pickle."""
        handle = super().__new__(cls)
        _live[id(handle)] = handle
        return handle

    @classmethod
    def require(cls, handle: Any, name: str) -> None:
        """Insist on a usable handle of this type."""
        if not isinstance(handle, cls):
            raise TypeError(
                f"{name} must be a handle from {cls.creator}, not {type(handle).__name__}."
            )
        if not handle:
            raise ValueError(f"{name} has been cleared. Make a new handle with {cls.creator}.")

    @classmethod
    def release(cls, handle: Any, name: str) -> None:
        """Drop the fields of one handle, which may have been cleared before."""
        if not isinstance(handle, cls) or handle:
            cls.require(handle, name)
        handle.clear()

    @classmethod
    def release_all(cls) -> None:
        """Drop the fields of every live handle of this type."""
        for handle in list(_live.values()):
            if isinstance(handle, cls):
                handle.clear()

    def _absent(self, key: str) -> str:
        return (
            super()._absent(key) if self else f"There is no {key!r}: the handle has been cleared."
        )


def named_columns(x: Any) -> dict[str, list[str]]:
    """Return the field that records the column names of a data frame, if it has any."""
    names = column_names(x)
    return {"var_names": names} if names else {}


def matching_table(handle: dict[str, Any], x: Any, name: str, columns: int | None) -> Table:
    """Check data against what the handle has seen. A data frame's columns are matched by name."""
    known = handle.get("var_names")
    if known is None or type(x) is np.ndarray:
        return as_table(x, name, columns)
    known, given = [*map(str, known)], column_names(x)
    if given is None and len(known) > 1:
        given = entry_names(x)
    if not known or given is None or given == known:
        return as_table(x, name, columns)
    order = column_order(given, known, name)
    return reordered(as_table(x, name, columns), order)
