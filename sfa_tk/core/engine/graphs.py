"""Graphs on the rows. A graph says which rows should have similar outputs.

Time series and classes differ in nothing else. Each graph sums the features over its edges, in
an array that adds up from block to block.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from sfa_tk.core.engine.moments import Moments, gram, weigh
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array

Taps = tuple[float, ...]

# Row t of a difference is the sum over k of taps[k] * x[t - k].
FILTERS: dict[str, Taps] = {
    "ORD1": (1.0, -1.0),
    "ORD3a": (2 / 6, -9 / 6, 18 / 6, -11 / 6),
    "SCD": (1.0, -2.0, 1.0),
    "TRD": (-1.0, 3.0, -3.0, 1.0),
}
FIRST_ORDER = FILTERS["ORD1"]


def filtered(x: Array, taps: Taps, out: Array | None = None) -> Array:
    """Apply a filter whose taps sum to zero along the first axis, where all its terms exist."""
    if taps == FIRST_ORDER:
        return np.subtract(x[1:], x[:-1], out=out)
    # Written in first differences, the filter loses nothing to an offset.
    steps = x[1:] - x[:-1]
    span = len(taps) - 2
    length = max(len(steps) - span, 0)
    weights = np.cumsum(taps[:-1])
    out = np.multiply(steps[span : span + length], weights[0], out=out)
    for k in range(1, span + 1):
        out += weights[k] * steps[span - k : span - k + length]
    return out


# Graphs on the rows. A graph says which rows should have similar outputs.
#
# Time series and classes differ in nothing else. Each graph sums the features over its edges, in
# an array that adds up from block to block.


class Graph:
    """Rows without any edge."""

    @property
    def reach(self) -> int:
        """How many rows an edge may extend beyond its first."""
        return 0

    def marked(self, source: Source) -> Source:
        """Return the source with the links that the sums need."""
        return source

    def zeros(self, source: Source, dim: int) -> Array:
        """Return the sums over no edges."""
        return np.zeros((1, 1))

    def add_differences(
        self, edges: Array, z: Array, rows: slice, source: Source, space: Space, scratch: Array
    ) -> None:
        """Add the edges that start in `rows`, from the plain features of those and the next."""

    def add_rows(self, edges: Array, z: Array, rows: slice, source: Source) -> None:
        """Add the edges of `rows`, from their features times the roots of their weights."""

    def finished(self, edges: Array, signal: Moments, space: Space) -> Array:
        """Return the sums in the form in which sources merge."""
        return edges


@dataclass
class Chain(Graph):
    """Each row is linked to the next. The sums are the Gram matrix of ``[1, difference]``.

    The source's `links` weigh the difference that starts in each row. Without them, all count
    that stay within one sequence.
    """

    taps: Taps = FIRST_ORDER

    @property
    def reach(self) -> int:
        """How many rows a difference extends beyond its first."""
        return len(self.taps) - 1

    def marked(self, source: Source) -> Source:
        """Cut the links that would span two sequences."""
        if source.links is not None or not any(source.starts):
            return source
        links = np.ones(len(source), dtype=bool)
        spanning = np.subtract.outer(source.starts, np.arange(1, self.reach + 1))
        links[spanning[spanning >= 0]] = False
        return replace(source, links=links)

    def zeros(self, source: Source, dim: int) -> Array:
        """Return the sums over no edges."""
        return np.zeros((dim + 1, dim + 1))

    def add_differences(
        self, edges: Array, z: Array, rows: slice, source: Source, space: Space, scratch: Array
    ) -> None:
        """Add the differences that start in `rows`."""
        steps = scratch[:, : max(z.shape[1] - self.reach, 0)]
        steps[0] = 1.0
        filtered(z[1:].T, self.taps, out=steps[1:].T)
        if source.links is not None:
            weigh(steps, source.links[rows][: steps.shape[1]])
        edges += gram(steps)


@dataclass
class Lagged(Chain):
    """Each row is linked to the one `lag` rows later, as strongly as the source's `links` say."""

    lag: int = 1

    @property
    def reach(self) -> int:
        """No rows, since the partners are read as a block of their own."""
        return 0

    def add_differences(
        self, edges: Array, z: Array, rows: slice, source: Source, space: Space, scratch: Array
    ) -> None:
        """Add the differences that start in `rows`."""
        if rows.start + self.lag < len(source) and source.links is not None:
            steps = space.fill(source.x[rows.start + self.lag : rows.stop + self.lag], scratch)
            steps[1:] -= z[1:, : steps.shape[1]]
            weigh(steps, source.links[rows][: steps.shape[1]])
            edges += gram(steps)
            steps[0] = 1.0


class Targets(Graph):
    """Each row is linked to the columns of the source's `targets`, as strongly as their values.

    The sums are ``targets.T @ [1, z - shift]``, the right-hand side of a regression.
    """

    def zeros(self, source: Source, dim: int) -> Array:
        """Return the sums over no edges."""
        return np.zeros((len(self.targets(source, slice(1))), dim + 1))

    def add_rows(self, edges: Array, z: Array, rows: slice, source: Source) -> None:
        """Add the products of the targets and the features."""
        targets = self.targets(source, rows)
        if source.weights is not None:
            weigh(targets, source.weights[rows])
        edges += targets @ z.T

    def targets(self, source: Source, rows: slice) -> Array:
        """Return a new array with one row per target."""
        return np.array(source.targets[rows].T, dtype=np.float64)


@dataclass
class Classes(Targets):
    """Each row is linked to its class, given by `codes`. The sums are those of each class."""

    count: int

    def targets(self, source: Source, rows: slice) -> Array:
        """Return the indicators of the classes."""
        assert source.codes is not None
        return (np.arange(self.count)[:, None] == source.codes[rows]).astype(np.float64)


@dataclass
class ClassPairs(Graph):
    """Each run of `size` rows is a class, in which every row i is linked to every later row j.

    The sums are those of a `Chain`, over the differences z_i - z_j, but no pair is ever formed.
    For a class of n rows with scatter S, the differences' outer products add up to n S, and the
    differences themselves to the rows weighted by n - 1 - 2i.
    """

    size: int

    def zeros(self, source: Source, dim: int) -> Array:
        """Return room for the sum of each class, and last for the sum of the differences."""
        return np.zeros((len(source) // self.size + 1, dim + 1))

    def add_rows(self, edges: Array, z: Array, rows: slice, source: Source) -> None:
        """Add the rows to their classes' sums and to the sum of the differences."""
        classes, ranks = np.divmod(np.arange(rows.start, rows.stop), self.size)
        firsts = np.flatnonzero(np.diff(classes, prepend=-1))
        edges[classes[firsts]] += np.add.reduceat(z, firsts, axis=1).T
        edges[-1] += z @ (self.size - 1.0 - 2 * ranks)

    def finished(self, edges: Array, signal: Moments, space: Space) -> Array:
        """Return the Gram matrix of ``[1, difference]``."""
        n, total = self.size, edges[-1, 1:]
        # The scatter within the classes is the whole scatter less that of their means.
        between = edges[:-1, 1:] - edges[:-1, 1:].mean(axis=0)
        pairs = np.empty((space.dim + 1, space.dim + 1))
        pairs[0, 0] = signal.n * (n - 1) / 2
        pairs[0, 1:] = pairs[1:, 0] = total
        np.multiply(signal.scatter, n, out=pairs[1:, 1:])
        pairs[1:, 1:] -= between.T @ between
        return pairs
