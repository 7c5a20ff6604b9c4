"""The toolkit's model files: one struct named `strct`, with a kind and a format version."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from sfa_tk.files import schema as s
from sfa_tk.files import writing
from sfa_tk.matlab.field_values import restored, stored
from sfa_tk.matlab.matfile import content_bytes, list_mat, read_mat

_LOADERS = {"sfa": "sfa_load", "gauss": "gaussLoad", "sfm": "sfm_load"}
_OWN_FIELDS = {"kind", "format_version", "python_types", "large_fields"}
# MATLAB reads a variable of up to 2**31 bytes, of which the headers need a few.
MAX_STRUCT_BYTES = 2_000_000_000
# Larger fields are stored in parts, since SciPy holds several copies of a variable to write it.
PART_BYTES = 1 << 28
_Built = TypeVar("_Built")


class Model(s.Type):
    """A model's struct. Beside the fields in its `table`, it keeps any that the user has added."""

    def __init__(self, kind: str, table: s.Table, omitted: Sequence[str] = ()) -> None:
        self.kind, self.table = kind, table
        self.omitted = omitted
        """The fields that are stored only as the table says, or not at all."""

    def stored(self, value: Mapping[str, Any], known: s.Known) -> s.Record:
        """Return the struct as `read_mat` will give it back."""
        if taken := sorted(_OWN_FIELDS & value.keys()):
            raise ValueError(f"the file needs the field {taken[0]} for itself. Rename yours")
        declared = self.table.stored(value, {"format_version": s.FORMAT_VERSION})
        strct, note = stored({**self._kept(value), **declared}, "strct")
        own = {"kind": self.kind, "format_version": float(s.FORMAT_VERSION)}
        return {**strct, **own, "python_types": json.dumps(note["fields"])}

    def loaded(self, value: Any, path: str, known: s.Known) -> s.Record:
        """Return the model's fields, checked and in Python's terms."""
        s.require(isinstance(value, dict), path, "be a struct")
        version = _version(value)
        kind = s.Text(*_LOADERS).loaded(value.get("kind", "sfa"), "kind", {})
        if kind != self.kind:
            raise ValueError(f"it holds another kind of model. Use {_LOADERS[kind]}")
        # Before format 2, the names of the file's later fields were free for users.
        own = _OWN_FIELDS if version >= 2 else {"kind", "format_version"}
        notes = json.loads(value.get("python_types", "{}")) if version >= 2 else {}
        others = {key: field for key, field in self._kept(value).items() if key not in own}
        fields = restored(others, {"fields": notes})
        if isinstance(fields.get("var_names"), str):  # Format 1 has no python_types.
            fields["var_names"] = json.loads(fields["var_names"])
        return {**fields, **self.table.loaded(value, path, {"format_version": version})}

    def _kept(self, fields: Mapping[str, Any]) -> s.Record:
        return {key: field for key, field in fields.items() if key not in self.omitted}


def _version(strct: s.Record) -> int:
    # sfa-tk's own files have neither a version nor a kind.
    return s.Version().loaded(strct.get("format_version", 1), "format_version", {})


def model_path(filename: Any, name: str = "filename") -> Path:
    """Return the path of a model file; a name without an extension gets ``.mat``."""
    path = writing.as_path(filename, name)
    return path if path.suffix else path.with_name(path.name + ".mat")


def require_savable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but a model."""
    writing.require_replaceable(path, _is_model)


def _is_model(path: Path) -> bool:
    if not all(re.fullmatch(r"strct|part\d+", name) for name in list_mat(path)):
        return False
    strct = read_mat(path, ["strct"]).get("strct")
    marks = ({"kind", "format_version"}, {"deg", "sfa_range"})  # ours, and those of sfa-tk
    return isinstance(strct, dict) and any(strct.keys() >= keys for keys in marks)


def write_models(*files: tuple[Path, Model, Mapping[str, Any]]) -> None:
    """Write each model's fields to its path, in order. None is replaced unless all will load."""
    writes = []
    for path, model, fields in files:
        require_savable(path)
        with writing.reported_as(f"Cannot save {path}"):
            strct = model.stored(fields, {})
            model.loaded(strct, "", {})
        writes.append((path, partial(_write, strct)))
    writing.replace_files(writes)


def _write(strct: s.Record, file: BinaryIO) -> None:
    from scipy.io import savemat

    parts = _split_off(strct)
    # Compression brings a checksum, so damage is noticed on loading.
    savemat(file, {"strct": strct, **parts}, long_field_names=True, do_compression=True)


def read_model(filename: Any, model: Model, build: Callable[[s.Record], _Built]) -> _Built:
    """Return what `build` makes of a model's fields. Its errors are reported as the file's."""
    path = model_path(filename)
    if not path.exists() and (as_given := writing.as_path(filename, "filename")).is_file():
        path = as_given  # Octave adds no extension.
    writing.require_memory(path, content_bytes(path))
    strct = read_mat(path, ["strct"]).get("strct")
    if not isinstance(strct, dict):
        raise ValueError(f"{path} is not an sfa_tk model: it has no struct named strct.")
    with writing.reported_as(f"{_LOADERS[model.kind]} cannot load {path}"):
        if _version(strct) >= 2 and "large_fields" in strct:
            _rejoin(strct, path)
        return build(model.loaded(strct, "", {}))


def _split_off(strct: s.Record) -> s.Record:
    """Empty the largest fields of `strct` until it fits, and return them as blocks of rows.

    ``large_fields`` then lists the names of each field's blocks, under the field's dotted path.
    """
    # Of the large fields SF goes last: while it is in its place, sfa-tk can run the model.
    arrays = sorted(
        _arrays(strct),
        key=lambda pair: (pair[1].nbytes <= PART_BYTES, pair[0] == "SF", -pair[1].nbytes),
    )
    size = sum(array.nbytes for _, array in arrays)
    parts: s.Record = {}
    names: dict[str, list[str]] = {}
    for path, array in arrays:
        if size <= MAX_STRUCT_BYTES:
            break
        size -= array.nbytes
        blocks = np.array_split(array, min(array.nbytes // PART_BYTES + 1, len(array)))
        names[path] = [f"part{len(parts) + number + 1}" for number in range(len(blocks))]
        parts.update(zip(names[path], blocks))
        _put(strct, path, np.zeros((0, 0)))
        strct["large_fields"] = json.dumps(names)
    return parts


def _rejoin(strct: s.Record, path: Path) -> None:
    """Undo `_split_off`, with the blocks in the file at `path`."""
    names = json.loads(strct["large_fields"])
    parts = read_mat(path, [name for field in names for name in names[field]])
    for field in names:
        _put(strct, field, np.concatenate([parts.pop(name) for name in names[field]]))


def _arrays(strct: s.Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in strct.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{key}.")
        elif isinstance(value, np.ndarray):
            yield prefix + key, value


def _put(strct: s.Record, path: str, value: Any) -> None:
    *parents, key = path.split(".")
    for parent in parents:
        strct = strct[parent]
    strct[key] = value
