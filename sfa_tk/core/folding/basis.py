"""Where space is folded: a point, and the axes through it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.rounding import leading_signs
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.engine.whitening import spread_of, standardise
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Mapped, Subset, Table, rounding_unit


class Basis(NamedTuple):
    """The coordinates ``z = (x - point) @ axes``, whose signs decide the fold."""

    point: Array
    axes: Array

    def split(self, rows: Array) -> Array:
        """Return ξ = [max(z, 0), max(-z, 0)]."""
        z = (rows - self.point) @ self.axes
        xi = np.concatenate([z, -z], axis=1)
        return np.maximum(xi, 0.0, out=xi)

    def xi(self, x: Table) -> Table:
        """Return ξ of a table, to be computed as it is read."""
        return Mapped(x, self.split, 2 * len(self.point))

    def fold(self, x: Table, name: str, vectors: Array) -> Array:
        """Return χ = ξ·W."""
        zero = np.zeros(len(vectors))
        return FeatureMap(Space(zero), zero, vectors.T).apply(self.xi(x), name)


def class_moments(source: Source, labels: Labels) -> Iterator[Moments]:
    """Yield the weighted moments of each class."""
    for rows in labels.members():
        weights = None if source.weights is None else source.weights[rows]
        own = Source(Subset(source.x, rows), source.name, weights=weights)
        yield accumulate(own, None, Graph()).signal


def choose_basis(source: Source, labels: Labels, fold_at: str) -> Basis:
    """Return the basis in which to train. It leaves constant columns out."""
    x, name = source.x, source.name
    columns = standardise(spread_of(x, name, source.weights), rounding_unit(x), name)
    scale, deviations = columns.W.sum(axis=0), columns.deviations
    if fold_at == "origin":
        # W₀, the penalty and ρ all presume values of order one. Those are left as they are.
        ordinary = (deviations >= 0.1) & (deviations <= 10)
        return Basis(np.zeros_like(scale), np.diag(np.where(ordinary, 1.0, scale)))
    if fold_at == "mean":
        return Basis(columns.mean, np.diag(scale))
    widest, point, axes = 0.0, columns.mean, np.eye(len(scale))
    for moments in class_moments(source, labels):
        if moments.n > 1:
            variances, directions = np.linalg.eigh(moments.covariance() * scale * scale[:, None])
            # Of two classes that tie, the first wins whatever the rounding.
            if variances[-1] > widest * (1 + 1e-9):
                widest, point, axes = variances[-1], moments.mean, directions[:, ::-1]
    return Basis(point, scale[:, None] * axes * leading_signs(axes.T).T)
