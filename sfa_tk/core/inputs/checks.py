"""Checks of single arguments: counts, numbers, switches, option strings and seeds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np


def _scalar(value: Any) -> Any:
    """Unwrap the 1 x 1 arrays in which MAT files hold scalars."""
    if isinstance(value, (np.ndarray, np.generic)) and value.size == 1:
        return value.item()
    return value


def _bounds(low: float, high: float) -> str:
    return f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"


def as_count(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """Return a whole number from `low` to `high`. Whole-valued floats count as such."""
    if type(value) is int and low <= value <= high:
        return value
    value = _scalar(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int) or not low <= value <= high:
        raise ValueError(f"{name} must be a whole number {_bounds(low, high)}, not {value!r}.")
    return int(value)


def as_number(value: Any, name: str, low: float = 0.0, high: float = math.inf) -> float:
    """Return a finite number from `low` to `high`."""
    value = _scalar(value)
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        raise ValueError(f"{name} must be a finite number {_bounds(low, high)}, not {value!r}.")
    return float(value)


def as_switch(value: Any, name: str) -> bool:
    """Return True for 1 and False for 0."""
    return bool(as_count(value, name, 0, 1))


def as_choice(value: Any, name: str, allowed: Sequence[str]) -> str:
    """Return the entry of `allowed` that `value` spells, in any letter case."""
    value = _scalar(value)
    if isinstance(value, str):
        if value in allowed:
            return value
        for choice in allowed:
            if choice.lower() == value.lower():
                return choice
    raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")


def as_generator(seed: Any, name: str) -> np.random.Generator:
    """Return the generator for a whole number, a generator, or None (fresh entropy)."""
    if isinstance(seed, np.random.Generator):
        return seed
    return np.random.default_rng(None if seed is None else as_count(seed, name, 0))
