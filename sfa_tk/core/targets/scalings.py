"""The ways to scale the input, which decide what a ridge penalty takes for a simple function."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.column_moments import column_moments
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.whitening import Whitening, column_deviations, spread_of, whiten
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import all_constant
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.core.targets.sample import Examples, Sample

# Partial whitening levels the principal components above this share of the typical variance.
_LEVEL = 0.15
# Compression sets in at this many median deviations, the standard deviation of normal data.
_KNEE = 1.5
# In a wide table of pure noise, some column passes for relevant at most this often.
_BY_CHANCE = 0.01
# Such a table is weighted only if noise would match its best column this seldom. Many weak columns
# are better taken together, and the luckiest of them would look too good on the left-out rows.
_BEYOND_DOUBT = 1e-4
# An indicator steps by the root of 2, the typical distance of two standardised numbers.
_INDICATOR_STEP = math.sqrt(2)


class Scaling(NamedTuple):
    """u = (x - mean) @ W.T, where a 1-D `W` stands for a diagonal matrix."""

    name: str
    mean: Array
    W: Array
    length: float
    """The root mean square length of u."""
    knees: Array | None = None
    """If given, arsinh((x - mean) / knees) takes the place of x - mean."""

    def unit(self, rows: Array) -> Array:
        """Return u / length."""
        centred = rows - self.mean
        if self.knees is not None:
            centred = np.arcsinh(centred / self.knees)
        return (centred * self.W if self.W.ndim == 1 else centred @ self.W.T) / self.length

    def matrix(self) -> Array:
        """Return `W` as a matrix."""
        return np.diag(self.W) if self.W.ndim == 1 else self.W


def components(examples: Examples, n_pca: int | None) -> Whitening:
    """Whiten the first `n_pca` principal components, or all."""
    source = examples.source
    if len(source) < source.columns:
        spread = spread_of(source.take(slice(None)), source.name, examples.weights)
    else:
        spread = accumulate(source, None, Graph()).signal
    return whiten(spread, source.eps, source.name, n_pca)


def component_scalings(white: Whitening, shrinkage: float | None) -> list[Scaling]:
    """Return the principal components standardised, as they are, partly and fully whitened.

    A given `shrinkage` refers to the standardised columns, and 0 to the best conditioned choice.
    """

    def scaling(name: str, weights: Array) -> Scaling:
        return Scaling(name, white.mean, weights @ white.W, float(np.linalg.norm(weights)))

    whitened = scaling("whitened", np.eye(len(white.W)))
    if shrinkage == 0:
        return [whitened]
    varying = white.deviations > 0
    loadings = white.DW[varying] / white.deviations[varying, None]
    _, singular, axes = np.linalg.svd(loadings, full_matrices=False)
    standardised = scaling("standardised", singular[:, None] * axes)
    if shrinkage:
        return [standardised]
    variances = white.variances / white.variances[0]
    partly = scaling("partly whitened", np.diag(np.sqrt(variances / _levelled(variances))))
    return [standardised, scaling("raw", np.diag(np.sqrt(variances))), partly, whitened]


def standardised_columns(x: Array, indicators: int = 0) -> Scaling:
    """Give each column of a small table unit variance, but for the last few, its `indicators`."""
    spans = np.ptp(x, axis=0)
    return _standardised(x.mean(axis=0), x.std(axis=0) * (spans > 0), spans, indicators)


def _standardised(mean: Array, deviations: Array, spans: Array, indicators: int) -> Scaling:
    """An indicator gets a fixed step instead, or a rare one would put its rows far from all."""
    units = np.where(
        np.arange(len(mean)) < len(mean) - indicators, deviations, spans / _INDICATOR_STEP
    )
    inverse = 1 / np.where(deviations > 0, units, np.inf)
    return Scaling(
        "standardised", mean, inverse, float(np.linalg.norm(deviations * inverse)) or 1.0
    )


def _levelled(variances: Array) -> Array:
    """Return what partial whitening takes the variances to be."""
    return variances + _LEVEL * (variances @ variances) / variances.sum()


def column_scalings(examples: Examples, sample: Sample) -> list[Scaling]:
    """Return the columns standardised, as they are, partly whitened, and compressed."""
    moments = examples.source.reduce(_variances, Moments.merge)
    deviations = column_deviations(moments, examples.source.eps, examples.source.name)
    varying = deviations > 0
    if not varying.any():
        raise all_constant(examples.source.name)
    even = _standardised(moments.mean, deviations, np.ones(len(varying)), examples.indicators)
    compressed = _compressed(sample, varying, examples.indicators)
    if varying.sum() == 1:
        return [even, *compressed]
    # Indicators have no unit, so beside numbers they stay out of the raw columns. The search can
    # then also do without them, as it should if gaps are scattered at random.
    numbers = varying & (np.arange(len(varying)) < len(varying) - examples.indicators)
    used = numbers if numbers.any() else varying
    raw = Scaling("raw", moments.mean, 1.0 * used, float(np.linalg.norm(deviations * used)))
    variances, axes = principal_axes(raw.unit(sample.x))
    levelled = _levelled(variances)
    W = axes * used / (np.sqrt(levelled)[:, None] * raw.length)
    partly = Scaling("partly whitened", moments.mean, W, math.sqrt((variances / levelled).sum()))
    return [even, raw, partly, *compressed]


def principal_axes(u: Array) -> tuple[Array, Array]:
    """Return the variances along the principal axes of centred rows, and the axes as rows."""
    if len(u) < u.shape[1]:
        _, singular, axes = np.linalg.svd(u, full_matrices=False)
        return singular**2 / (len(u) - 1), axes
    variances, vectors = np.linalg.eigh(u.T @ u / (len(u) - 1))
    return np.maximum(variances, 0.0), vectors.T


def _compressed(sample: Sample, varying: Array, indicators: int) -> list[Scaling]:
    """Return the columns with their long tails drawn in, and those weighted by their relevance."""
    median = np.median(sample.x, axis=0)
    distances = np.abs(sample.x - median)
    typical = np.median(distances, axis=0)
    typical = np.where(typical > 0, typical, distances.mean(axis=0))
    varying = varying & (typical > 0)
    if not varying.any():
        return []
    knees = np.where(varying, _KNEE * typical, np.inf)
    u = np.arcsinh((sample.x - median) / knees)
    _, mean, inverse, _, _ = standardised_columns(u)
    even = standardised_columns(u, indicators)._replace(name="compressed", mean=median, knees=knees)
    targets = sample.targets()
    rows, classes = min(sample.independent(), len(u)), targets.shape[1]
    columns = int(varying.sum())
    if columns == 1 or sample.numeric:
        return [even]
    sums = targets.T @ (u - mean) * inverse
    explained = (sums**2 / targets.sum(axis=0)[:, None]).sum(axis=0) * rows / len(u)
    if columns < rows:
        # For a column of noise that is chi-squared: take off its mean, and add two deviations of
        # doubt.
        doubt = math.sqrt(8 * (classes - 1))
        relevance = varying * (np.maximum(explained - (classes - 1), 0) + doubt)
    else:
        from scipy.special import chdtri

        # Among this many columns, chance relevance would fool the leave-one-out error. So only what
        # exceeds the best of as many columns of noise counts (Bonferroni's bound).
        chance, certain = chdtri(classes - 1, np.array([_BY_CHANCE, _BEYOND_DOUBT]) / columns)
        if explained.max() <= certain:
            return [even]
        relevance = varying * np.maximum(explained - chance, 0)
        # Many weak columns can add up, so all share what they explain together beyond noise.
        together = explained[varying].sum() - columns * (classes - 1)
        relevance += varying * max(together, relevance.sum()) / columns
    W = even.W * np.sqrt(relevance)
    length = float(np.linalg.norm(W * u.std(axis=0)))
    return [even, Scaling("weighted", median, W, length, knees)]


def _variances(source: Source) -> Moments:
    source.progress(len(source))
    x, weights = source.x, source.weights
    x = x if weights is None else Subset(x, np.flatnonzero(weights))
    means_and_squares = column_moments(x, source.name) if len(x) else np.zeros((2, source.columns))
    return Moments(len(x), *means_and_squares)
