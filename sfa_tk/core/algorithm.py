"""Slow Feature Analysis, whole (Wiskott and Sejnowski, 2002).

Map the rows into a function space, sum them over a graph, solve, and keep the map. Everything
else in the engine supplies one of these steps, or takes them for rows that arrive in chunks.
"""

from __future__ import annotations

from typing import NamedTuple

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.outliers import report_outlier
from sfa_tk.core.engine.rounding import leading_signs, polynomial_signs, probe_points
from sfa_tk.core.engine.solve import polynomial_rank, ridge_rank, solve
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import Whitening, whiten
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array


class SlowFeatures(NamedTuple):
    """Functions with zero mean and unit variance that are uncorrelated, slowest first."""

    model: FeatureMap
    deltas: Array
    """Their mean squared differences along the edges of the graph."""
    covariances: Array
    """Of the input columns (rows) with the functions (columns)."""


def slow_features(
    source: Source, graph: Graph, degree: int = 1, count: int | None = None
) -> SlowFeatures:
    """Find the polynomials of the rows that differ least along the edges of a graph.

    Parameters
    ----------
    source : Source
        The rows. They are read twice.
    graph : Graph
        `Chain` for a time series, `ClassPairs` for classes.
    degree : int
    count : int, optional
        How many to find; by default all that rounding leaves distinct.

    Returns
    -------
    SlowFeatures
    """
    # Monomials of whitened input are well conditioned, whatever the units and offsets.
    white = whiten(accumulate(source, None, Graph()).signal, source.eps, source.name)
    sums = accumulate(source, Polynomial(white.mean, white.W, degree), graph)
    return slowest(white, degree, sums, count)


def slowest(
    white: Whitening, degree: int, sums: Sums, count: int | None, shrinkage: float = 0.0
) -> SlowFeatures:
    """Solve, given the sums of the monomials of whitened components, and keep the map."""
    rank = polynomial_rank(white.W, white.errors, degree) if degree > 1 else None
    deltas, weights, found = solve(
        sums, count, ridge_rank(white, degree) if shrinkage else rank, shrinkage
    )
    if degree > 1:
        report_outlier(sums.outlier, degree, sums.signal.n, found, len(sums.signal.mean))
    if degree == 1:
        # Linear functions of the components are linear functions of the columns.
        weights *= leading_signs(weights @ white.W * white.deviations)
        model = FeatureMap(Space(white.mean), white.mean, weights @ white.W)
    else:
        points = probe_points(white.W, white.deviations)
        weights *= polynomial_signs(weights, sums.signal.mean, points, degree)
        model = FeatureMap(Polynomial(white.mean, white.W, degree), sums.signal.mean, weights)
    # The components are the first features, so the sums hold their covariance with all.
    with_components = sums.signal.scatter[: len(white.W)] @ weights.T / (sums.signal.n - 1)
    return SlowFeatures(model, deltas, white.DW @ with_components)
