"""The confusion matrix."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.labels import as_labels, require_same_kind
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing


def mk_confmat(
    realclass: ArrayLike,
    pred: ArrayLike,
    nclass: int | None = None,
    classes: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """Count the predictions for each true class.

    Parameters
    ----------
    realclass, pred : array_like, shape (n,)
        The true and the predicted labels.
    nclass : int, optional
        Number of classes; checked against `classes`.
    classes : array_like, optional
        All labels, in the order of the rows and columns. By default those that occur, sorted.

    Returns
    -------
    confmat : ndarray of int, shape (nclass, nclass)
        ``confmat[i, j]`` counts the rows of true class j that were predicted as i.
    classerr : ndarray, shape (nclass,)
        The error rate of each true class, NaN if it has no rows.

    Examples
    --------
    >>> from sfa_tk import mk_confmat
    >>> mk_confmat(["a", "a", "b"], ["a", "b", "b"], 2, ["a", "b"])
    (array([[1, 0],
           [1, 1]]), array([0.5, 0. ]))
    """
    true = as_labels(realclass, "realclass")
    predicted = as_labels(pred, "pred")
    if len(predicted) != len(true):
        raise ValueError(
            f"pred has {len(predicted)} labels, but realclass has {len(true)}. Pass one label per "
            "row in each. res.predC includes any noisy copies, and belongs with res.realclass."
        )
    if not true.size:
        raise ValueError("realclass is empty. Pass the labels of at least one row.")
    require_same_kind(predicted, "pred", true, "realclass")
    listed = np.union1d(true, predicted) if is_nothing(classes) else as_labels(classes, "classes")
    require_same_kind(listed, "classes", true, "realclass")
    size = len(listed)
    if len(np.unique(listed)) < size:
        raise ValueError(f"classes lists a label twice: {listed.tolist()}. List each once.")
    if not is_nothing(nclass) and as_count(nclass, "nclass") != size:
        raise ValueError(
            f"nclass is {nclass}, but there are {size} classes: {listed.tolist()}. "
            "List all of them in classes, and pass their number."
        )
    cells = _positions(predicted, "pred", listed) * size + _positions(true, "realclass", listed)
    confmat = np.bincount(cells, minlength=size * size).reshape(size, size)
    totals = confmat.sum(axis=0)
    return confmat, (totals - confmat.diagonal()) / np.where(totals, totals, np.nan)


def _positions(labels: Array, name: str, listed: Array) -> Array:
    order = np.argsort(listed)
    positions = order.take(np.searchsorted(listed, labels, sorter=order), mode="clip")
    unknown = listed[positions] != labels
    if unknown.any():
        row = int(unknown.argmax())
        raise ValueError(
            f"{name} has the label {labels[row].item()!r} in row {row + 1}, which classes does not "
            "list. Add it, or pass None for nclass and classes to take them from the labels."
        )
    return positions
