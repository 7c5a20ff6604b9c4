"""The ways to scale the input, which decide what a ridge penalty takes for a simple function."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sfa_tk.core.accumulate import input_moments
from sfa_tk.core.column_moments import column_moments
from sfa_tk.core.moments import Moments
from sfa_tk.core.progress import Progress, no_progress
from sfa_tk.core.series import whitening_frame
from sfa_tk.core.shrinkage.examples import Examples, Sample
from sfa_tk.core.tables import Array, Table, all_constant
from sfa_tk.core.whitening import Whitening, column_deviations, spread_of

# Partial whitening levels the principal components above this share of the typical variance.
_LEVEL = 0.15


class Scaling(NamedTuple):
    """u = (x - mean) @ W.T, where a 1-D `W` stands for a diagonal matrix."""

    name: str
    mean: Array
    W: Array
    length: float
    """The root mean square length of u."""

    def unit(self, rows: Array) -> Array:
        """Return u / length."""
        centred = rows - self.mean
        return (centred * self.W if self.W.ndim == 1 else centred @ self.W.T) / self.length

    def matrix(self) -> Array:
        """Return `W` as a matrix."""
        return np.diag(self.W) if self.W.ndim == 1 else self.W


def components(examples: Examples, n_pca: int | None) -> Whitening:
    """Whiten the first `n_pca` principal components, or all."""
    if examples.rows < examples.columns:
        spread = spread_of(examples.take(np.arange(examples.rows)), examples.name)
    else:
        spread = examples.reduce(_covariances, Moments.merge)
    return whitening_frame(spread, examples.eps, n_pca)


def whitened(white: Whitening) -> Scaling:
    """Leave the components white."""
    return _weighted("whitened", white, np.eye(len(white.W)))


def standardised(white: Whitening) -> Scaling:
    """Measure the components in the units of the standardised columns."""
    varying = white.deviations > 0
    loadings = white.DW[varying] / white.deviations[varying, None]
    _, singular, axes = np.linalg.svd(loadings, full_matrices=False)
    return _weighted("standardised", white, singular[:, None] * axes)


def component_scalings(white: Whitening) -> list[Scaling]:
    """Return the principal components standardised, as they are, partly and fully whitened."""
    variances = white.variances / white.variances[0]
    return [
        standardised(white),
        _weighted("raw", white, np.diag(np.sqrt(variances))),
        _weighted("partly whitened", white, np.diag(np.sqrt(variances / _levelled(variances)))),
        whitened(white),
    ]


def _weighted(name: str, white: Whitening, weights: Array) -> Scaling:
    return Scaling(name, white.mean, weights @ white.W, float(np.linalg.norm(weights)))


def _levelled(variances: Array) -> Array:
    """Return what partial whitening takes the variances to be."""
    return variances + _LEVEL * (variances @ variances) / variances.sum()


def column_scalings(examples: Examples, sample: Sample) -> list[Scaling]:
    """Return the columns as they are, standardised, and partly whitened."""
    moments = examples.reduce(_variances, Moments.merge)
    deviations = column_deviations(moments, examples.eps, examples.name)
    varying = deviations > 0
    if not varying.any():
        raise all_constant(examples.name)
    inverse = 1 / np.where(varying, deviations, np.inf)
    even = Scaling("standardised", moments.mean, inverse, math.sqrt(varying.sum()))
    if varying.sum() == 1:
        return [even]
    raw = Scaling("raw", moments.mean, 1.0 * varying, float(np.linalg.norm(deviations)))
    _, singular, axes = np.linalg.svd(raw.unit(sample.x), full_matrices=False)
    variances = singular**2 / (len(sample.x) - 1)
    levelled = _levelled(variances)
    W = axes * varying / (np.sqrt(levelled)[:, None] * raw.length)
    partly = Scaling("partly whitened", moments.mean, W, math.sqrt((variances / levelled).sum()))
    return [even, raw, partly]


def _covariances(x: Table, codes: Array, name: str, progress: Progress = no_progress) -> Moments:
    return input_moments(x, name, progress)


def _variances(x: Table, codes: Array, name: str, progress: Progress = no_progress) -> Moments:
    moments = Moments(len(x), *column_moments(x, name))
    progress(len(x))
    return moments
