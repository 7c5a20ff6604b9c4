"""The slow features of a time series, of any polynomial degree."""

from __future__ import annotations

from typing import NamedTuple

from sfa_tk.core.fit.signs import polynomial_signs, probe_points
from sfa_tk.core.fit.solve import slowest_linear, slowest_truncated
from sfa_tk.core.inputs.tables import Array, Table
from sfa_tk.core.models.project import project
from sfa_tk.core.spaces.monomials import isotropic_weights, monomials
from sfa_tk.core.spaces.space import Polynomial, Space
from sfa_tk.core.spaces.whitening import Whitening, rounding_floor
from sfa_tk.core.stats.series import Series


class SlowFeatures(NamedTuple):
    """y = (z - mean) @ weights.T, for z = x or the monomials of the frame's components."""

    degree: int
    frame: Whitening
    """For degree 1, the outputs themselves."""
    weights: Array
    mean: Array
    deltas: Array
    """The outputs' mean squared differences."""

    def apply(self, x: Table, name: str) -> Array:
        """Return the outputs for the rows of `x`."""
        mean, W = self.frame.mean, self.frame.W
        space = Space(mean) if self.degree == 1 else Polynomial(mean, W, self.degree)
        return project(space, x, name, self.weights, self.mean)


def slow_features(series: Series, n_pca: int | None, count: int | None) -> SlowFeatures:
    """Solve for the `count` slowest features, or for all that rounding leaves distinct."""
    frame, sums = series.whitened(n_pca)
    differences, degree = sums.differences[0, 0], series.degree
    if not differences:
        raise ValueError(
            f"No sequence in X has more than lag={series.lag} samples, so there is no difference "
            "to minimise. Pass longer sequences, or lower lag."
        )
    A = sums.differences[1:, 1:] / differences
    if degree == 1:
        frame = slowest_linear(frame, A, count or len(A))
        weights, mean, deltas = frame.W, frame.mean, frame.variances
    else:
        # With these weights, the rank does not depend on how the frame happens to be rotated.
        scale = isotropic_weights(len(frame.W), degree)
        noise = degree * scale**2 * (monomials(1 + frame.noise[:, None], degree)[:, 0] - 1)
        B = sums.signal.covariance()
        for matrix in (A, B):
            matrix *= scale
            matrix *= scale[:, None]
        deltas, weights = slowest_truncated(A, B, count or len(A), rounding_floor(len(A)), noise)
        weights, mean = weights * scale, sums.signal.mean
        weights *= polynomial_signs(weights, mean, probe_points(frame.W, frame.deviations), degree)
    require_components(count, len(weights))
    return SlowFeatures(degree, frame, weights, mean, deltas)


def require_components(count: int | None, available: int) -> None:
    """Refuse to give more components than exist."""
    if count and count > available:
        raise ValueError(
            f"n_components is {count}, but X gives only {available} independent features. "
            f"Set n_components to at most {available}, or to None for all."
        )
