"""The predictions of classes and of numbers, and how good they are. Labels are text here."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.classify.mk_confmat import mk_confmat
from sfa_tk.command.console import aligned
from sfa_tk.command.outputs import Columns
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import Role
from sfa_tk.readers.labels import typed_labels

# A wider matrix would not fit a screen, so its largest entries are listed instead.
_MATRIX_CLASSES, _LISTED_CONFUSIONS = 26, 15
# Classes with longer names head their columns with a number.
_LINE_WIDTH = 100


def error_rate(labels: Array, predicted: Array) -> str:
    """Return the share and the number of wrong predictions."""
    truth, guesses = typed_labels(labels, predicted)
    wrong = int(np.count_nonzero(truth != guesses))
    return f"{wrong / len(labels):.1%} ({wrong:,} of {len(labels):,})"


def confusion(labels: Array, predicted: Array) -> list[str]:
    """Return the lines of a confusion matrix with a row for each true class."""
    typed = typed_labels(labels, predicted)
    classes, firsts = np.unique(np.concatenate(typed), return_index=True)
    counts, errors = mk_confmat(typed[0], typed[1], len(classes), classes)
    counts, names = counts.T, np.append(labels, predicted)[firsts].tolist()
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


def prediction_columns(classes: Array, probabilities: Array) -> Columns:
    """Return the most probable class of each example, and its probability."""
    predicted = classes[probabilities.argmax(axis=1)]
    return [("predicted", predicted), ("probability", probabilities.max(axis=1))]


def target_names(notes: dict[str, Any], count: int) -> list[str]:
    """Return the names of a regressor's targets, or else number them."""
    names = notes["reading"].get("roles", {}).get(Role.LABEL.value)
    return names or [f"target {number + 1}" for number in range(count)]


def number_errors(names: list[str], truth: Array, predicted: Array) -> list[str]:
    """Return the lines of a table with each target's error, on the rows where it is known."""
    rows = [["target", "rows", "RMSE", "R²", "standard deviation"]]
    for name, true, guess in zip(names, truth.T, predicted.T):
        if count := np.count_nonzero(~np.isnan(true)):
            squares, variance = np.nanmean((guess - true) ** 2), np.nanvar(true)
            score = f"{1 - squares / variance:.3f}" if variance else ""
            rows.append([name, f"{count:,}", f"{squares**0.5:.4g}", score, f"{variance**0.5:.4g}"])
    return aligned(rows, "<>>>>")


def number_columns(names: list[str], predicted: Array) -> Columns:
    """Return the predictions, which are headed by their targets if there are several."""
    return [(f"predicted {n}" if names[1:] else "predicted", y) for n, y in zip(names, predicted.T)]


def number_figure(names: list[str], truth: Array | None, predicted: Array, how: str = "") -> Any:
    """Draw the predicted against the true values. `how` starts the titles."""
    from sfa_tk.plots import plot_regression

    figure = plot_regression(predicted, truth, names)
    for axes in figure.axes:
        axes.set_title(how + axes.get_title())
    return figure
