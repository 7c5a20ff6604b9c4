"""The toolkit's model files: one struct named `strct`, with a kind and a format version."""

from __future__ import annotations

import json
from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from sfa_tk.files.schema import FORMAT_VERSION, Known, Record, Table, Type, Version, require
from sfa_tk.files.writing import (
    as_path,
    replace_files,
    reported_as,
    require_memory,
    require_replaceable,
)
from sfa_tk.matlab.field_values import restored, stored
from sfa_tk.matlab.large_fields import PART_NAME, rejoin, split_off
from sfa_tk.matlab.matfile import content_bytes, list_mat, read_mat

_LOADERS = {"sfa": "sfa_load", "gauss": "gaussLoad", "sfm": "sfm_load"}
_OWN_FIELDS = {"kind", "format_version", "python_types", "large_fields"}


class Model(Type):
    """A model's struct. Beside the fields in its `table`, it keeps any that the user has added."""

    def __init__(self, kind: str, table: Table, omitted: Sequence[str] = ()) -> None:
        self.kind, self.table = kind, table
        self.omitted = omitted
        """The fields that are stored only as the table says, or not at all."""

    def stored(self, value: Mapping[str, Any], known: Known) -> Record:
        """Return the struct as `read_mat` will give it back."""
        if taken := sorted(_OWN_FIELDS & value.keys()):
            raise ValueError(f"the file needs the field {taken[0]} for itself. Rename yours")
        declared = self.table.stored(value, ChainMap({"format_version": FORMAT_VERSION}))
        strct, note = stored({**self._kept(value), **declared}, "strct")
        own = {"kind": self.kind, "format_version": float(FORMAT_VERSION)}
        return {**strct, **own, "python_types": json.dumps(note["fields"])}

    def loaded(self, value: Any, path: str, known: Known) -> Record:
        """Return the model's fields, checked and in Python's terms."""
        require(isinstance(value, dict), path, "be a struct")
        version, kind = _version(value), value.get("kind", "sfa")
        if kind != self.kind:
            raise ValueError(f"it holds another kind of model. Use {_LOADERS[kind]}")
        # Before format 2, the names of the file's later fields were free for users.
        own = _OWN_FIELDS if version >= 2 else {"kind", "format_version"}
        notes = json.loads(value.get("python_types", "{}")) if version >= 2 else {}
        others = {key: field for key, field in self._kept(value).items() if key not in own}
        fields = restored(others, {"fields": notes})
        if isinstance(fields.get("var_names"), str):  # Format 1 has no python_types.
            fields["var_names"] = json.loads(fields["var_names"])
        return {**fields, **self.table.loaded(value, path, ChainMap({"format_version": version}))}

    def _kept(self, fields: Mapping[str, Any]) -> Record:
        return {key: field for key, field in fields.items() if key not in self.omitted}


def _version(strct: Record) -> int:
    # sfa-tk's own files have neither a version nor a kind.
    return Version().loaded(strct.get("format_version", 1), "format_version", ChainMap())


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
    marks = ({"kind", "format_version"}, {"deg", "sfa_range"})  # ours, and those of sfa-tk
    return isinstance(strct, dict) and any(strct.keys() >= keys for keys in marks)


def write_models(*files: tuple[Path, Model, Mapping[str, Any]]) -> None:
    """Write each model's fields to its path, in order. None is replaced unless all will load."""
    writes = []
    for path, model, fields in files:
        require_savable(path)
        with reported_as(f"Cannot save {path}"):
            strct = model.stored(fields, ChainMap())
            model.loaded(strct, "", ChainMap())
        writes.append((path, partial(_write, strct)))
    replace_files(writes)


def _write(strct: Record, file: BinaryIO) -> None:
    from scipy.io import savemat

    parts, names = split_off(strct)
    if parts:
        strct["large_fields"] = json.dumps(names)
    # Compression brings a checksum, so damage is noticed on loading.
    savemat(file, {"strct": strct, **parts}, long_field_names=True, do_compression=True)


@contextmanager
def read_model(filename: Any, model: Model) -> Iterator[Record]:
    """Yield a model's fields. Errors in the ``with`` block are reported as the file's."""
    path = model_path(filename)
    if not path.exists() and Path(filename).is_file():
        path = Path(filename)  # Octave adds no extension
    require_memory(path, content_bytes(path))
    strct = read_mat(path, ["strct"]).get("strct")
    if not isinstance(strct, dict):
        raise ValueError(f"{path} is not an sfa_tk model: it has no struct named strct.")
    with reported_as(f"{_LOADERS[model.kind]} cannot load {path}"):
        if _version(strct) >= 2 and "large_fields" in strct:
            names = json.loads(strct["large_fields"])
            rejoin(strct, read_mat(path, [name for key in names for name in names[key]]), names)
        yield model.loaded(strct, "", ChainMap())
