"""Cells such as -999 in labelled rows, whose powers would outweigh all other rows."""

from __future__ import annotations

import math
import warnings
from dataclasses import replace
from functools import partial

import numpy as np

from sfa_tk.core.engine.outliers import RARE, Outlier, farthest_outlier
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets.sample import Examples

# Data with more such values than this have long tails, not sentinels.
_MOST_SENTINELS = 10


def dominant_outlier(source: Source, degree: int) -> Outlier | None:
    """Return an isolated cell that gives a monomial more variance than all other rows do."""
    with np.errstate(all="ignore"):
        found = source.reduce(_farthest, _farther)
    # Values whose squares overflow are refused later on.
    if found and math.isfinite(found.value * found.value):
        return found if found.distance > len(source) ** (1 / (2 * degree)) else None
    return None


def without_sentinels(examples: Examples, degree: int) -> Examples:
    """Take the weight off rows with a dominant outlier, and name the cell in a warning."""
    for _ in range(_MOST_SENTINELS):
        source, codes, counts = examples.source, examples.labels.codes, examples.labels.counts
        # Lying far out may be just what marks a rare class.
        common = (counts > RARE * counts.sum()) | (counts >= counts.mean())
        outlier = dominant_outlier(source if common.all() else examples.only(common[codes]), degree)
        if not outlier:
            break
        holds = source.reduce(partial(_holds, outlier), np.append) & common[codes]
        weights = ~holds * (1.0 if examples.weights is None else examples.weights)
        counts = np.bincount(codes, weights)
        if not counts.all():
            break
        warnings.warn(
            f"The value {outlier.value:g} at {outlier.place} is {outlier.distance:,.0f} times as "
            "far out as the rest of its column, and would outweigh all other rows. The fit leaves "
            f"out the {holds.sum()} row(s) that hold it. Correct the value, or leave degree and "
            "n_pca at their defaults, which draw long tails in.",
            stacklevel=3,
        )
        source = replace(source, weights=weights)
        examples = examples._replace(source=source, labels=examples.labels._replace(counts=counts))
    return examples


def _farthest(source: Source) -> Outlier | None:
    source.progress(len(source))
    if source.weights is not None and not source.weights.any():
        return None
    # The variances are not known yet, so no column is spared the search.
    return farthest_outlier(source, np.full(source.columns, np.inf), 1)


def _farther(first: Outlier | None, second: Outlier | None) -> Outlier | None:
    return max(filter(None, (first, second)), default=None)


def _holds(outlier: Outlier, source: Source) -> Array:
    source.progress(len(source))
    cells = (source.x[block][:, outlier.column] for block in scan_blocks(source.x))
    return np.concatenate([column == outlier.value for column in cells])
