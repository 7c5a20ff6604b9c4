"""The check of class labels that the classifiers share."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from sfa_tk.core.inputs.labels import Labels, as_labels, encode, require_classes


def checked_labels(estimator: Any, y: Any, rows: int, min_rows: int = 1) -> Labels:
    """Encode the labels of two classes or more, each with at least `min_rows` rows."""
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    y = np.asanyarray(y) if hasattr(y, "__array__") else y
    labels = encode(as_labels(y, "y", rows))
    if np.ndim(y[:1]) == 2:
        column_or_1d(np.reshape(y, (-1, 1)), warn=True)
    classes = labels.classes
    # Labels such as 0.5 and 1.5 are welcome, but a regression target is a mistake.
    if classes.dtype.kind == "f" and (classes % 1).any() and 2 * len(classes) > rows:
        raise ValueError(
            f"Unknown label type: y looks continuous, with {len(classes)} values in {rows} rows. "
            "Pass class labels."
        )
    require_classes(labels, "y", min_rows)
    return labels
