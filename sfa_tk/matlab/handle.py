"""Handles: structs that the toolkit's functions change in place."""

from __future__ import annotations

from typing import Any, ClassVar
from weakref import WeakValueDictionary

from sfa_tk.core.inputs.tables import as_table, is_frame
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
    if is_frame(x) and all(isinstance(column, str) for column in x.columns):
        return {"var_names": list(x.columns)}
    return {}


def matching_table(handle: dict[str, Any], x: Any, name: str, columns: int | None) -> Table:
    """Check data against what the handle has seen. A data frame's columns are matched by name."""
    known = handle.get("var_names")
    if known and hasattr(x, "iloc") and x.ndim == 1 and len(x) == len(known) > 1:
        x = x.to_frame().T  # one row of a data frame
    if known and (given := named_columns(x).get("var_names", known)) != known:
        if sorted(given) != sorted(known) or len(set(known)) < len(known):
            raise ValueError(
                f"{name} has the columns {given}, but training had {known}. "
                f"Rename them, or pass {name}.to_numpy() to match them by position."
            )
        x = x[known]
    return as_table(x, name, columns)
