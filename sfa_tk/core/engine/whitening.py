"""Whitening that finds redundant directions whatever the units and offsets of the columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.rounding import leading_signs, rounding_floor
from sfa_tk.core.engine.spaces import typical_row
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import all_constant, refuse_overflow
from sfa_tk.core.inputs.views import EPS, Array, Table
from sfa_tk.core.runtime.threads import threads_for

# The toolkit's cut-off for eigenvalues, relative to the largest.
TOOLKIT_CUTOFF = 1e-7
# The square of a smaller number, times a rounding error, underflows.
_TINY = 1e-140


class Whitening(NamedTuple):
    """u = (x - mean) @ W.T has unit variance, and x = u @ DW.T + mean."""

    mean: Array
    deviations: Array
    """Of the columns of x; zero for a constant one."""
    W: Array
    DW: Array
    variances: Array
    """Of the components before whitening."""
    errors: Array
    """The variance of each column's rounding error."""

    def select(self, components: slice) -> Whitening:
        """Keep some of the components."""
        W, DW = self.W[components], self.DW[:, components]
        return self._replace(W=W, DW=DW, variances=self.variances[components])


class CentredRows(NamedTuple):
    """Stands in for the moments of fewer rows than columns, at a fraction of their size."""

    n: float
    mean: Array
    rows: Array


Spread = Moments | CentredRows


def spread_of(x: Table, name: str, weights: Array | None = None) -> Spread:
    """Return the smaller of the two descriptions of `x` that whitening can start from."""
    if len(x) >= x.shape[1]:
        return accumulate(Source(x, name, weights=weights), None, Graph()).signal
    shift = typical_row(x, weights)
    weights = np.ones(len(x)) if weights is None else weights.astype(np.float64)
    rows, weights = x[np.flatnonzero(weights)] - shift, weights[weights > 0]
    if not np.isfinite(np.vdot(rows, rows)):
        refuse_overflow(x, name)
    mean = weights @ rows / weights.sum()
    rows -= mean
    rows *= np.sqrt(weights)[:, None]
    return CentredRows(weights.sum(), shift + mean, rows)


def column_deviations(spread: Spread, eps: float | Array, name: str) -> Array:
    """Return each column's standard deviation, or zero if it is constant up to rounding.

    `eps` is the machine epsilon of the dtype in which the data arrived.
    """
    deviations = np.sqrt(_squares(spread) / max(spread.n - 1, 1))
    size = np.abs(spread.mean)
    largest = np.maximum(size, deviations)
    tiny = (largest < _TINY) & (largest > 0)
    if tiny.any():
        raise ValueError(
            f"Column {tiny.argmax() + 1} of {name} holds values below {_TINY}, whose squares "
            "underflow. Multiply it by a constant."
        )
    deviations[deviations <= np.maximum(8 * EPS, 2 * eps) * size] = 0.0
    return deviations


def _squares(spread: Spread) -> Array:
    if isinstance(spread, CentredRows):
        return np.einsum("ij,ij->j", spread.rows, spread.rows)
    return np.maximum(spread.scatter.diagonal() if spread.scatter.ndim == 2 else spread.scatter, 0)


def _varying_deviations(spread: Spread, eps: float | Array, name: str) -> Array:
    if spread.n < 2:
        raise ValueError(f"{name} has only 1 sample, and a variance needs two. Pass more rows.")
    deviations = column_deviations(spread, eps, name)
    if not deviations.any():
        raise all_constant(name)
    return deviations


def _errors(spread: Spread, eps: float | Array) -> Array:
    """Return the variance of two roundings of each column, in the dtype that it arrived in."""
    return (2 * eps) ** 2 * (_squares(spread) / max(spread.n - 1, 1) + spread.mean**2)


def _inverse(deviations: Array) -> Array:
    return 1 / np.where(deviations > 0, deviations, np.inf)


def standardise(spread: Spread, eps: float | Array, name: str) -> Whitening:
    """Scale each column to unit variance, and drop the constant ones."""
    deviations = _varying_deviations(spread, eps, name)
    kept = deviations > 0
    W, DW = np.diag(_inverse(deviations))[kept], np.diag(deviations)[:, kept]
    return Whitening(spread.mean, deviations, W, DW, deviations[kept] ** 2, _errors(spread, eps))


def decorrelate(spread: Spread, eps: float | Array, name: str, cutoff: float = 0.0) -> Whitening:
    """Whiten along the eigenvectors of the correlation matrix, dropping redundant directions.

    A direction is redundant if its variance is within the rounding error of its columns, or below
    `cutoff` times the largest.
    """
    deviations = _varying_deviations(spread, eps, name)
    variances, axes = _correlation_axes(spread, deviations)
    errors = _errors(spread, eps)
    noise = (axes * _inverse(deviations)) ** 2 @ errors
    floor = max(cutoff, rounding_floor(len(variances))) * variances.max()
    kept = (variances > noise) & (variances >= floor)
    if not kept.any():
        raise ValueError(f"{name} varies only by rounding error. Pass it in higher precision.")
    return _along(axes[kept], variances[kept], spread.mean, deviations, errors)


def spanning(moments: Moments, eps: float | Array, name: str) -> Whitening:
    """Whiten as `decorrelate` does, but keep every direction, since later rows may fill it."""
    deviations = column_deviations(moments, eps, name)
    variances, axes = _correlation_axes(moments, deviations)
    floor = rounding_floor(len(variances)) * max(variances.max(), 1.0)
    return _along(axes, variances.clip(floor), moments.mean, deviations, _errors(moments, eps))


def _correlation_axes(spread: Spread, deviations: Array) -> tuple[Array, Array]:
    """Return the eigenvalues of the correlation matrix, and its eigenvectors as rows."""
    scale = _inverse(deviations) / np.sqrt(max(spread.n - 1, 1))
    if isinstance(spread, CentredRows):
        _, singular, axes = np.linalg.svd(spread.rows * scale, full_matrices=False)
        return singular**2, axes
    with threads_for(len(scale)):
        variances, vectors = np.linalg.eigh(spread.scatter * scale * scale[:, None])
    return variances, vectors.T


def _along(
    axes: Array, variances: Array, mean: Array, deviations: Array, errors: Array
) -> Whitening:
    root = np.sqrt(variances)[:, None]
    W, DW = axes / root * _inverse(deviations), (axes * root * deviations).T
    return Whitening(mean, deviations, W, DW, variances, errors)


def principal(spread: Spread, eps: float | Array, name: str, cutoff: float = 0.0) -> Whitening:
    """Whiten along the principal components, largest first, dropping redundant directions.

    Rotating the result of `decorrelate` keeps the components white even when the columns' scales
    are too far apart for the eigenvalues of the covariance to be computed.
    """
    white = decorrelate(spread, eps, name, cutoff)
    sizes, loadings = white.deviations, white.DW
    # With the large rows first, the small singular values keep their relative accuracy.
    order = np.argsort(-sizes, kind="stable")
    with threads_for(len(order)):
        _, singular, rotation = np.linalg.svd(loadings[order], full_matrices=False)
        rotation *= leading_signs(rotation @ loadings.T)
        return white._replace(W=rotation @ white.W, DW=white.DW @ rotation.T, variances=singular**2)


def along_correlations(white: Whitening) -> Whitening:
    """Rotate the components to the principal axes of the standardised columns."""
    _, singular, axes = np.linalg.svd(white.DW * _inverse(white.deviations)[:, None], False)
    return white._replace(W=axes @ white.W, DW=white.DW @ axes.T, variances=singular**2)


def whiten(spread: Spread, eps: float | Array, name: str, n_pca: int | None = None) -> Whitening:
    """Whiten all directions that are not redundant, or the first `n_pca` principal components."""
    if n_pca is None:
        return decorrelate(spread, eps, name)
    white = principal(spread, eps, name)
    if n_pca > len(white.W):
        raise ValueError(
            f"n_pca is {n_pca}, but {name} has only {len(white.W)} independent directions. "
            f"Set n_pca to at most {len(white.W)}."
        )
    return white.select(slice(n_pca))
