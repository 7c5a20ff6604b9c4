"""Dicts that behave like MATLAB structs."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

Self = TypeVar("Self", bound="Struct")


class Struct(dict[str, Any]):
    """A dict whose keys are also attributes, and whose `copy` is deep."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(self._absent(key)) from None

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value

    def __delattr__(self, key: str) -> None:
        if key not in self:
            raise AttributeError(self._absent(key))
        del self[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(str, self)]

    def __repr__(self) -> str:
        width = max(map(len, map(str, self)), default=0)
        fields = (f"  {key!s:>{width}}: {summary(value)}" for key, value in dict.items(self))
        return "\n".join([type(self).__name__, *fields])

    if not TYPE_CHECKING:

        def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
            """Keep IPython from printing the struct as a dict."""
            printer.text(repr(self))

    def _absent(self, key: str) -> str:
        return f"There is no field {key!r}. The fields are: {', '.join(map(str, self))}."

    def copy(self: Self) -> Self:
        """Return an independent copy, as an assignment does in MATLAB."""
        return copy.deepcopy(self)


def summary(value: Any) -> str:
    """Describe a field's value in one short line."""
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and value.size <= 6:
            return np.array2string(value, precision=4)
        return f"[{' x '.join(map(str, value.shape))} {value.dtype}]"
    if isinstance(value, Mapping) and len(value) > 4:
        return f"[{type(value).__name__} with {len(value)} fields]"
    if isinstance(value, list) and len(repr(value)) > 70:
        return f"[list of {len(value)}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {summary(entry)}" for key, entry in value.items()) + "}"
    return repr(value)
