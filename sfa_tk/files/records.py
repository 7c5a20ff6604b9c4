"""Checked access to the plain data of a model file."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from sfa_tk.core.inputs.checks import as_choice, as_count, as_number, as_switch
from sfa_tk.core.inputs.views import Array

Value = TypeVar("Value")


class Record:
    """Named entries. Each method returns one of them, or raises an error that gives its path."""

    def __init__(self, entries: Any, path: str = "") -> None:
        if not isinstance(entries, dict):
            raise ValueError(f"{path[:-1] or 'model.json'} must hold named entries")
        self.entries, self.path = entries, path

    def __getitem__(self, key: str) -> Any:
        if key not in self.entries:
            raise KeyError(self.path + key)
        return self.entries[key]

    def optional(self, read: Callable[..., Value], key: str, *more: Any) -> Value | None:
        """Return ``read(key, *more)``, or None for null. Even then the entry must be there."""
        return None if self[key] is None else read(key, *more)

    def require(self, holds: Any, key: str, demand: str) -> None:
        """Refuse an entry that does not meet a demand, such as ``"be positive"``."""
        if not holds:
            raise ValueError(f"{self.path}{key} must {demand}")

    def record(self, key: str) -> Record:
        """Return nested entries."""
        return Record(self[key], f"{self.path}{key}/")

    def records(self, key: str, least: int = 1) -> list[Record]:
        """Return a list of at least `least` records."""
        entries = self[key]
        self.require(isinstance(entries, list) and len(entries) >= least, key, "list records")
        return [Record(entry, f"{self.path}{key}/{i}/") for i, entry in enumerate(entries)]

    def count(self, key: str, low: int = 1, high: float = math.inf) -> int:
        """Return a whole number from `low` to `high`."""
        return as_count(self[key], self.path + key, low, high)

    def number(self, key: str, low: float = 0.0, high: float = math.inf) -> float:
        """Return a finite number from `low` to `high`."""
        return as_number(self[key], self.path + key, low, high)

    def positive(self, key: str) -> float:
        """Return a finite number above 0."""
        self.require(self.number(key), key, "be above 0")
        return self.number(key)

    def switch(self, key: str) -> bool:
        """Return True or False."""
        return as_switch(self[key], self.path + key)

    def choice(self, key: str, allowed: Sequence[str]) -> str:
        """Return one of the `allowed` strings."""
        return as_choice(self[key], self.path + key, allowed)

    def text(self, key: str) -> str:
        """Return a string."""
        self.require(isinstance(self[key], str), key, "be text")
        return self[key]

    def any_array(self, key: str, kinds: str, *shape: int | None) -> Array:
        """Return an array of one of the dtype `kinds`. None in `shape` is any length above 0."""
        array = self[key]
        is_array = isinstance(array, np.ndarray) and array.dtype.kind in kinds
        self.require(is_array, key, "be an array of another type")
        if array.ndim != len(shape) or not all(
            length > 0 if wanted is None else length == wanted
            for length, wanted in zip(array.shape, shape)
        ):
            raise ValueError(
                f"{self.path}{key} has shape {array.shape}, which does not fit the other entries"
            )
        return array

    def array(
        self, key: str, *shape: int | None, gaps: bool = False, dtype: Any = np.float64
    ) -> Array:
        """Return a float array without infinity, and without NaN unless it may have `gaps`."""
        array = self.any_array(key, "f", *shape).astype(dtype, copy=False)
        unusable = np.isinf(array) if gaps else ~np.isfinite(array)
        self.require(not unusable.any(), key, "hold finite numbers")
        return array

    def classes(self, key: str) -> Array:
        """Return sorted class labels."""
        classes = self.any_array(key, "fiubU", None)
        in_order = len(classes) > 1 and (classes[1:] > classes[:-1]).all()
        self.require(in_order, key, "hold two labels or more, distinct and sorted")
        return classes
