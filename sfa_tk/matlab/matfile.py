"""Reading MAT files into plain Python values."""

from __future__ import annotations

import struct
import warnings
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.runtime.extras import require
from sfa_tk.matlab.hdf5_mat import hdf5_mat_bytes, list_hdf5_mat, read_hdf5_mat

# A file of version 5 to 7 has a header of this length. Each variable follows after a tag that gives
# its type and its length, and a compressed one unpacks to a tag and its content in turn.
_HEADER_BYTES, _COMPRESSED = 128, 15


class Variable(NamedTuple):
    """What a MAT file says of a variable, without its content."""

    kind: str
    """Its class in MATLAB."""
    shape: tuple[int, ...] | None
    """None for an object, such as a table, which only MATLAB can read."""


def list_mat(path: Path) -> dict[str, Variable]:
    """Return the variables of a MAT file, without reading their content."""
    from scipy.io import loadmat, matlab, whosmat

    with _opening(path) as (hdf5, _):
        if hdf5:
            return {name: Variable(*about) for name, about in list_hdf5_mat(hdf5).items()}
        if matlab.matfile_version(path)[0] == 0:
            return {name: Variable(kind, shape) for name, shape, kind in whosmat(path)}
        contents = {}
        # The oldest SciPy that we support has this function, but does not export it.
        home = matlab if hasattr(matlab, "varmats_from_mat") else matlab._mio5
        with path.open("rb") as file:
            parts = home.varmats_from_mat(file)
        for name, part in parts:
            if name == "None":  # as SciPy calls every object; its name and class are inside it
                name, _, kind, _ = loadmat(part)[name].item()
                contents[name.decode()] = Variable(kind.decode(), None)
            elif name:
                [(_, shape, kind)] = whosmat(part, chars_as_strings=False)
                contents[name] = Variable(kind, None if kind in ("opaque", "object") else shape)
        return contents


def content_bytes(path: Path) -> int:
    """Return the size to which the variables of a MAT file unpack, without unpacking them."""
    from scipy.io import matlab

    with _opening(path) as (hdf5, codec), path.open("rb") as file:
        if hdf5:
            return hdf5_mat_bytes(hdf5)
        if matlab.matfile_version(path)[0] == 0:
            return path.stat().st_size
        tag, total = struct.Struct(">II" if codec.endswith("be") else "<II"), 0
        file.seek(_HEADER_BYTES)
        while start := file.read(tag.size):
            kind, length = tag.unpack(start)
            end = file.tell() + length
            if kind == _COMPRESSED:
                _, length = tag.unpack(zlib.decompressobj().decompress(file.read(4096), tag.size))
            total += length
            file.seek(end)
        return total


def read_mat(path: Path, names: Collection[str] | None = None) -> dict[str, Any]:
    """Return the variables of a MAT file, or only those with the given names.

    Structs become dicts, a row of characters a string, logicals booleans, and numbers, sparse or
    not, 2-D arrays in MATLAB's shapes.
    """
    with _opening(path) as (hdf5, codec):
        variables = read_hdf5_mat(hdf5, names) if hdf5 else _load(path, names, codec)
        return {name: _plain(value) for name, value in variables.items() if name[:2] != "__"}


@contextmanager
def _opening(path: Path) -> Iterator[tuple[Any, str]]:
    """Yield the open h5py file if the version is 7.3, and the codec of its 16-bit characters."""
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if header.startswith((b"#", b"Octave-1", b"\x89HDF")):
        raise ValueError(
            f"{path} is not a MAT file, but in Octave's text format or another of its own. "
            "Save it again with save -v7, or run save_default_options('-v7') first."
        )
    h5py = require("h5py", "A MAT file of version 7.3") if header[124:] == b"\0\2IM" else None
    try:
        with h5py.File(path, "r") if h5py else nullcontext() as hdf5:
            yield hdf5, "utf-16-be" if header[126:] == b"MI" else "utf-16-le"
    except MemoryError as error:
        raise MemoryError(f"{path} unpacks to more than fits in the free memory.") from error
    except Exception as error:  # the readers raise many types for damaged files
        raise ValueError(
            f"{path} is not a MAT file, or is truncated or damaged ({error}). "
            "Save or copy it again."
        ) from error


def _load(path: Path, names: Collection[str] | None, codec: str) -> dict[str, Any]:
    from scipy.io import loadmat, matlab

    options: dict[str, Any] = {"variable_names": names}
    if matlab.matfile_version(path)[0]:  # version 4 has no such characters
        options["uint16_codec"] = codec
    # Only with MATLAB's own types does SciPy give booleans, but then it drops imaginary parts.
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Casting complex values")
        try:
            return loadmat(path, mat_dtype=True, **options)
        except RuntimeWarning:
            return loadmat(path, **options)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(entry) for name, entry in value.items()}
    if hasattr(value, "toarray"):
        return value.toarray()
    if isinstance(value, np.ndarray):
        if value.dtype.names and value.size == 1:
            return {name: _plain(value[name].item()) for name in value.dtype.names}
        if value.dtype.kind == "U" and value.size <= 1:
            return "".join(value.ravel())
    return value
