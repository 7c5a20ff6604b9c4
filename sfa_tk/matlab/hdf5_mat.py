"""MAT files of version 7.3, which are HDF5 files with MATLAB's types as attributes."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

_NUMBERS = ("double", "single", "logical", "int", "uint")


def read_hdf5_mat(h5py: ModuleType, path: Path) -> dict[str, Any]:
    """Return the variables as SciPy does for older files, leaving out tables and other objects."""
    with h5py.File(path, "r") as file:
        return _struct(file)


def _struct(group: Any) -> dict[str, Any]:
    values = {name: _value(group[name]) for name in group if not name.startswith("#")}
    return {name: value for name, value in values.items() if value is not None}


def _value(node: Any) -> Any:
    kind = np.bytes_(node.attrs.get("MATLAB_class", b"")).decode()
    if not hasattr(node, "dtype"):
        return _struct(node) if kind == "struct" else None
    if node.attrs.get("MATLAB_empty"):
        return np.array([""]) if kind == "char" else np.zeros((0, 0))
    array = node[()].T  # MATLAB stores columns first
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if kind == "cell":
        cells = np.empty(array.shape, dtype=object)
        for place, reference in np.ndenumerate(array):
            cells[place] = _value(node.file[reference])
        return cells
    if not kind.startswith(_NUMBERS):
        return None
    return array["real"] + 1j * array["imag"] if array.dtype.names else array
