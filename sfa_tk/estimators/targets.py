"""The checks of targets, weights and groups that the supervised estimators share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.labels import Labels, as_labels, encode, require_classes
from sfa_tk.core.inputs.times import as_groups, as_weights
from sfa_tk.core.inputs.views import Array


def require_target(estimator: Any, y: Any) -> None:
    """Refuse a missing target, in the words that scikit-learn expects."""
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )


def row_weights(sample_weight: Any, rows: int) -> Array | None:
    """Return the weights of a regression's rows, if any, scaled as in `weighted_labels`."""
    weights = np.ones(rows) if sample_weight is None else as_weights(sample_weight, rows)
    if np.count_nonzero(weights) < 2:
        raise ValueError(
            "X has only 1 sample, or all other weights are zero. Pass two rows with weight."
        )
    return None if sample_weight is None else _as_counts(weights)


def _as_counts(weights: Array) -> Array:
    return weights / min(weights[weights > 0].mean(), 1.0)


def checked_labels(estimator: Any, y: Any, rows: int, min_rows: int = 1) -> Labels:
    """Encode the labels of two classes or more, each with at least `min_rows` rows."""
    require_target(estimator, y)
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


def weighted_labels(
    labels: Labels, sample_weight: Any, class_weight: Any
) -> tuple[Labels, Array | None]:
    """Return the labels with each class's total weight as its count, and the rows' weights.

    A weight counts as that number of repeats of its row. Weights that average less than 1 cannot be
    counts, and are scaled up to that. A class without weight is dropped, and its rows get code 0.
    """
    if sample_weight is None and class_weight is None:
        return labels, None
    classes, codes, _ = labels
    weights = np.ones(len(codes))
    if sample_weight is not None:
        weights = as_weights(sample_weight, len(codes))
    totals = np.bincount(codes, weights)
    if isinstance(class_weight, str) and class_weight == "balanced":
        even = totals.sum() / max(np.count_nonzero(totals), 1)
        weights = weights * even / np.where(totals > 0, totals, 1)[codes]
    elif class_weight is not None:
        weights = weights * _class_factors(class_weight, classes.tolist())[codes]
    kept = np.bincount(codes, weights) > 0
    if kept.sum() < 2:
        raise ValueError(
            "The weights are zero for all classes, or for all but one class. "
            "Give weight to rows of at least two classes."
        )
    weights = _as_counts(weights)
    codes = ((np.cumsum(kept) - 1) * kept)[codes]
    return Labels(classes[kept], codes, np.bincount(codes, weights)), weights


def _class_factors(class_weight: Any, classes: list[Any]) -> Array:
    """Look each class up as it is. scikit-learn would turn the labels 1.5 and "1" into 1."""
    if not isinstance(class_weight, Mapping):
        raise ValueError(f"class_weight must be a dict, 'balanced' or None, not {class_weight!r}.")
    # A fold of a cross-validation may lack a class, so a spare key is a slip only beside a gap.
    unknown = [key for key in class_weight if key not in classes]
    unweighted = [label for label in classes if label not in class_weight]
    if unknown and unweighted:
        raise ValueError(
            f"class_weight names {unknown}, which y does not hold, and lacks the classes "
            f"{unweighted}. Spell its keys as y does, or give every class a weight."
        )
    return np.array([as_number(class_weight.get(c, 1), f"class_weight[{c!r}]") for c in classes])


def checked_groups(groups: Any, labels: Labels, weights: Array | None) -> Array | None:
    """Number the groups, and insist that some class can be learnt without any one of them."""
    if groups is None:
        return None
    numbers = encode(as_groups(groups, len(labels.codes))).codes
    pairs = numbers * len(labels.classes) + labels.codes
    if len(np.unique(pairs if weights is None else pairs[weights > 0])) == len(labels.classes):
        fault = "Each class lies" if len(labels.classes) > 1 else "All rows lie"
        raise ValueError(
            f"{fault} within one of the groups, so nothing can be learnt about new groups. "
            "Pass groups that divide them, or none."
        )
    return numbers
