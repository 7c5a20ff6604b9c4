"""MAT files of version 7.3, which are HDF5 files with MATLAB's types as attributes.

The readers on PyPI do not serve here: mat73 0.65 scrambles character matrices, pymatreader 1.3
gives a table as six numbers, both drop the shapes of vectors, and mat-io needs pandas.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np

_ARRAYS = ("double", "single", "logical", "int", "uint", "char", "cell")


def list_hdf5_mat(file: Any) -> dict[str, tuple[str, tuple[int, ...] | None]]:
    """Return the class and the shape of each variable in an h5py file. Objects have no shape."""
    return {name: (_kind(node), _shape(node)) for name, node in file.items() if name[0] != "#"}


def hdf5_mat_bytes(file: Any) -> int:
    """Return the size of all arrays in the file, once they are unpacked."""
    sizes: list[int] = []
    file.visititems(lambda name, node: sizes.append(getattr(node, "nbytes", 0)))
    return sum(sizes)


def read_hdf5_mat(group: Any, names: Collection[str] | None = None) -> dict[str, Any]:
    """Return a file's variables or a struct's fields as SciPy would, but without any objects."""
    wanted = (name for name in group if name[0] != "#" and (names is None or name in names))
    values = {name: _value(group[name]) for name in wanted}
    return {name: value for name, value in values.items() if value is not None}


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


def _value(node: Any) -> Any:
    kind, shape = _kind(node), _shape(node)
    if shape is None:
        return None
    if shape == (0, 0):
        return np.array([""]) if kind == "char" else np.zeros(shape)
    if kind == "struct":
        return read_hdf5_mat(node)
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
