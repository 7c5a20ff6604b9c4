"""Classifications: the plots of ``opts.dographics``, and any classifier's predictions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.labels import Labels, as_labels, encode, require_same_kind
from sfa_tk.core.inputs.tables import as_matrix, as_table
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.plots.figures import class_legend, new_figure, plain, scatter_classes, thinned

_MAX_PANELS = 12
_MAX_TICKS = 30
# With more classes, their names and counts would overlap.
_NAMED_CLASSES = 26


def plot_classification(
    res: Mapping[str, Any], x: Any, realclass: Any, realc_tst: Any = None, level: int = 1
) -> list[Figure]:
    """Draw a result of `sfa_classify` or `sfaClassModel`.

    Parameters
    ----------
    res : Result
    x, realclass : array_like
        The training set that it was given.
    realc_tst : array_like, optional
        The test labels.
    level : int
        1 draws the slowest outputs by class, a scatter of the first two, and the predictions.
        2 adds a scatter of the input, 3 each output that the classifier uses (up to 12), and 4
        the training set beside the test set.

    Returns
    -------
    list of matplotlib.figure.Figure
    """
    labels, y = encode(res["realclass"]), res["y"][:, : res["hdg"]["dimY"]]
    figures = [_slowest(y, labels), _scatter(res["y"], labels, "y", "The slowest outputs")]
    figures.append(_predictions(res, realc_tst))
    if level >= 2:
        given = encode(as_labels(realclass, "realclass"))
        figures.append(_scatter(as_table(x, "x"), given, "x", "The first input columns"))
    if level >= 3:
        figures.append(_each_output(y[:, :_MAX_PANELS], labels))
    if level >= 4 and len(res.get("ytst", ())):
        figures.append(plot_train_and_test(res, realc_tst))
    return figures


def plot_train_and_test(res: Mapping[str, Any], realc_tst: Any = None) -> Figure:
    """Draw the slowest output on the training set beside that on the test set, class by class.

    Parameters
    ----------
    res : Result
        From `sfa_classify`, with a test set.
    realc_tst : array_like, optional
        The test labels. Without them, the rows are grouped by their predictions.

    Returns
    -------
    matplotlib.figure.Figure
    """
    figure = new_figure(9, 3)
    train, test = figure.subplots(1, 2)
    _by_class(train, res["y"][:, :1], encode(res["realclass"]))
    train.set(
        title=f"Training set, {len(res['y'])} rows: {res['errtrn'][0]:.1%} errors", ylabel="y1"
    )
    if realc_tst is None:
        _by_class(test, res["ytst"][:, :1], encode(res["predT"]))
        test.set(title="Test set", xlabel="rows, by predicted class")
    else:
        _by_class(test, res["ytst"][:, :1], encode(as_labels(realc_tst, "realc_tst")))
        test.set_title(f"Test set: {res['errtst'][0]:.1%} errors")
    test.set_ylabel("y1")
    return figure


def _by_class(axes: Axes, values: Array, labels: Labels, style: str = "-") -> list[Any]:
    """Draw columns against the rows sorted by class, over alternating bands."""
    members = thinned(labels)
    edges = np.cumsum([0, *map(len, members)]) - 0.5
    bands = list(zip(edges[1:-1:2], np.diff(edges)[1::2]))
    axes.broken_barh(bands, (0, 1), transform=axes.get_xaxis_transform(), color="0.9")
    _name_ticks(axes.xaxis, (edges[:-1] + edges[1:]) / 2, labels.classes)
    axes.set(xlim=(edges[0], edges[-1]), xlabel="rows, by class")
    return axes.plot(values[np.concatenate(members)], style, linewidth=0.8, markersize=3)


def _name_ticks(axis: Any, places: Array, classes: Array) -> None:
    step = 1 + len(classes) // _MAX_TICKS
    axis.set_ticks(places[::step], [plain(label) for label in classes[::step]])


def _slowest(y: Array, labels: Labels) -> Figure:
    figure = new_figure(8, 3.5)
    axes = figure.subplots()
    lines = _by_class(axes, y[:, :3], labels)
    lines[0].set(zorder=3, linewidth=1.4)
    figure.legend(lines, ["y1", "y2", "y3"][: len(lines)], loc="outside right center")
    axes.set(title="The slowest outputs on the training set", ylabel="output")
    return figure


def _scatter(points: Table, labels: Labels, letter: str, title: str) -> Figure:
    figure = new_figure(6.5, 4.8)
    axes = figure.subplots()
    class_legend(figure, scatter_classes(axes, points, labels), labels)
    names = (f"{letter}1", f"{letter}2") if points.shape[1] > 1 else ("row", f"{letter}1")
    axes.set(title=title, xlabel=names[0], ylabel=names[1])
    return figure


def _predictions(res: Mapping[str, Any], realc_tst: Any) -> Figure:
    tested, classes = realc_tst is not None, res["hdg"]["classes"]
    truth = as_labels(realc_tst, "realc_tst") if tested else res["realclass"]
    keys = ("predXT", "predT") if tested else ("predX", "predC")
    # A small offset keeps the two kinds of prediction from covering each other.
    heights = np.column_stack([np.searchsorted(classes, res[key]) for key in keys]) + np.array(
        [-0.12, 0.12]
    )
    figure = new_figure(8, 4)
    axes = figure.subplots()
    dots = _by_class(axes, heights, encode(truth), ".")
    figure.legend(dots, ["without SFA", "with SFA"], loc="outside right center")
    _name_ticks(axes.yaxis, np.arange(len(classes)), classes)
    title = f"Predictions on the {'test' if tested else 'training'} set"
    axes.set(title=title, xlabel="rows, by true class", ylabel="predicted class")
    return figure


def _each_output(y: Array, labels: Labels) -> Figure:
    figure = new_figure(8, 0.8 + 1.1 * y.shape[1])
    for number, axes in enumerate(figure.subplots(y.shape[1], squeeze=False)[:, 0]):
        _by_class(axes, y[:, number], labels)
        axes.set_ylabel(f"y{number + 1}")
        axes.label_outer()
    figure.suptitle("The outputs that the classifier uses")
    return figure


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
