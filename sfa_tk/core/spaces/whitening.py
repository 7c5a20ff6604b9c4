"""Whitening that finds redundant directions whatever the units and offsets of the columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.fit.signs import leading_signs
from sfa_tk.core.inputs.tables import EPS, Array, Table, all_constant, as_matrix, refuse_overflow
from sfa_tk.core.runtime.threads import threads_for
from sfa_tk.core.spaces.space import typical_row
from sfa_tk.core.stats.accumulate import input_moments
from sfa_tk.core.stats.moments import Moments

# The toolkit's cut-off for eigenvalues, relative to the largest.
TOOLKIT_CUTOFF = 1e-7


class Whitening(NamedTuple):
    """u = (x - mean) @ W.T has unit variance, and x = u @ DW.T + mean."""

    mean: Array
    deviations: Array
    """Of the columns of x; zero for a constant one."""
    W: Array
    DW: Array
    variances: Array
    """Of the components before whitening."""
    noise: Array
    """The share of each component's variance that may be the input's rounding error."""

    def select(self, components: slice) -> Whitening:
        """Keep some of the components."""
        return self._replace(
            W=self.W[components],
            DW=self.DW[:, components],
            variances=self.variances[components],
            noise=self.noise[components],
        )

    def rotated(self, rotation: Array, variances: Array) -> Whitening:
        """Return the components ``rotation @ u``, for orthonormal rows."""
        W, DW, noise = rotation @ self.W, self.DW @ rotation.T, rotation**2 @ self.noise
        return Whitening(self.mean, self.deviations, W, DW, variances, noise)


class CentredRows(NamedTuple):
    """Stands in for the moments of fewer rows than columns, at a fraction of their size."""

    n: int
    mean: Array
    rows: Array


Spread = Moments | CentredRows


def spread_of(x: Table, name: str) -> Spread:
    """Return the smaller of the two descriptions of `x` that whitening can start from."""
    if len(x) >= x.shape[1]:
        return input_moments(x, name)
    shift = typical_row(x)
    rows = as_matrix(x, name) - shift
    if not np.isfinite(np.vdot(rows, rows)):
        refuse_overflow(x, name)
    mean = rows.mean(axis=0)
    rows -= mean
    return CentredRows(len(rows), shift + mean, rows)


def rounding_floor(size: int) -> float:
    """Return the eigenvalue, relative to the largest, that rounding alone can give a covariance."""
    return max(size, 256) * EPS


def column_deviations(spread: Spread, eps: float | Array, name: str) -> Array:
    """Return each column's standard deviation, or zero if it is constant up to rounding.

    `eps` is the machine epsilon of the dtype in which the data arrived.
    """
    if isinstance(spread, Moments):
        squares = spread.scatter.diagonal() if spread.scatter.ndim == 2 else spread.scatter
    else:
        squares = np.einsum("ij,ij->j", spread.rows, spread.rows)
    deviations = np.sqrt(np.maximum(squares, 0.0) / max(spread.n - 1, 1))
    size = np.abs(spread.mean)
    largest = np.maximum(size, deviations)
    tiny = (largest < 1e-140) & (largest > 0)
    if tiny.any():
        raise ValueError(
            f"Column {tiny.argmax() + 1} of {name} holds values below 1e-140, whose squares "
            "underflow. Multiply it by a constant."
        )
    deviations[deviations <= np.maximum(8 * EPS, 2 * eps) * size] = 0.0
    return deviations


def _varying_deviations(spread: Spread, eps: float | Array, name: str) -> Array:
    if spread.n < 2:
        raise ValueError(f"{name} has only 1 sample, and a variance needs two. Pass more rows.")
    deviations = column_deviations(spread, eps, name)
    if not deviations.any():
        raise all_constant(name)
    return deviations


def _inverse(deviations: Array) -> Array:
    return 1 / np.where(deviations > 0, deviations, np.inf)


def standardise(spread: Spread, eps: float | Array, name: str) -> Whitening:
    """Scale each column to unit variance, and drop the constant ones."""
    deviations = _varying_deviations(spread, eps, name)
    kept = deviations > 0
    W, DW = np.diag(_inverse(deviations))[kept], np.diag(deviations)[:, kept]
    return Whitening(spread.mean, deviations, W, DW, deviations[kept] ** 2, np.zeros(len(W)))


def decorrelate(spread: Spread, eps: float | Array, name: str, cutoff: float = 0.0) -> Whitening:
    """Whiten along the eigenvectors of the correlation matrix, dropping redundant directions.

    A direction is redundant if its variance is within the rounding error of its columns, or below
    `cutoff` times the largest.
    """
    deviations = _varying_deviations(spread, eps, name)
    scale = _inverse(deviations)
    if isinstance(spread, Moments):
        with threads_for(len(scale)):
            values, vectors = np.linalg.eigh(spread.scatter * scale * scale[:, None])
    else:
        _, singular, right = np.linalg.svd(spread.rows * scale, full_matrices=False)
        values, vectors = singular**2, right.T
    values /= spread.n - 1
    noise = ((2 * eps) ** 2 * (1 + (spread.mean * scale) ** 2)) @ vectors**2
    kept = (values > noise) & (values >= max(cutoff, rounding_floor(len(values))) * values.max())
    if not kept.any():
        raise ValueError(f"{name} varies only by rounding error. Pass it in higher precision.")
    values, vectors = values[kept], vectors[:, kept]
    root = np.sqrt(values)
    W, DW = (vectors / root).T * scale, deviations[:, None] * vectors * root
    return Whitening(spread.mean, deviations, W, DW, values, noise[kept] / values)


def principal(
    spread: Spread, eps: float | Array, name: str, cutoff: float = 0.0, scale: Array | None = None
) -> Whitening:
    """Whiten along the principal components, largest first, dropping redundant directions.

    Rotating the result of `decorrelate` keeps the components white even when the columns' scales
    are too far apart for the eigenvalues of the covariance to be computed. With `scale`, the
    components are those of the columns times these factors.
    """
    white = decorrelate(spread, eps, name, cutoff)
    sizes, loadings = white.deviations, white.DW
    if scale is not None:
        sizes, loadings = scale * sizes, scale[:, None] * loadings
    # With the large rows first, the small singular values keep their relative accuracy.
    order = np.argsort(-sizes, kind="stable")
    with threads_for(len(order)):
        _, singular, rotation = np.linalg.svd(loadings[order], full_matrices=False)
        return white.rotated(leading_signs(rotation @ loadings.T) * rotation, singular**2)
