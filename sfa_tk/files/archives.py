"""Nested plain data as a ZIP archive: ``model.json``, and a ``.npy`` file for each array."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sfa_tk.core.inputs.views import Array

_INDEX = "model.json"


def taken_apart(data: Mapping[str, Any]) -> tuple[str, dict[str, Array]]:
    """Return the JSON text, in which ``{"array": name}`` stands for each array, and the arrays."""
    arrays: dict[str, Array] = {}

    def plain(value: Any, path: str) -> Any:
        if isinstance(value, Mapping):
            return {key: plain(entry, f"{path}{key}/") for key, entry in value.items()}
        if isinstance(value, (list, tuple)):
            return [plain(entry, f"{path}{place}/") for place, entry in enumerate(value)]
        if isinstance(value, np.ndarray):
            arrays[name := f"{path[:-1]}.npy"] = value
            return {"array": name}
        return value.item() if isinstance(value, np.generic) else value

    return json.dumps(plain(data, ""), indent=1), arrays


def put_together(index: str | bytes, arrays: Mapping[str, Array]) -> Any:
    """Undo `taken_apart`."""
    return json.loads(
        index, object_hook=lambda entry: arrays[entry["array"]] if "array" in entry else entry
    )


def write_archive(index: str, arrays: Mapping[str, Array], file: BinaryIO) -> None:
    """Write what `taken_apart` returned. Compression would gain next to nothing on weights."""
    with zipfile.ZipFile(file, "w") as archive:
        # Without a date, the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path, with_arrays: bool = True) -> Any:
    """Return the data in an archive, having verified the checksum of every member."""
    with path.open("rb") as file:
        if file.read(6) == b"MATLAB":
            raise ValueError("it is a MAT file. Use sfa_load, gaussLoad or sfm_load")
        try:
            with zipfile.ZipFile(file) as archive:
                index = archive.read(_INDEX)
                if not with_arrays:
                    return json.loads(index)
                names = [name for name in archive.namelist() if name.endswith(".npy")]
                return put_together(index, {name: _array(archive, name) for name in names})
        except MemoryError:
            raise
        except Exception as error:  # zipfile and NumPy raise many types for damaged files
            raise ValueError(
                f"it is not a saved estimator, or is truncated or damaged ({error})"
            ) from error


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # zipfile verifies the checksum only on reaching the end.
        if member.read(1):
            raise ValueError(f"{name} is longer than its header says")
    return array
