"""Class labels: any numbers or strings, turned into sorted classes and codes."""

from __future__ import annotations

from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.frames import as_array
from sfa_tk.core.inputs.views import Array


class Labels(NamedTuple):
    """Sorted distinct labels, each row's index into them, and the rows per class."""

    classes: Array
    codes: Array
    counts: Array

    def members(self) -> list[Array]:
        """Return the row numbers of each class, in row order."""
        # Small integers let NumPy use its radix sort.
        codes = self.codes.astype(np.min_scalar_type(len(self.classes)))
        return np.split(np.argsort(codes, kind="stable"), np.cumsum(self.counts)[:-1])

    def only(self, rows: Array) -> Labels:
        """Return the labels of some rows, without the classes that those lack."""
        return encode(self.classes[self.codes[rows]])


def as_labels(labels: Any, name: str, rows: int | None = None) -> Array:
    """Return labels as a 1-D array of numbers or of strings, one for each of `rows` rows."""
    if labels is None:
        raise ValueError(f"{name} is missing. Pass one class label per row.")
    labels = as_array(labels)
    array = np.atleast_1d(labels)
    if array.dtype.kind == "U" and not isinstance(labels, np.ndarray):
        # NumPy has turned any NaN among the strings into the text "nan".
        array = np.atleast_1d(np.array(labels, dtype=object))
    if array.size not in array.shape:
        raise ValueError(f"{name} has shape {array.shape}. Pass a vector with one label per row.")
    array = array.ravel()
    if rows is not None and len(array) != rows:
        raise ValueError(
            f"{name} has {len(array)} labels, but the data have {rows} rows. "
            "Pass one label per row."
        )
    if np.ma.is_masked(labels):
        raise _unusable(name, int(np.argmax(labels.mask)), "masked")
    if array.dtype.kind in "OT":
        array = _unboxed(array, name)
    if array.dtype.kind == "S":
        array = np.char.decode(array)
    if array.dtype.kind not in "fiubU":
        raise ValueError(f"{name} must hold real numbers or strings, not dtype {array.dtype}.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        row = int(np.argmin(np.isfinite(array)))
        raise _unusable(name, row, "NaN" if np.isnan(array[row]) else "infinity")
    return np.asarray(array)


def _unboxed(array: Array, name: str) -> Array:
    values = array.tolist()
    if not all(type(value) is str for value in values):
        # SciPy loads each entry of a MATLAB cell array as an array.
        values = [v.item() if isinstance(v, np.ndarray) and v.size == 1 else v for v in values]
        for row, value in enumerate(values):
            if not isinstance(value, (str, Real, np.bool_)) or value != value:
                raise _unusable(name, row, repr(value))
            if isinstance(value, str) != isinstance(values[0], str):
                raise ValueError(
                    f"{name} mixes numbers and strings: {values[0]!r} in row 1 and {value!r} in "
                    f"row {row + 1}. Use one kind of label."
                )
    return np.array(values)


def _unusable(name: str, row: int, what: str) -> ValueError:
    return ValueError(
        f"{name} has no usable label in row {row + 1} ({name}[{row}] is {what}). "
        "Remove that row or give it a number or a string as its label."
    )


def encode(labels: Array) -> Labels:
    """Find the classes of labels that `as_labels` returned."""
    if labels.dtype.kind != "U" and labels.size and labels.min() >= 0 and labels.max() < 1 << 14:
        whole = labels.astype(np.intp, copy=False)
        if labels.dtype.kind != "f" or (whole == labels).all():
            # The usual small whole numbers need no sort.
            counts = np.bincount(whole)
            present = np.flatnonzero(counts)
            codes = (np.cumsum(counts > 0) - 1)[whole]
            return Labels(present.astype(labels.dtype), codes, counts[present])
    return Labels(*np.unique(labels, return_inverse=True, return_counts=True))


def require_classes(labels: Labels, name: str, min_rows: int = 2) -> None:
    """Insist on two classes or more, each with at least `min_rows` rows."""
    if len(labels.classes) < 2:
        raise ValueError(
            f"{name} holds only one class, {labels.classes[0].item()!r}. "
            "Training needs rows of at least two classes."
        )
    require_class_rows(labels, name, min_rows)


def require_class_rows(labels: Labels, name: str, min_rows: int = 2) -> None:
    """Insist on at least `min_rows` rows in every class."""
    smallest = int(np.argmin(labels.counts))
    if labels.counts[smallest] < min_rows:
        raise ValueError(
            f"Class {labels.classes[smallest].item()!r} has only {labels.counts[smallest]} "
            f"training row in {name}, and every class needs {min_rows}. "
            "Add rows to that class or remove it."
        )


def require_same_kind(labels: Array, name: str, classes: Array, other: str) -> None:
    """Refuse to compare strings with numbers, which would count every row as an error."""
    if labels.size and (labels.dtype.kind == "U") != (classes.dtype.kind == "U"):
        raise ValueError(
            f"{name} holds labels such as {labels[0].item()!r}, but {other} holds labels such as "
            f"{classes[0].item()!r}. Use numbers for both, or strings for both."
        )
