"""Reading MAT files into plain Python values."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np


def read_mat(path: Path) -> dict[str, Any]:
    """Return the variables of a MAT file.

    Structs become dicts, a row of characters a string, and numbers 2-D arrays in MATLAB's shapes.
    """
    from scipy.io import loadmat

    with path.open("rb") as file:
        if file.read(1) == b"#":
            raise ValueError(
                f"{path} is in Octave's text format, not a MAT file. "
                "Save it again with save -v7, or run save_default_options('-v7') first."
            )
        file.seek(0)
        try:
            variables = loadmat(file)
        except Exception as error:  # SciPy raises many types for damaged files
            raise ValueError(
                f"{path} is not a MAT file, or is truncated or damaged ({error}). "
                "Save or copy it again."
            ) from error
    return {name: _plain(value) for name, value in variables.items() if name[:2] != "__"}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.names and value.size == 1:
            return {name: _plain(value[name].item()) for name in value.dtype.names}
        if value.dtype.kind == "U" and value.size <= 1:
            return "".join(value.ravel())
    return value
