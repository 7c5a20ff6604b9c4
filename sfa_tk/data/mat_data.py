"""Labelled data from a MAT file."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.layout import tidy
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.matfile import read_mat

TRAINING, TEST = ("x", "realclass"), ("xtst", "realc_tst")


def read_mat_sets(path: Path) -> dict[tuple[str, str], tuple[Array, Array]]:
    """Return the rows and labels that the file holds, by their pair of names."""
    variables = read_mat(path)
    sets: dict[tuple[str, str], tuple[Array, Array]] = {}
    for pair in (TRAINING, TEST):
        absent = [name for name in pair if is_nothing(variables.get(name))]
        if len(absent) == 2 and (sets or pair is TRAINING):
            continue
        if absent:
            missing = TRAINING[0] if len(absent) == 2 else absent[0]
            raise ValueError(
                f"{path} has no variable {missing}; it holds "
                f"{sorted(variables)}. Save x and realclass, and optionally xtst and realc_tst, as "
                "plain arrays: use table2array for a table, and cellstr for strings or categories."
            )
        try:
            x = as_matrix(variables[pair[0]], pair[0])
            labels = as_labels(variables[pair[1]], pair[1], len(x))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None
        if labels.dtype.kind == "U":
            labels = np.array([tidy(label) for label in labels.tolist()])
        elif (labels == np.round(labels)).all() and np.abs(labels).max() < 2**53:
            labels = labels.astype(np.int64)
        sets[pair] = x, labels
    return sets
