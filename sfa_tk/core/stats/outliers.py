"""Naming the cell that is to blame when powers of an outlier drown the rest of the data."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import cell_name, scan_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.stats.rounding import rounding_floor

# Whitened normal data have monomials with variances of 2 at degree 2, and 15 at degree 3.
_HEAVY = 30
# A row that is far out in two columns makes them look like copies of each other.
_COPIES = 1 - 1e-10
# Outliers are at most this share of a column, and at least so many times as far out as the rest.
# A tail that thins out gradually belongs to the signal.
_RARE, _ISOLATED = 0.01, 10
# The bulk of a column is judged by so many of its values.
_SAMPLE = 200


class Outlier(NamedTuple):
    """A cell that stands far apart from the rest of its column."""

    distance: float
    """From the median, in units of the distance that holds the rest."""
    value: float
    place: str


def suggests_outlier(scatter: Array, rows: float, degree: int) -> bool:
    """Tell from the scatter of raw columns or of monomials whether a search is worthwhile."""
    variances = scatter.diagonal()
    if degree > 1:
        return bool(variances.max() > _HEAVY * rows)
    deviations = np.sqrt(variances.clip(0))
    alike = np.abs(scatter) > _COPIES * deviations * deviations[:, None]
    return bool(np.count_nonzero(alike) > np.count_nonzero(deviations))


def farthest_outlier(source: Source) -> Outlier | None:
    """Return the outlier that is farthest out, among the rows that have any weight."""
    x, counted = source.x, source.marks.get("weights", np.ones(len(source), dtype=bool)) > 0
    rows = np.flatnonzero(counted)
    sample = np.asarray(x[rows[:: 1 + len(rows) // _SAMPLE]], dtype=np.float64)
    medians = np.median(sample, axis=0)
    limits = _ISOLATED * np.quantile(np.abs(sample - medians), 0.9, axis=0, method="lower")
    suspects = np.zeros(source.columns, dtype=bool)
    for block in scan_blocks(x):
        suspects |= counted[block] @ (np.abs(x[block] - medians) > limits)
    outliers = []
    for column in np.flatnonzero(suspects & (limits > 0)):
        values = np.concatenate([x[block][:, column].copy() for block in scan_blocks(x)])[rows]
        distances = np.abs(values - medians[column])
        tail = np.sort(distances)[-2 - int(_RARE * len(rows)) :]
        if tail[0] and (tail[1:] >= _ISOLATED * tail[:-1]).any():
            worst = distances.argmax()
            place = cell_name(x, source.name, int(rows[worst]), int(column))
            outliers.append(Outlier(tail[-1] / tail[0], float(values[worst]), place))
    return max(outliers, default=None)


def refuse_if_drowning(outlier: Outlier | None, degree: int, rows: float, dim: int) -> None:
    """Given that some of `dim` directions were cut off, raise an error if the outlier did that.

    At a distance r, it gives a monomial the variance r ** (2 * degree) / rows, where the other
    rows give it about 1.
    """
    if outlier and outlier.distance > (rows / rounding_floor(dim)) ** (1 / (2 * degree)):
        raise ValueError(
            f"The value {outlier.value:g} at {outlier.place} is {outlier.distance:,.0f} times as "
            f"far out as the rest of its column, which at degree {degree} drowns in rounding "
            "error. If it stands for a missing value, remove its row (SFA also takes NaN)."
        )
