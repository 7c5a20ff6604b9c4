"""The toolkit's model files: one struct named `strct`, with a kind and a format version."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.files.schema import FORMAT_VERSION
from sfa_tk.files.writing import (
    as_path,
    replace_files,
    reported_as,
    require_known_version,
    require_replaceable,
)
from sfa_tk.matlab.field_values import restored, stored
from sfa_tk.matlab.large_fields import PART_NAME, rejoin, split_off
from sfa_tk.matlab.matfile import list_mat, read_mat

_LOADERS = {"sfa": "sfa_load", "gauss": "gaussLoad", "sfm": "sfm_load"}
_OWN_FIELDS = {"kind", "format_version", "python_types", "large_fields"}


class Content(NamedTuple):
    """What a model file is to hold, and the function that will make a model of it again."""

    kind: str
    fields: Mapping[str, Any]
    load: Callable[[Fields], Any]


def model_path(filename: Any, name: str = "filename") -> Path:
    """Return the path of a model file; a name without an extension gets ``.mat``."""
    path = as_path(filename, name)
    return path if path.suffix else path.with_name(path.name + ".mat")


def require_savable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but a model."""
    require_replaceable(path, _is_model)


def _is_model(path: Path) -> bool:
    try:
        if not all(name == "strct" or PART_NAME.fullmatch(name) for name in list_mat(path)):
            return False
        strct = read_mat(path, ["strct"]).get("strct")
    except ValueError:
        return False
    if not isinstance(strct, dict):
        return False
    # sfa-tk's own files have no version.
    return any(strct.keys() >= keys for keys in ({"kind", "format_version"}, {"deg", "sfa_range"}))


def write_models(models: Sequence[tuple[Path, Content]]) -> None:
    """Write the files in order. None is replaced until all are on disk and known to load."""
    for path in dict(models):
        require_savable(path)
    replace_files([(path, partial(_write, stored_model(model, path))) for path, model in models])


def stored_model(model: Content, path: Path) -> dict[str, Any]:
    """Return the struct for a model's file, having made sure that it will load."""
    with reported_as(f"Cannot save {path}"):
        if taken := sorted(_OWN_FIELDS & model.fields.keys()):
            raise ValueError(f"the file needs the field {taken[0]} for itself. Rename yours")
        strct, note = stored(model.fields, "strct")
        strct.update(
            kind=model.kind,
            format_version=np.array([[float(FORMAT_VERSION)]]),
            python_types=json.dumps(note["fields"]),
        )
        model.load(model_fields(strct, model.kind))
    return strct


def _write(strct: dict[str, Any], file: BinaryIO) -> None:
    from scipy.io import savemat

    parts, names = split_off(strct)
    if parts:
        strct["large_fields"] = json.dumps(names)
    # Compression brings a checksum, so damage is noticed on loading.
    savemat(file, {"strct": strct, **parts}, long_field_names=True, do_compression=True)


def pack_labels(labels: Any) -> str:
    """Return labels or names as JSON text, since MAT files pad and re-encode strings."""
    return json.dumps(np.asarray(labels).tolist())


class Fields(dict[str, Any]):
    """The fields of a loaded model, with checked access to them."""

    python_types: Mapping[str, Any] | None = None

    def matrix(self, key: str, rows: int | None = None, columns: int | None = None) -> Array:
        """Return a finite float64 matrix, of the given size where that is known."""
        if np.iscomplexobj(self[key]):
            raise ValueError(
                f"{key} is complex, as sfa-tk leaves it after training on redundant columns. "
                "Train the model again here"
            )
        value = np.ascontiguousarray(self[key], dtype=np.float64)
        if (
            value.ndim != 2
            or not value.size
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
        labels = np.array(json.loads(self[key]))
        if labels.ndim != 1 or labels.dtype.kind not in "fiubU":
            raise ValueError(f"{key} is not a list of numbers or of strings")
        return labels

    def extras(self) -> dict[str, Any]:
        """Return all fields as Python had them, which is all that a user's own fields need."""
        fields = restored(dict(self), {"fields": self.python_types or {}})
        if isinstance(fields.get("var_names"), str):  # Format 1 has no python_types.
            fields["var_names"] = json.loads(fields["var_names"])
        return fields


def model_fields(strct: Mapping[str, Any], kind: str) -> Fields:
    """Check the kind and the version of a model's struct, and return its other fields."""
    fields = Fields(strct)
    if _version(fields) >= 2:
        fields.python_types = json.loads(fields.pop("python_types", "{}"))
    fields.pop("format_version", None)
    found = fields.pop("kind", "sfa")
    if found != kind:
        raise ValueError(f"it holds another kind of model. Use {_LOADERS[found]}")
    return fields


def _version(fields: Fields) -> float:
    # sfa-tk's own files have neither a version nor a kind.
    version = fields.number("format_version") if "format_version" in fields else 0
    require_known_version(version)
    return version


@contextmanager
def read_model(filename: Any, kind: str) -> Iterator[Fields]:
    """Open a model of the given kind. Errors in the ``with`` block are reported as the file's."""
    path = model_path(filename)
    if not path.exists() and Path(filename).is_file():
        path = Path(filename)  # Octave adds no extension
    variables = read_mat(path)
    strct = variables.get("strct")
    if not isinstance(strct, dict):
        raise ValueError(f"{path} is not an sfa_tk model: it has no struct named strct.")
    with reported_as(f"{_LOADERS[kind]} cannot load {path}"):
        if _version(Fields(strct)) >= 2 and "large_fields" in strct:
            rejoin(strct, variables, json.loads(strct.pop("large_fields")))
        yield model_fields(strct, kind)
