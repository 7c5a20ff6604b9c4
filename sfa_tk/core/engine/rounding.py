"""What rounding must not decide: the rank of a covariance, and the sign of an eigenvector."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import EPS, Array

# However few the columns, summing many rows leaves about this many rounding errors in a covariance.
_LEAST_ROUNDINGS = 256


def rounding_floor(size: int) -> float:
    """Return the eigenvalue, relative to the largest, that rounding alone can give a covariance."""
    return max(size, _LEAST_ROUNDINGS) * EPS


# Entries this close to the largest count as tied with it, so that rounding does not pick one.
_TIE = 1e-6


def leading_signs(evidence: Array) -> Array:
    """Return, as a column, the sign of each row's first entry that ties with its largest."""
    size = np.abs(evidence)
    first = (size >= (1 - _TIE) * size.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.copysign(1.0, evidence[np.arange(len(evidence)), first])[:, None]


def probe_points(W: Array, deviations: Array) -> Array:
    """Return, as columns, a few fixed and irregular points of the input space, whitened by W.

    Input that is white already has no principal axes, so rounding decides the rotation in W and
    with it the weights on the monomials. An output's values at these points do not depend on it.
    """
    pattern = np.cos(np.arange(1, len(deviations) + 1)[:, None] ** 1.5 * np.array([1, 2.3, 4.1]))
    points = W @ (deviations[:, None] * pattern)
    return points * (np.array([0.7, 1.3, 1.9]) / np.sqrt((points**2).mean(axis=0)))


def drowns(distance: float, degree: int, rows: float) -> bool:
    """Tell whether a value this many ranges out leaves the other rows to rounding error.

    It gives a monomial the variance distance ** (2 * degree) / rows, where they give it about 1.
    """
    return distance > (rows / rounding_floor(1)) ** (1 / (2 * degree))
