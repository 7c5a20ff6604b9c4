"""Train or apply a Gaussian classifier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.private.gauss_handle import (
    GaussHandle,
    classifier_settings,
    predicted_codes,
    require_trained,
    trained_classifier,
)
from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.inputs.labels import as_labels, encode, require_classes
from sfa_tk.core.inputs.tables import as_table, require_variation
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import matching_table, named_columns


def gaussClassifier(
    hdg: GaussHandle,
    y: ArrayLike,
    realC: ArrayLike | None = None,
    method: str = "train",
    CL: Mapping[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Classify with one Gaussian per class, and priors from the class sizes.

    Parameters
    ----------
    hdg : GaussHandle
        From `gaussCreate` or `gaussLoad`.
    y : array_like, shape (n, dimY) or (dimY,)
        The rows.
    realC : array_like, shape (n,)
        Their labels, numbers or strings. Ignored by ``"apply"``.
    method : {"train", "apply"}
        Fit and then predict, or only predict.
    CL : dict, optional
        For training: ``aligned`` (1 for diagonal covariances), ``epsD`` (variances below it are
        raised to it, or less far in a column whose overall variance is below 0.01) and ``algo``
        (``"nearneig"`` for the nearest neighbour).

    Returns
    -------
    predC : ndarray, shape (n,)
        The predicted labels.
    prob : ndarray, shape (n, nclass)
        The posteriors, in the order of the sorted labels. Shape (nclass,) for a 1-D sample.

    See Also
    --------
    gaussCreate, gaussSave, mk_confmat

    Examples
    --------
    >>> from sfa_tk import gaussClassifier, gaussCreate
    >>> hdg = gaussCreate(2, 1)
    >>> _ = gaussClassifier(hdg, [[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> gaussClassifier(hdg, [[2], [7]], None, "apply")[0].tolist()
    ['low', 'high']
    """
    GaussHandle.require(hdg, "hdg")
    settings = classifier_settings(CL)
    if not is_nothing(method) and as_choice(method, "method", ("train", "apply")) == "apply":
        require_trained(hdg)
        table = matching_table(hdg, y, "y", hdg.dimY)
        prob = np.empty((len(table), hdg.nclass))
        codes = predicted_codes(hdg, table, "y", prob)
        return hdg.classes[codes], prob[0] if len(prob) == 1 and np.ndim(y) == 1 else prob
    table = as_table(y, "y", hdg.dimY)
    labels = encode(as_labels(realC, "realC", len(table)))
    require_classes(labels, "realC", 2 if settings["algo"] == "gauss" else 1)
    if len(labels.classes) != hdg.nclass:
        raise ValueError(
            f"realC holds {len(labels.classes)} classes, but hdg was created for {hdg.nclass}. "
            f"Create it with nclass={len(labels.classes)}."
        )
    require_variation(table, "y")
    prob = np.empty((len(table), hdg.nclass))
    trained, codes = trained_classifier(table, "y", labels, settings, prob)
    hdg.clear()
    hdg.update(trained, **named_columns(y))
    return hdg.classes[codes], prob
