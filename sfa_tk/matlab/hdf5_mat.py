"""MAT files of version 7.3, which are HDF5 files with MATLAB's types as attributes.

The readers on PyPI do not serve here: mat73 0.65 scrambles character matrices, pymatreader 1.3
gives a table as six numbers, both drop the shapes of vectors, and mat-io needs pandas.
"""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

_ARRAYS = ("double", "single", "logical", "int", "uint", "char", "cell")


def list_hdf5_mat(h5py: ModuleType, path: Path) -> dict[str, tuple[str, tuple[int, ...] | None]]:
    """Return the class and the shape of each variable; objects have no shape."""
    with h5py.File(path, "r") as file:
        return {name: (_kind(node), _shape(node)) for name, node in file.items() if name[0] != "#"}


def hdf5_mat_bytes(h5py: ModuleType, path: Path) -> int:
    """Return the size of all arrays in the file, once they are unpacked."""
    sizes: list[int] = []
    with h5py.File(path, "r") as file:
        file.visititems(lambda name, node: sizes.append(getattr(node, "nbytes", 0)))
    return sum(sizes)


def read_hdf5_mat(h5py: ModuleType, path: Path, names: Collection[str] | None) -> dict[str, Any]:
    """Return the variables as SciPy does for older files, leaving out tables and other objects."""
    with h5py.File(path, "r") as file:
        return _struct(file, names)


def _kind(node: Any) -> str:
    return np.bytes_(node.attrs.get("MATLAB_class", b"")).decode()


def _shape(node: Any) -> tuple[int, ...] | None:
    if node.attrs.get("MATLAB_empty"):
        return 0, 0
    if "MATLAB_sparse" in node.attrs:
        return int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1
    if _kind(node) == "struct":
        return 1, 1
    return node.shape[::-1] if _kind(node).startswith(_ARRAYS) else None


def _struct(group: Any, names: Collection[str] | None = None) -> dict[str, Any]:
    wanted = (name for name in group if name[0] != "#" and (names is None or name in names))
    values = {name: _value(group[name]) for name in wanted}
    return {name: value for name, value in values.items() if value is not None}


def _value(node: Any) -> Any:
    kind, shape = _kind(node), _shape(node)
    if shape is None:
        return None
    if shape == (0, 0):
        return np.array([""]) if kind == "char" else np.zeros(shape)
    if kind == "struct":
        return _struct(node)
    array = _sparse(node, shape) if "MATLAB_sparse" in node.attrs else node[()].T  # columns first
    if kind == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if kind == "cell":
        cells = np.empty(array.shape, dtype=object)
        for place, reference in np.ndenumerate(array):
            cells[place] = _value(node.file[reference])
        return cells
    if kind == "logical":
        return array.astype(bool)
    return array["real"] + 1j * array["imag"] if array.dtype.names else array


def _sparse(node: Any, shape: tuple[int, ...]) -> Any:
    if "data" not in node:
        return np.zeros(shape)
    array = np.zeros(shape, node["data"].dtype)
    columns = np.repeat(np.arange(shape[1]), np.diff(node["jc"]).astype(np.intp))
    array[node["ir"][()], columns] = node["data"]
    return array
