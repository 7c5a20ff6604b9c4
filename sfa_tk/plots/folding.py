"""Rows before and after space folding."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sfa_tk.core.inputs.labels import as_labels, encode
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.handle import matching_table
from sfa_tk.plots.figures import class_legend, new_figure, plain, scatter_classes
from sfa_tk.sfm.private.model import as_model
from sfa_tk.sfm.sfm_execute import sfm_execute

_ARROW = {"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0}


def plot_folding(model: Mapping[str, Any], x: Any, realclass: Any, *, title: str = "") -> Figure:
    """Draw rows of two columns before and after folding, with the folding vectors.

    Parameters
    ----------
    model : FoldingModel
        From `sfm_train` or `sfm_load`.
    x : array_like of shape (n, 2)
    realclass : array_like of shape (n,)
    title : str, optional

    Returns
    -------
    matplotlib.figure.Figure
        An arrow on the left is one unit of a half axis; its namesake on the right is its image.
    """
    model = as_model(model)
    if len(model.point) != 2:
        raise ValueError(
            f"plot_folding draws two columns, but model has {len(model.point)}. "
            "Use plot_folding_mds."
        )
    figure = _panels(_before_and_after(model, x), realclass, title, ["x1", "x2", "χ1", "χ2"])
    before, after = figure.axes
    units = np.linalg.pinv(model.axes)
    _arrows(before, model.point, np.vstack([units, -units]))
    _arrows(after, np.zeros(2), model.vectors)
    return figure


def plot_folding_mds(
    model: Mapping[str, Any], x: Any, realclass: Any, *, title: str = ""
) -> Figure:
    """Draw rows before and after folding, each by classical multidimensional scaling.

    Parameters
    ----------
    model : FoldingModel
        From `sfm_train` or `sfm_load`.
    x : array_like of shape (n, m)
    realclass : array_like of shape (n,)
    title : str, optional

    Returns
    -------
    matplotlib.figure.Figure
    """
    views = [_classical_scaling(rows) for rows in _before_and_after(as_model(model), x)]
    return _panels(views, realclass, title, ["MDS 1", "MDS 2"] * 2)


def _before_and_after(model: Mapping[str, Any], x: Any) -> list[Array]:
    rows = as_matrix(matching_table(dict(model), x, "x", len(model["point"])), "x")
    return [rows, sfm_execute(model, rows)]


def _classical_scaling(rows: Array) -> Array:
    """Project on two principal axes, which for Euclidean distances is the same thing."""
    centred = np.pad(rows - rows.mean(axis=0), [(0, 0), (0, int(rows.shape[1] == 1))])
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]


def _panels(views: list[Array], realclass: Any, title: str, names: list[str]) -> Figure:
    labels = encode(as_labels(realclass, "realclass", len(views[0])))
    figure = new_figure(9, 4.4)
    for axes, view, heading, xlabel, ylabel in zip(
        figure.subplots(1, 2), views, ("Before folding", "After folding"), names[::2], names[1::2]
    ):
        clouds = scatter_classes(axes, view, labels)
        axes.set(title=heading, xlabel=xlabel, ylabel=ylabel)
        axes.set_aspect("equal", adjustable="datalim")
    class_legend(figure, clouds, labels)
    figure.suptitle(plain(title))
    return figure


def _arrows(axes: Axes, start: Array, vectors: Array) -> None:
    for index, vector in enumerate(vectors):
        tip, sign = start + vector, "+−"[index // 2]
        axes.annotate("", tip, tuple(start), arrowprops=_ARROW)
        # Folded together, the two halves of an axis coincide, so their names take opposite sides.
        side = np.arctan2(vector[1], vector[0]) + (np.pi if sign == "+" else -np.pi) / 2
        axes.annotate(
            f"{sign}z{index % 2 + 1}",
            tip,
            (17 * np.cos(side), 11 * np.sin(side)),
            textcoords="offset points",
            ha="center",
            va="center",
            bbox={"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.8},
        )
    axes.update_datalim(np.vstack([start, start + vectors]))
