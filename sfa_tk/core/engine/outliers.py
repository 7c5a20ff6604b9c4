"""Naming the cell that is to blame when an outlier drowns the rest of its column."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.rounding import rounding_floor
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import cell_name, sampled_rows, scan_blocks
from sfa_tk.core.inputs.views import Array

# Whitened normal data have monomials with variances of 2 at degree 2, and 15 at degree 3.
_HEAVY = 30
# Outliers are at most this share of a column, and at least so many times as far out as the rest.
# A tail that thins out gradually belongs to the signal.
RARE, _ISOLATED = 0.01, 10
# Each degree beyond the second spreads the variances of the bulk's monomials by about this factor.
_SPREAD_PER_DEGREE = 100


class Outlier(NamedTuple):
    """A cell that stands far apart from the rest of its column."""

    distance: float
    """From the median, in units of the distance that holds the rest."""
    value: float
    place: str
    column: int


def farthest_outlier(source: Source, variances: Array, degree: int) -> Outlier | None:
    """Return the outlier that is farthest out, among the rows that have any weight.

    The `variances`, of the columns at degree 1 and of whitened monomials above, spare ordinary
    data the search.
    """
    if degree > 1 and variances.max() < _HEAVY:
        return None
    x, weights = source.x, source.weights
    sample = np.sort(sampled_rows(x, weights), axis=0)
    tenth = len(sample) // 10
    medians, ranges = sample[len(sample) // 2], sample[-1 - tenth] - sample[tenth]
    # A column that is constant but for rare rows marks events, and loses nothing to them.
    suspects = np.flatnonzero((ranges > 0) & (degree > 1 or variances > ranges**2))
    if not len(suspects):
        return None
    counted = np.ones(len(x), dtype=bool) if weights is None else weights > 0
    far = np.zeros(len(suspects), dtype=bool)
    for block in scan_blocks(x):
        distances = np.abs(x[block][:, suspects] - medians[suspects])
        far |= counted[block] @ (distances > _ISOLATED / 2 * ranges[suspects])
    rows, outliers = np.flatnonzero(counted), []
    for column in suspects[far]:
        values = np.concatenate([x[block][counted[block], column] for block in scan_blocks(x)])
        distances = np.abs(values - medians[column])
        tail = np.sort(distances)[-2 - int(RARE * len(rows)) :]
        if tail[0] and (tail[1:] >= _ISOLATED * tail[:-1]).any():
            worst = distances.argmax()
            place = cell_name(x, source.name, int(rows[worst]), int(column))
            outliers.append(Outlier(tail[-1] / tail[0], float(values[worst]), place, int(column)))
    return max(outliers, default=None)


def report_outlier(outlier: Outlier | None, degree: int, rows: float, rank: int, dim: int) -> None:
    """Raise an error if an outlier has cost some of `dim` directions, and warn if it dominates.

    At a distance r, it gives a monomial the variance r ** (2 * degree) / rows, where the other
    rows give it about 1.
    """
    if not outlier or outlier.distance < rows ** (1 / (2 * degree)):
        return
    message = (
        f"The value {outlier.value:g} at {outlier.place} is {outlier.distance:,.0f} times as far "
        f"out as the rest of its column, and at degree {degree} {{}}. If it stands for a missing "
        "value, remove its row. The estimators for time series also take NaN in its place."
    )
    drowning = rows / rounding_floor(dim) / _SPREAD_PER_DEGREE ** max(degree - 2, 0)
    if rank < dim and outlier.distance > drowning ** (1 / (2 * degree)):
        raise ValueError(message.replace("{}", "leaves the other rows to rounding error"))
    warnings.warn(message.replace("{}", "outweighs all other rows"), stacklevel=4)
