"""How well a classifier did: its error and its confusion matrix."""

from __future__ import annotations

import numpy as np

from sfa_tk.classify.mk_confmat import mk_confmat
from sfa_tk.command.console import aligned
from sfa_tk.command.outputs import Columns
from sfa_tk.core.inputs.views import Array

# A wider matrix would not fit a screen, so its largest entries are listed instead.
_MATRIX_CLASSES, _LISTED_CONFUSIONS = 26, 15
# Classes with longer names head their columns with a number.
_LINE_WIDTH = 100


def error_rate(labels: Array, predicted: Array) -> str:
    """Return the share and the number of wrong predictions."""
    wrong = int(np.count_nonzero(labels != predicted))
    return f"{wrong / len(labels):.1%} ({wrong:,} of {len(labels):,})"


def confusion(labels: Array, predicted: Array) -> list[str]:
    """Return the lines of a confusion matrix with a row for each true class."""
    classes = np.union1d(labels, predicted)
    counts, errors = mk_confmat(labels, predicted, len(classes), classes)
    counts, names = counts.T, [str(label) for label in classes]
    if len(classes) > _MATRIX_CLASSES:
        np.fill_diagonal(counts, 0)
        largest = np.argsort(-counts, axis=None, kind="stable")[:_LISTED_CONFUSIONS]
        pairs = zip(*np.unravel_index(largest, counts.shape))
        rows = [[names[i], names[j], counts[i, j]] for i, j in pairs if counts[i, j]]
        return ["Commonest confusions:", *aligned([["true", "predicted", "count"], *rows], "<<>")]
    heads = names
    if sum(len(name) + 2 for name in names) + max(map(len, names)) > _LINE_WIDTH:
        heads = [f"[{number}]" for number in range(1, len(names) + 1)]
        names = [f"{head} {name}" for head, name in zip(heads, names)]
    rates = ["" if np.isnan(error) else f"{error:.1%}" for error in errors]
    rows = [[name, *row, rate] for name, row, rate in zip(names, counts, rates)]
    table = aligned([["", *heads, "error"], *rows], "<" + ">" * (len(names) + 1))
    return [
        "Confusion matrix (a row for each true class, a column for each predicted one):",
        *table,
    ]


def prediction_columns(predicted: Array, probability: Array) -> Columns:
    """Return the predicted classes, and how probable the model finds each."""
    return [("predicted", predicted.astype(str)), ("probability", probability)]
