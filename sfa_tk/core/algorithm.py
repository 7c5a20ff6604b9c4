"""Slow Feature Analysis (Wiskott and Sejnowski, 2002). Every interface runs through this file.

The method has four steps.

1. Whiten the input. ``SlowSums().add(rows)`` gives the columns' covariance, and `whiten` the
   components. Their monomials are well conditioned whatever the units and offsets of the columns.
2. Expand each row into its features z, and sum them: ``SlowSums(space, graph).add(rows)``. The
   graph says which rows should have similar outputs: neighbours in time, or the rows of a class.
   The sums give B, the covariance of z, and A, the mean outer product of its differences along
   the graph's edges.
3. Solve A w = delta * B w, with w' B w = 1: `SlowSums.solve`. The smallest deltas belong to the
   slowest functions.
4. Keep the map from a row to its outputs, y = w' (z - mean): `slow_polynomials`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.eigen import exceeds, lowest, roughly_highest
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.moments import NO_SUMS, Moments, Sums
from sfa_tk.core.engine.monomials import isotropic_weights, monomials
from sfa_tk.core.engine.rounding import leading_signs, probe_points, rounding_floor
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array

# With fewer differences than this for each feature, the slowest function of white noise has a
# delta of about 0.3 or less, where the truth is 2.
PAIRS_PER_FEATURE = 2
# Under a penalty, a direction with less than this share of the largest variance gets so large an
# eigenvalue that the slowest ones would drown in its rounding error.
_FAINT = 1e-10


class Rank(NamedTuple):
    """The rule that says which directions of B are real."""

    cutoff: float
    """Those whose variance is below this share of the largest are not."""
    scale: Array
    """The features are multiplied by these factors before their variances are compared."""
    noise: Array | float = 0.0
    """Nor are those that vary no more than these rounding errors of the scaled features do."""


class Solution(NamedTuple):
    """Functions of the features that have unit variance and are uncorrelated, slowest first."""

    deltas: Array
    """Shape (count,): their mean squared differences along the edges."""
    weights: Array
    """Shape (count, features): one function per row."""
    rank: int
    """How many functions there would be in all."""


class SlowSums(NamedTuple):
    """The sums of the features over the rows and over a graph's edges, which are all SFA needs.

    Adding rows gives new sums, so a failure changes nothing. The expanded rows are never held.
    """

    space: Space | None = None
    """What the features are. None stands for the columns themselves."""
    graph: Graph = Graph()
    sums: Sums = NO_SUMS

    def add(self, chunk: Source) -> SlowSums:
        """Return the sums with further rows, which share no edge with the earlier ones.

        Parameters
        ----------
        chunk : Source
            Rows of shape (rows, columns), in memory or on a cluster.

        Returns
        -------
        SlowSums
        """
        more = accumulate(chunk, self.space, self.graph)
        return SlowSums(self.space, self.graph, self.sums.merge(more))

    def solve(
        self,
        count: int | None = None,
        rank: Rank | None = None,
        penalty: float = 0.0,
        *,
        centred: bool = False,
        probes: Array | None = None,
    ) -> Solution:
        """Find the linear functions of the features that differ least along the edges.

        Parameters
        ----------
        count : int, optional
            The most functions to return. By default all.
        rank : Rank, optional
            Which directions of B count. Without it, the features must be white already.
        penalty : float
            This share of B's trace, over the number of rows, is added to A's diagonal, in the
            scaled features of `rank`. The outputs stay white, and their deltas are without it.
        centred : bool
            Take the differences about their mean, as sfa-tk V2.8 does.
        probes : ndarray of shape (features, points), optional
            Centred features at some points. Each function gets the sign that makes its largest
            value there positive. By default the points lie one deviation along each feature.

        Returns
        -------
        Solution
        """
        signal, edges = self.sums.signal, self.sums.edges
        steps = (Moments.from_gram(edges).scatter if centred else edges[1:, 1:]) / edges[0, 0]
        count = count or len(steps)
        if rank is None:
            (deltas, weights), found = lowest(steps, None, count), len(steps)
        else:
            A, B = _scaled(steps, rank.scale), _scaled(signal.covariance(), rank.scale)
            A.flat[:: len(A) + 1] += penalty * B.trace() / signal.n
            deltas, weights, found = _within_rank(A, B, count, rank)
            weights *= rank.scale
        if penalty:
            deltas = np.einsum("ij,ij->i", weights @ steps, weights)
        deviations = np.sqrt(np.abs(signal.scatter.diagonal()))
        weights *= leading_signs(weights * deviations if probes is None else weights @ probes)
        return Solution(deltas, weights, found)

    def penalty_path(self, count: int, penalties: Iterable[float]) -> Iterator[Array]:
        """Yield roughly the weights that `solve` finds for each penalty, at the cost of about two.

        In the eigenvectors of A, a penalty only shifts a diagonal. Whitening A instead of B then
        turns the slowest functions into the leading eigenvectors of B.

        Parameters
        ----------
        count : int
        penalties : iterable of float
            As in `solve`, on the features as they are.

        Yields
        ------
        ndarray of shape (count, features)
            The functions have no particular scale, sign or order.
        """
        signal, edges = self.sums.signal, self.sums.edges
        steps, axes = lowest(edges[1:, 1:] / edges[0, 0], None, len(signal.mean))
        B = axes @ signal.covariance() @ axes.T
        for penalty in penalties:
            factors = 1 / np.sqrt(steps + max(penalty * B.trace() / signal.n, 1e-300))
            yield (roughly_highest(_scaled(B, factors), count) * factors) @ axes


def _scaled(matrix: Array, factors: Array) -> Array:
    scaled = matrix * factors
    scaled *= factors[:, None]
    return scaled


def _within_rank(A: Array, B: Array, count: int, rank: Rank) -> Solution:
    """Solve within the eigenvectors of B that the rule takes for real."""
    # The norm is at least the largest eigenvalue, so success proves that nothing is cut off.
    if exceeds(B, rank.cutoff * np.sqrt(np.einsum("ij,ij", B, B)) + rank.noise):
        return Solution(*lowest(A, B, count), len(A))
    variances, directions = np.linalg.eigh(B)
    errors = (directions.T**2 * rank.noise).sum(axis=1)
    real = (variances >= rank.cutoff * variances[-1]) & (variances > errors)
    W = (directions[:, real] / np.sqrt(variances[real])).T
    deltas, rotation = lowest(W @ A @ W.T, None, count)
    return Solution(deltas, rotation @ W, len(W))


def polynomial_rank(signal: Moments, W: Array, errors: Array, degree: int) -> Rank:
    """Return the rule that drops only what rounding leaves undetermined in monomials.

    Parameters
    ----------
    signal : Moments
        Of the monomials of the whitened components ``W @ x``.
    W : ndarray of shape (components, columns)
    errors : ndarray of shape (columns,)
        The variances of the rounding errors in x.
    degree : int

    Returns
    -------
    Rank
    """
    # High powers of a long tail would dwarf the linear terms, so large monomials are scaled down.
    # Their size includes their mean, so that a constant one is not scaled up into a signal.
    sizes = np.sqrt(np.abs(signal.scatter.diagonal()) / signal.n + signal.mean**2)
    # A product of components that each err by a small share errs by about the sum of the shares.
    shares = monomials(1 + (W**2 @ errors)[:, None], degree)[:, 0] - 1
    return Rank(rounding_floor(len(sizes)), 1 / np.maximum(sizes, 1.0), degree * shares)


def penalty_scale(white: Whitening, degree: int) -> Array:
    """Return the factors that turn the monomials of components into those of standardised columns.

    The components must lie `along_correlations`. The columns are taken to have length 1 together.
    """
    lengths = np.sqrt(white.variances / white.variances.sum())
    return isotropic_weights(len(lengths), degree) * monomials(lengths[:, None], degree)[:, 0]


class SlowFeatures(NamedTuple):
    """The slowest polynomials of the input."""

    model: FeatureMap
    deltas: Array
    """Shape (count,)."""
    covariances: Array
    """Shape (columns, count): of the input columns with the outputs."""


def slow_polynomials(
    sums: Sums, white: Whitening, degree: int, count: int | None, penalty: float = 0.0
) -> SlowFeatures:
    """Solve for the slowest polynomials, and keep the map from the input to their values.

    Parameters
    ----------
    sums : Sums
        Of the monomials of the components of `white`, up to `degree`.
    white : Whitening
        With a penalty, its components must lie `along_correlations`.
    degree : int
    count : int or None
        The most functions to return.
    penalty : float
        As in `SlowSums.solve`, on the monomials of the standardised columns.

    Returns
    -------
    SlowFeatures
    """
    signal, space = sums.signal, Polynomial(white.mean, white.W, degree)
    if degree == 1:
        rank, probes = None, white.W * white.deviations
    else:
        rank = polynomial_rank(signal, white.W, white.errors, degree)
        probes = monomials(probe_points(white.W, white.deviations), degree) - signal.mean[:, None]
    if penalty:
        rank = Rank(_FAINT, penalty_scale(white, degree))
    deltas, weights, _ = SlowSums(space, sums=sums).solve(count, rank, penalty, probes=probes)
    if degree == 1:
        # Linear functions of the components are linear functions of the columns.
        model = FeatureMap(Space(white.mean), white.mean, weights @ white.W)
    else:
        model = FeatureMap(space, signal.mean, weights)
    # The components are the first features, so the sums hold their covariance with all.
    with_components = signal.scatter[: len(white.W)] @ weights.T / (signal.n - 1)
    return SlowFeatures(model, deltas, white.DW @ with_components)
