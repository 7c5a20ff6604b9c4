"""Matrices that would make a struct too large for a MAT file, stored beside it in parts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

# MATLAB reads a variable of up to 2**31 bytes, of which the headers need a few.
MAX_STRUCT_BYTES = 2_000_000_000
# SciPy holds several copies of a variable while it writes one.
PART_BYTES = 1 << 28
PART_NAME = re.compile(r"part\d+")


def split_off(strct: dict[str, Any]) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Empty the largest fields of `strct` until it fits, and cut them into blocks of rows.

    Returns the blocks by the names of their variables, and those names by the field's dotted path.
    """
    # Of the large fields SF goes last: while it is in its place, sfa-tk can run the model.
    arrays = sorted(
        _arrays(strct),
        key=lambda pair: (pair[1].nbytes <= PART_BYTES, pair[0] == "SF", -pair[1].nbytes),
    )
    size = sum(array.nbytes for _, array in arrays)
    parts: dict[str, Any] = {}
    names: dict[str, list[str]] = {}
    for path, array in arrays:
        if size <= MAX_STRUCT_BYTES:
            break
        size -= array.nbytes
        blocks = np.array_split(array, min(array.nbytes // PART_BYTES + 1, len(array)))
        names[path] = [f"part{len(parts) + number + 1}" for number in range(len(blocks))]
        parts.update(zip(names[path], blocks))
        _put(strct, path, np.zeros((0, 0)))
    return parts, names


def rejoin(strct: dict[str, Any], parts: dict[str, Any], names: dict[str, list[str]]) -> None:
    """Undo `split_off`."""
    for path, variables in names.items():
        _put(strct, path, np.concatenate([parts.pop(name) for name in variables]))


def _arrays(strct: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in strct.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{key}.")
        elif isinstance(value, np.ndarray):
            yield prefix + key, value


def _put(strct: dict[str, Any], path: str, value: Any) -> None:
    *parents, key = path.split(".")
    for parent in parents:
        strct = strct[parent]
    strct[key] = value
