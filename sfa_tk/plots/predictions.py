"""A classifier's predictions: the classes among the slow features, and their confusions."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.labels import as_labels, encode, require_same_kind
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.plots.clouds import class_legend, scatter_classes
from sfa_tk.plots.figures import new_figure, plain

# With more classes, their names and counts would overlap.
_NAMED_CLASSES = 26


def plot_predictions(
    features: ArrayLike, predicted: ArrayLike, labels: ArrayLike | None = None
) -> Figure:
    """Draw the two slowest features by class and, if the labels are known, the confusion matrix.

    Parameters
    ----------
    features : array_like of shape (n, n_components)
        What a classifier's ``transform`` returns.
    predicted : array_like of shape (n,)
    labels : array_like of shape (n,), optional
        The true classes. Without them, the points take the colour of their prediction.

    Returns
    -------
    Figure
    """
    points = as_matrix(features, "features")
    guesses = as_labels(predicted, "predicted", len(points))
    truth = None if labels is None else as_labels(labels, "labels", len(points))
    figure = new_figure(6.5 if truth is None else 12, 5)
    *left, axes = figure.subplots(1, 1 if truth is None else 2, squeeze=False)[0]
    classes = encode(guesses if truth is None else truth)
    class_legend(figure, scatter_classes(axes, points, classes), classes)
    x, y = (
        ("slow feature 1", "slow feature 2")
        if points.shape[1] > 1
        else ("example", "slow feature 1")
    )
    axes.set(xlabel=x, ylabel=y, title=f"By {'predicted' if truth is None else 'true'} class")
    if truth is not None:
        _confusion(left[0], truth, guesses)
    return figure


def _confusion(axes: Axes, labels: Array, predicted: Array) -> None:
    require_same_kind(predicted, "predicted", labels, "labels")
    classes, codes, _ = encode(np.concatenate([labels, predicted]))
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, tuple(codes.reshape(2, -1)), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    title = f"Error {np.mean(labels != predicted):.1%}"
    axes.set(xlabel="predicted class", ylabel="true class", title=title)
    if len(classes) <= _NAMED_CLASSES:
        names, size = [plain(label) for label in classes], min(10, 120 / len(classes))
        axes.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) > 3))
        axes.set_yticks(range(len(names)), names)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(
                column, row, counts[row, column], color=colour, size=size, ha="center", va="center"
            )
