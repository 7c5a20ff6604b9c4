"""Model files: one struct named `strct`, with a kind and a format version, written atomically."""

from __future__ import annotations

import json
import os
import reprlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.matfile import read_mat
from sfa_tk.matlab.struct import Struct

FORMAT_VERSION = 1
_LOADERS = {"sfa": "sfa_load", "gauss": "gaussLoad", "sfm": "sfm_load"}


def model_path(filename: Any, name: str = "filename") -> Path:
    """Return the path of a model file; a name without an extension gets ``.mat``."""
    if is_nothing(filename) or not isinstance(filename, (str, os.PathLike)):
        raise ValueError(f"{name} must be the name of a file, not {reprlib.repr(filename)}.")
    path = Path(filename).expanduser()
    return path if path.suffix else path.with_name(path.name + ".mat")


def require_writable(path: Path) -> None:
    """Refuse a path that cannot be saved to, before any work is spent on its content."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: create the folder {path.parent} first.")
    if path.is_dir():
        raise IsADirectoryError(f"Cannot save {path}: it is a folder. Choose another name.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PermissionError(f"Cannot save {path}: it is write-protected. Choose another place.")


def write_models(models: Mapping[Path, tuple[str, Mapping[str, Any]]]) -> None:
    """Write each path's (kind, fields). No file is replaced until all are safely on disk.

    Python numbers are stored as doubles, 1-D arrays as rows, and None as ``[]``.
    """
    from scipy.io import savemat

    drafts: dict[Path, Path] = {}
    try:
        for path, (kind, fields) in models.items():
            require_writable(path)
            strct = _stored({**fields, "kind": kind, "format_version": FORMAT_VERSION}, "strct")
            target = path.resolve()
            drafts[target] = target.with_name(f".{os.urandom(8).hex()}.part")
            with drafts[target].open("xb") as file:
                # Compression brings a checksum, so damage is noticed on loading.
                savemat(file, {"strct": strct}, long_field_names=True, do_compression=True)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, drafts[target])
        for target, draft in drafts.items():
            draft.replace(target)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _stored(value: Any, name: str) -> Any:
    if isinstance(value, Mapping):
        for key in value:
            if not (str(key).isidentifier() and key.isascii() and key[0] != "_"):
                raise ValueError(f"{key!r} cannot be the name of a MATLAB field. Rename it.")
        return {key: _stored(entry, key) for key, entry in value.items()}
    if name == "var_names":
        return pack_labels(value)
    if isinstance(value, str):
        return value
    array = np.zeros((0, 0)) if value is None else np.asarray(value)
    if array.dtype.kind not in "fiubc":
        raise ValueError(
            f"The field {name} holds {type(value).__name__}, but model files hold only numbers, "
            "strings and structs. Delete the field before saving."
        )
    return array if isinstance(value, np.ndarray) else array * 1.0


def pack_labels(labels: Any) -> str:
    """Return labels or names as JSON text, since MAT files pad and re-encode strings."""
    return json.dumps(np.asarray(labels).tolist())


class Fields(dict[str, Any]):
    """The fields of a loaded model, with checked access to them."""

    def matrix(self, key: str, rows: int | None = None, columns: int | None = None) -> Array:
        """Return a finite float64 matrix, of the given size where that is known."""
        value = np.array(self[key], dtype=np.float64, order="C")
        if (
            value.ndim != 2
            or rows not in (None, len(value))
            or columns not in (None, *value.shape[1:])
        ):
            raise ValueError(f"{key} has shape {value.shape}, which does not fit the other fields")
        if not np.isfinite(value).all():
            raise ValueError(f"{key} holds NaN or infinity")
        return value

    def vector(self, key: str, length: int | None = None) -> Array:
        """Return a row or a column as a 1-D array."""
        return Fields({key: np.reshape(self[key], (1, -1))}).matrix(key, 1, length)[0]

    def number(self, key: str) -> float:
        """Return a scalar."""
        return float(self.vector(key, 1)[0])

    def labels(self, key: str) -> Array:
        """Return what `pack_labels` stored."""
        return np.array(json.loads(self[key]))

    def extras(self) -> dict[str, Any]:
        """Return all fields in Python's shapes, which is all that a user's own fields need."""
        fields = {key: _loaded(value) for key, value in self.items()}
        if "var_names" in self:
            fields["var_names"] = self.labels("var_names").tolist()
        return fields


def _loaded(value: Any) -> Any:
    if isinstance(value, dict):
        return Struct({key: _loaded(entry) for key, entry in value.items()})
    if isinstance(value, np.ndarray) and value.ndim == 2 and len(value) <= 1:
        return None if value.size == 0 else value.item() if value.size == 1 else value[0]
    return value


@contextmanager
def read_model(filename: Any, kind: str) -> Iterator[Fields]:
    """Open a model of the given kind. Errors in the ``with`` block are reported as the file's."""
    path = model_path(filename)
    if not path.exists() and Path(filename).is_file():
        path = Path(filename)  # Octave adds no extension
    strct = read_mat(path).get("strct")
    if not isinstance(strct, dict):
        raise ValueError(f"{path} is not an sfa_tk model: it has no struct named strct.")
    fields = Fields(strct)
    try:
        # sfa-tk's own files have neither field.
        version = fields.number("format_version") if "format_version" in fields else 0
        if version > FORMAT_VERSION:
            raise ValueError(
                f"it has the newer format version {version:g}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade sfa_tk"
            )
        found = fields.pop("kind", "sfa")
        fields.pop("format_version", None)
        if found != kind:
            raise ValueError(f"it holds another kind of model. Use {_LOADERS[found]}")
        for key, value in fields.items():
            if np.iscomplexobj(value):
                raise ValueError(
                    f"{key} is complex, as sfa-tk leaves it after training on redundant columns. "
                    "Train the model again here"
                )
        yield fields
    except KeyError as error:
        raise ValueError(f"{path} is not a complete sfa_tk model: it lacks {error}.") from error
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{_LOADERS[kind]} cannot load {path}: {str(error).rstrip('.')}."
        ) from error
