"""One Gaussian per class: to classify rows with, in log space, or to draw noisy copies from."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import input_moments
from sfa_tk.core.engine.column_moments import class_column_moments, column_moments
from sfa_tk.core.engine.spaces import Blocks, Space, over_blocks
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import refuse_overflow
from sfa_tk.core.inputs.views import EPS, Array, Subset, Table

# The floor on the variances is meant for columns of about unit variance. In a column with less
# than this variance the usual floor would drown the classes, so it shrinks in proportion.
_SMALL_UNITS = 0.01
# A spread below this share of a column's magnitude is rounding.
_ROUNDING = 8 * EPS
# A correlation matrix with an eigenvalue below this counts as singular.
_SINGULAR = 1e-10
# Multiplying out (y - mean)² cancels terms as large as the squared distance of a class from the
# centre, in its own deviations. Up to this size, that leaves 12 digits of the log-density.
_CANCELLING = 1e4


class Gaussians(NamedTuple):
    """Per class: the prior, the mean, and the variances (K x d) or covariance (K x d x d)."""

    priors: Array
    means: Array
    covariances: Array


def fit_gaussians(y: Table, name: str, labels: Labels, aligned: bool, floor: float) -> Gaussians:
    """Fit each class, raising variances below `floor` to it, or less far in small units."""
    priors = labels.counts / len(y)
    if aligned:
        means, squares = class_column_moments(y, name, labels)
        variances = squares / (labels.counts[:, None] - 1)
    else:
        moments = [input_moments(Subset(y, rows), name) for rows in labels.members()]
        means = np.array([m.mean for m in moments])
        covariances = np.array([m.covariance() for m in moments])
        variances = covariances.diagonal(axis1=1, axis2=2)
    overall = priors @ (variances + (means - priors @ means) ** 2)
    variances = np.maximum(variances, floor * np.minimum(overall / _SMALL_UNITS, 1))
    if aligned:
        return Gaussians(priors, means, variances)
    for covariance, diagonal in zip(covariances, variances):
        np.fill_diagonal(covariance, diagonal)
    return Gaussians(priors, means, covariances)


def _whiteners(model: Gaussians) -> tuple[Array, Array]:
    """Return per class the factors (K x d) or matrix that whiten it, and ln √det(covariance)."""
    priors, means, covariances = model
    aligned = covariances.ndim == 2
    variances = covariances if aligned else covariances.diagonal(axis1=1, axis2=2)
    rounding = (_ROUNDING * np.abs(means).max(axis=0)) ** 2
    # A column that is constant over all classes says nothing, whatever value it takes later.
    varying = (variances > rounding).any(axis=0) | (np.ptp(means, axis=0) ** 2 > rounding)
    least = np.maximum(rounding, EPS**2 * variances.max(axis=0))
    deviations = np.sqrt(np.where(varying, np.maximum(variances, least), 1.0))
    if aligned:
        return varying / deviations, np.log(deviations).sum(axis=1)
    pooled = np.sqrt(priors @ deviations**2)
    whiteners, log_volumes = [], []
    for covariance, units in zip(covariances, deviations):
        values, vectors = np.linalg.eigh(covariance / units / units[:, None])
        if values[0] < _SINGULAR:
            # In units that all classes share, a null direction that they share favours none.
            units = pooled
            values, vectors = np.linalg.eigh(covariance / units / units[:, None])
        widths = np.sqrt(np.maximum(values, _SINGULAR))
        whiteners.append((varying / units)[:, None] * vectors / widths)
        log_volumes.append(np.log(units).sum() + np.log(widths).sum())
    return np.array(whiteners), np.array(log_volumes)


def _log_densities(model: Gaussians) -> tuple[Array, Callable[[Array], Array]]:
    """Return a centre, and the function from a block about it to classes x ln(prior · density)."""
    whiteners, log_volumes = _whiteners(model)
    log_peaks = np.log(model.priors) - log_volumes
    aligned = model.covariances.ndim == 2

    def class_by_class(z: Array) -> Array:
        rows, distances = z[1:].T, []
        for mean, whitener in zip(model.means, whiteners):
            white = (rows - mean) * whitener if aligned else (rows - mean) @ whitener
            distances.append(np.einsum("ij,ij->i", white, white))
        return log_peaks[:, None] - np.array(distances) / 2

    origin = np.zeros(model.means.shape[1])
    if not aligned:
        return origin, class_by_class
    centre = model.priors @ model.means
    offsets, precisions = model.means - centre, whiteners**2
    remoteness = (offsets**2 * precisions).sum(axis=1)
    linear = np.column_stack([log_peaks - remoteness / 2, offsets * precisions])
    quadratic = precisions / -2

    def multiplied_out(z: Array) -> Array:
        """Serve all classes with two matrix products."""
        scores = linear @ z
        scores += quadratic @ np.square(z[1:])
        return scores

    return (origin, class_by_class) if remoteness.max() > _CANCELLING else (centre, multiplied_out)


def classify_gaussian(
    model: Gaussians, y: Table, name: str, posteriors: Array | None = None
) -> Array:
    """Return the index of each row's most probable class, and fill `posteriors` if given."""
    centre, log_densities = _log_densities(model)
    codes = np.empty(len(y), dtype=np.intp)

    def work(blocks: Blocks) -> None:
        for block, z in blocks:
            scores = log_densities(z)
            best = scores.max(axis=0)
            if not np.isfinite(best).all():
                refuse_overflow(y, name)
            codes[block] = _first_true(scores == best)
            if posteriors is not None:
                densities = np.exp(scores - best)
                posteriors[block] = (densities / densities.sum(axis=0)).T

    over_blocks(y, Space(centre), work, held=3 * len(model.priors))
    return codes


def _first_true(matches: Array) -> Array:
    """Return ``matches.argmax(axis=0)``, which NumPy takes several times as long to find."""
    count = len(matches)
    # The earlier a row, the higher its rank, so the highest rank among the matches is the first.
    ranks = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))
    return count - (matches * ranks[:, None]).max(axis=0)


def noisy_copies(
    x: Table,
    name: str,
    labels: Labels,
    count: int,
    strength: float,
    method: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Return the row that each of `count` copies stems from, and the copies.

    This is the parametric bootstrap of Konen (2012). Method 1 scatters about the row itself and 2
    about its class mean, both with each column's overall deviation. Method 3 scatters about the
    class mean with the class's deviations, so it needs two rows in every class.
    """
    n = len(x)
    sources = np.concatenate([np.tile(np.arange(n), count // n), rng.permutation(n)[: count % n]])
    codes = labels.codes[sources]
    copies = rng.standard_normal((count, x.shape[1]))
    if method != 1:
        means, squares = class_column_moments(x, name, labels)
    if method == 3:
        copies *= (strength * np.sqrt(squares / (labels.counts[:, None] - 1)))[codes]
    else:
        copies *= strength * np.sqrt(column_moments(x, name)[1] / (n - 1))
    copies += x[sources] if method == 1 else means[codes]
    return sources, copies
