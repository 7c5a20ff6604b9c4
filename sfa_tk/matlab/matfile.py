"""Reading MAT files into plain Python values."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.runtime.extras import require
from sfa_tk.matlab.hdf5_mat import read_hdf5_mat


def read_mat(path: Path) -> dict[str, Any]:
    """Return the variables of a MAT file.

    Structs become dicts, a row of characters a string, and numbers 2-D arrays in MATLAB's shapes.
    """
    from scipy.io import loadmat

    with path.open("rb") as file:
        header = file.read(128)
    if header.startswith((b"#", b"Octave-1", b"\x89HDF")):
        raise ValueError(
            f"{path} is not a MAT file, but in Octave's text format or another of its own. "
            "Save it again with save -v7, or run save_default_options('-v7') first."
        )
    h5py = require("h5py", "A MAT file of version 7.3") if header[124:] == b"\0\2IM" else None
    try:
        variables = read_hdf5_mat(h5py, path) if h5py else loadmat(path)
    except Exception as error:  # the readers raise many types for damaged files
        raise ValueError(
            f"{path} is not a MAT file, or is truncated or damaged ({error}). "
            "Save or copy it again."
        ) from error
    return {name: _plain(value) for name, value in variables.items() if name[:2] != "__"}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, np.ndarray):
        if value.dtype.names and value.size == 1:
            return {name: _plain(value[name].item()) for name in value.dtype.names}
        if value.dtype.kind == "U" and value.size <= 1:
            return "".join(value.ravel())
    return value
