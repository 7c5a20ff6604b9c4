"""Python values as the fields of a MAT struct, and back.

MAT files know no lists, no 1-D arrays and no scalars, and MATLAB counts in doubles. So each value
is stored as MATLAB expects it, and a note on its Python type lets it come back as it was.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from sfa_tk.matlab.struct import Struct

_FIELD_NAME = re.compile(r"[A-Za-z]\w{0,62}", re.ASCII)
# Doubles hold every whole number up to this one.
_LARGEST_EXACT = 2**53


def stored(value: Any, name: str) -> tuple[Any, Any]:
    """Return a value as `read_mat` will give it back, and the note that `restored` needs."""
    if isinstance(value, Mapping):
        for key in value:
            if not (isinstance(key, str) and _FIELD_NAME.fullmatch(key)):
                raise ValueError(f"{key!r} cannot be the name of a MATLAB field. Rename it.")
        pairs = {key: stored(entry, key) for key, entry in value.items()}
        notes = {key: note for key, (_, note) in pairs.items() if note}
        fields = {key: field for key, (field, _) in pairs.items()}
        # SciPy does not read a struct without fields as a struct.
        return fields or np.zeros((0, 0)), {"fields": notes}
    if value is None:
        return np.zeros((0, 0)), None
    if isinstance(value, str):
        return value, None
    is_array = hasattr(value, "__array__") and not isinstance(value, np.generic)
    try:
        array = np.asarray(value)
    except ValueError:  # a list of lists that differ in length
        array = np.empty(0, dtype=object)
    if array.dtype.kind not in "fiubc":
        return _as_json(array if is_array else value, name), {"json": True, "array": is_array}
    note = {"dtype": array.dtype.name, "shape": array.shape, "array": is_array}
    if not is_array and array.dtype.kind in "iu" and (abs(array) <= _LARGEST_EXACT).all():
        array = array.astype(np.float64)
    return np.atleast_2d(array), note


def _as_json(value: Any, name: str) -> str:
    def unboxed(entry: Any) -> Any:
        if not isinstance(entry, (np.ndarray, np.generic)) or entry.dtype.kind not in "fiubUTO":
            raise ValueError(
                f"The field {name} holds {type(entry).__name__}, but model files hold only "
                "numbers, strings, lists and structs. Delete the field before saving."
            )
        return entry.tolist()

    return json.dumps(value, default=unboxed)


def restored(value: Any, note: Mapping[str, Any] | None = None) -> Any:
    """Return a stored value in Python's terms.

    Without a note, or if the value was changed in MATLAB and no longer fits it, ``[]`` becomes
    None, a 1 x 1 matrix a number and a row a 1-D array.
    """
    note = note or {}
    if isinstance(value, dict):
        notes = note.get("fields", {})
        return Struct({key: restored(entry, notes.get(key)) for key, entry in value.items()})
    if "fields" in note and not np.size(value):
        return Struct()
    if isinstance(value, str) and note.get("json"):
        return np.array(json.loads(value)) if note["array"] else json.loads(value)
    if not isinstance(value, np.ndarray):
        return value
    if "dtype" in note and _fits(value, note):
        array = value.astype(note["dtype"], copy=False).reshape(note["shape"])
        return array if note["array"] else array.tolist()
    if value.ndim == 2 and len(value) <= 1:
        return None if value.size == 0 else value.item() if value.size == 1 else value[0]
    return value


def _fits(value: Any, note: Mapping[str, Any]) -> bool:
    if not value.size:
        return 0 in note["shape"]
    if value.squeeze().shape != tuple(length for length in note["shape"] if length != 1):
        return False
    if value.dtype == note["dtype"]:
        return True
    if value.dtype.kind not in "fiub":
        return False
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array_equal(value.astype(note["dtype"]), value, equal_nan=True)
