"""Nested plain data as a ZIP archive: ``model.json``, and a ``.npy`` file for each array."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.files.writing import require_memory

_INDEX = "model.json"
# This holds the names of a million columns, and is parsed within seconds.
_MAX_INDEX_BYTES = 32_000_000
# We do not compress, and a ZIP tool that does gains far less than this factor on a large model.
_MAX_INFLATION, _ALWAYS_ALLOWED_BYTES = 100, 100_000_000


def write_archive(data: Mapping[str, Any], file: BinaryIO) -> None:
    """Write the data, with ``{"array": name}`` in the JSON in place of each array.

    Nothing is compressed, since that would gain next to nothing on weights.
    """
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

    index = json.dumps(plain(data, ""), indent=1)
    _require_small_index(len(index))
    with zipfile.ZipFile(file, "w") as archive:
        # Without a date, the same model always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_INDEX), index)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path, with_arrays: Collection[str] = ()) -> Any:
    """Return the data in an archive, having verified its size and the checksums of that data.

    Arrays are read only within the top-level entries that `with_arrays` names.
    """
    with path.open("rb") as file:
        if file.read(6) == b"MATLAB":
            raise ValueError("it is a MAT file. Use sfa_load, gaussLoad or sfm_load")
        with _damage_reported(path):
            archive = zipfile.ZipFile(file)
            index_bytes = archive.getinfo(_INDEX).file_size
        _require_small_index(index_bytes)
        _require_limits(archive.infolist(), path)
        with _damage_reported(path), archive.open(_INDEX) as member:
            # Without a length, zipfile would unpack more than the archive declares.
            data = json.loads(member.read(index_bytes))
            used: set[str] = set()
            for key in data.keys() & with_arrays:
                data[key] = _with_arrays(data[key], archive, used)
            return data


def _require_small_index(size: int) -> None:
    if size > _MAX_INDEX_BYTES:
        raise ValueError(
            f"its names, parameters and notes take {size / 1e6:,.0f} MB, and the limit is "
            f"{_MAX_INDEX_BYTES / 1e6:.0f} MB"
        )


def _require_limits(members: list[zipfile.ZipInfo], path: Path) -> None:
    """Refuse an archive by the sizes that it declares, for used and unused members alike."""
    size = sum(member.file_size for member in members)
    require_memory(path, size)
    remedy = "Use the file as save_model wrote it, or pack it again without compression"
    if size > max(_ALWAYS_ALLOWED_BYTES, _MAX_INFLATION * path.stat().st_size):
        raise ValueError(
            f"it unpacks to {size / 1e6:,.0f} MB, and the limit is {_MAX_INFLATION} times the size "
            f"of the file. {remedy}"
        )
    # With the other methods, zipfile does not stop unpacking at the declared size.
    if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise ValueError(f"it is compressed by a method other than Deflate. {remedy}")


@contextmanager
def _damage_reported(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise MemoryError(f"{path} unpacks to more than fits in the free memory.") from error
    except Exception as error:  # zipfile and NumPy raise many types for damaged files
        raise ValueError(
            f"it is not a saved estimator, or is truncated or damaged ({error})"
        ) from error


def _with_arrays(value: Any, archive: zipfile.ZipFile, used: set[str]) -> Any:
    """Put each array in the place of its name. `used` collects the names, which may not repeat."""
    if isinstance(value, list):
        return [_with_arrays(entry, archive, used) for entry in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"array"}:
        return {key: _with_arrays(entry, archive, used) for key, entry in value.items()}
    if (name := value["array"]) in used:
        raise ValueError(f"two entries refer to {name}")
    used.add(name)
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        # zipfile verifies the checksum only on reaching the end.
        if member.read(1):
            raise ValueError(f"{name} is longer than its header says")
    return array
