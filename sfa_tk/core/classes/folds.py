"""The parts of a cross-validation."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array


def assign_folds(labels: Array, groups: Array | None, count: int) -> Array:
    """Return each example's fold, of at most `count`. Classes are spread, and groups kept whole.

    Unlike scikit-learn's splitters, this accepts classes with fewer examples than there are folds.
    """
    codes, rng = encode(labels).codes, np.random.default_rng(0)
    folds = np.empty(len(codes), np.intp)
    if groups is None:
        # Deal the shuffled examples like cards, one class after the other.
        folds[np.lexsort((rng.random(len(codes)), codes))] = np.arange(len(codes)) % count
        return folds
    members, totals = encode(groups).members(), np.bincount(codes)
    held = np.zeros((min(count, len(members)), len(totals)))
    for rows in sorted((members[i] for i in rng.permutation(len(members))), key=len, reverse=True):
        # Each group joins the fold that has least of its classes so far.
        shares = np.bincount(codes[rows], minlength=len(totals)) / totals
        fold = np.lexsort((held.sum(axis=1), held @ shares))[0]
        folds[rows] = fold
        held[fold] += shares
    return folds
