"""Data from a MAT file."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import as_matrix, as_real
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.matfile import Variable, list_mat, read_mat
from sfa_tk.readers.cells import tidy
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.sheet import require_modest

TRAINING, TEST = ("x", "realclass"), ("xtst", "realc_tst")
_NO_NUMBERS = "char", "cell", "struct"
_CONVERT = "use table2array for a table, and cellstr for strings or categories"


def is_mat(path: Path) -> bool:
    """Tell whether a file is named as a MAT file."""
    return path.suffix.lower() == ".mat"


def read_mat_files(paths: list[Path], reading: Reading) -> list[tuple[Array, Array]]:
    """Return the training set and any test set from one or two MAT files."""
    if not all(map(is_mat, paths)):
        raise ValueError(
            f"{next(filter(is_mat, paths))} is a MAT file, so the other file must be one too."
        )
    if reading.label or reading.group or reading.ignore:
        options = ", ".join(map(reading.option, ("label", "group", "ignore")))
        raise ValueError(
            f"{paths[0]} is a MAT file, whose labels are a variable of their own, so {options} "
            "do not apply. Leave them out."
        )
    training, *test = (_read_sets(path) for path in paths)
    if list(training) == [TEST] or (test and TEST in training):
        raise ValueError(
            f"{paths[0]} must hold x and realclass, and no xtst if pars.testfile is set. "
            "Save the training set there, and the test set in one place."
        )
    return [*training.values(), *(list(sets.values())[-1] for sets in test)]


def _read_sets(path: Path) -> dict[tuple[str, str], tuple[Array, Array]]:
    """Return the rows and labels of the `TRAINING` and `TEST` sets that the file holds."""
    contents = _contents(path, [*TRAINING, *TEST])
    stored = {pair: pair for pair in (TRAINING, TEST) if contents.keys() & pair}
    if TEST not in stored and (pair := _only_pair(contents)):
        stored = {TRAINING: pair}
    for name in (name for pair in stored.values() or [TRAINING] for name in pair):
        if name not in contents:
            raise ValueError(
                f"{path} has no variable {name}; it holds {sorted(contents)}. Save x and "
                f"realclass, and optionally xtst and realc_tst, as plain arrays: {_CONVERT}."
            )
    variables = _variables(path, contents, [name for pair in stored.values() for name in pair])
    try:
        return {role: _labelled(variables, *pair) for role, pair in stored.items()}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def read_mat_rows(path: Path, is_series: bool) -> Array:
    """Return the rows of a file that needs no labels: xtst, else x, else the only matrix.

    A series without a matrix has the longest vectors as its columns, in the order of their names.
    """
    contents = _contents(path, ["xtst", "x"])
    if is_series and not _matrices(contents) and (signals := _longest_vectors(contents)):
        variables = _variables(path, contents, signals)
        return np.array([as_real(variables[n], f"{n} in {path}").ravel() for n in signals]).T
    names = [name for name in ("xtst", "x") if name in contents][:1] or _matrices(contents)
    if len(names) != 1:
        raise ValueError(
            f"{path} has no variable xtst or x; it holds {sorted(contents)}. Save the rows under "
            f"one of these names as a plain array: {_CONVERT}."
        )
    rows = as_real(_variables(path, contents, names)[names[0]], f"{names[0]} in {path}")
    if rows.ndim != 2:
        raise ValueError(f"{names[0]} in {path} has shape {rows.shape}. Save it as a matrix.")
    return rows


def _variables(path: Path, contents: dict[str, Variable], names: Sequence[str]) -> dict[str, Any]:
    require_modest(path, 8 * sum(math.prod(contents[name].shape or ()) for name in names))
    return read_mat(path, [*names])


def _contents(path: Path, ours: list[str]) -> dict[str, Variable]:
    """Return the variables that are not empty. Those with our names must be arrays."""
    contents = {name: v for name, v in list_mat(path).items() if v.shape is None or all(v.shape)}
    for name in ours:
        if name in contents and contents[name].shape is None:
            raise ValueError(
                f"{name} in {path} is a MATLAB {contents[name].kind}, which only MATLAB can "
                f"read. Save it as a plain array: {_CONVERT}."
            )
    return contents


def _matrices(contents: dict[str, Variable]) -> list[str]:
    """Return the matrices of numbers, or none if the data could as well be in an object."""
    if any(
        variable.kind in ("table", "timetable", "categorical", "string")
        for variable in contents.values()
    ):
        return []
    return [
        name
        for name, (kind, shape) in contents.items()
        if shape and len(shape) == 2 and min(shape) > 1 and kind not in _NO_NUMBERS
    ]


def _longest_vectors(contents: dict[str, Variable]) -> list[str]:
    lengths = {
        name: max(shape)
        for name, (kind, shape) in sorted(contents.items())
        if shape and 1 < max(shape) == math.prod(shape) and kind not in _NO_NUMBERS
    }
    return [name for name, length in lengths.items() if length == max(lengths.values())]


def _only_pair(contents: dict[str, Variable]) -> tuple[str, str] | None:
    """Return the only matrix and the only vector of its length, if our names are not both used."""
    matrices = _matrices(contents)
    if contents.keys() >= set(TRAINING) or len(matrices) != 1:
        return None
    rows = (contents[matrices[0]].shape or ())[0]
    vectors = [
        name
        for name, (kind, shape) in contents.items()
        if shape and (shape[0] == rows if kind == "char" else sorted(shape) == [1, rows])
    ]
    return (matrices[0], vectors[0]) if len(vectors) == 1 else None


def _labelled(variables: dict[str, Any], x_name: str, label_name: str) -> tuple[Array, Array]:
    x = as_matrix(variables[x_name], x_name)
    labels = as_labels(variables[label_name], label_name, len(x))
    if labels.dtype.kind == "U":
        return x, np.array([tidy(label) for label in labels.tolist()])
    whole = (labels % 1 == 0).all() and np.abs(labels * 1.0).max() < 2**53
    return x, labels.astype(np.int64) if whole else labels
