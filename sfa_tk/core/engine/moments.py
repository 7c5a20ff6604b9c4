"""Centred moments that merge exactly, so chunks, threads and clusters are one code path."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.views import Array

# Picking out columns is faster than a pass over all of them up to this share.
_SPARSE = 0.1


class Moments(NamedTuple):
    """The number or total weight of rows, their mean, and their centred outer products' sum.

    A 1-D `scatter` is the diagonal alone. Moments are values: nothing writes into their arrays.
    """

    n: float
    mean: Array
    scatter: Array

    @classmethod
    def from_gram(cls, gram: Array, shift: Array | float = 0.0) -> Moments:
        """Convert the Gram matrix of the rows ``[1, z - shift]``."""
        n = float(gram[0, 0])
        if not n:
            return cls(0, np.zeros(len(gram) - 1), gram[1:, 1:])
        root = gram[0, 1:] / math.sqrt(n)
        scatter = root[:, None] * root
        np.subtract(gram[1:, 1:], scatter, out=scatter)
        return cls(n, gram[0, 1:] / n + shift, scatter)

    def merge(self, other: Moments) -> Moments:
        """Return the moments of both sets of rows (Chan, Golub and LeVeque, 1979)."""
        if not (self.n and other.n):
            return self if self.n else other
        n = self.n + other.n
        gap = other.mean - self.mean
        root = gap * math.sqrt(self.n * other.n / n)
        scatter = root[:, None] * root if self.scatter.ndim == 2 else root * root
        scatter += self.scatter
        scatter += other.scatter
        return Moments(n, self.mean + gap * (other.n / n), scatter)

    def covariance(self) -> Array:
        """Return the covariance, over n - 1."""
        return self.scatter / (self.n - 1)

    def transformed(self, matrix: Array, offset: Array | float = 0.0) -> Moments:
        """Return the moments of ``matrix @ z + offset``."""
        return Moments(self.n, matrix @ self.mean + offset, matrix @ self.scatter @ matrix.T)


class Sums(NamedTuple):
    """All that SFA needs to know of a signal.

    `edges` is what the graph sums over its edges. For SFA that is the Gram matrix of the rows
    ``[1, difference]``: their number, their sum and the sum of their outer products.
    """

    signal: Moments
    edges: Array

    def merge(self, other: Sums) -> Sums:
        """Return the sums of both signals, with no edge between them."""
        if self is NO_SUMS:
            return other
        return Sums(self.signal.merge(other.signal), self.edges + other.edges)

    def transformed(self, affine: Array) -> Sums:
        """Return the sums of the signal ``affine @ [1, z]``, less its leading 1."""
        linear = affine.copy()
        linear[1:, 0] = 0.0
        signal = self.signal.transformed(affine[1:, 1:], affine[1:, 0])
        return Sums(signal, linear @ self.edges @ linear.T)


NO_SUMS = Sums(Moments(0, np.zeros(0), np.zeros((0, 0))), np.zeros((1, 1)))


def gram(z: Array) -> Array:
    """Return ``z @ z.T``, which NumPy computes with BLAS's symmetric product."""
    # Unlike matmul, dot lets other threads run however small its result; but it copies a slice.
    return np.dot(z, z.T) if z.flags.forc else z @ z.T


def weigh(z: Array, weights: Array) -> None:
    """Scale the columns of `z` so that their products carry the weights, which may be booleans."""
    if weights.dtype == bool:
        z[:, np.flatnonzero(~weights)] = 0.0
    else:
        scale_columns(z, np.sqrt(weights))


def scale_columns(z: Array, factors: Array) -> None:
    """Multiply the columns of `z` by the factors. A factor of zero removes a NaN too."""
    changed = np.flatnonzero(factors != 1)
    if len(changed) < _SPARSE * len(factors):
        z[:, changed] *= factors[changed]
    else:
        z *= factors
    z[:, changed[factors[changed] == 0]] = 0.0


def harmonic_mean(u: Array, v: Array) -> Array:
    """Return the weight of a difference of two rows, which is zero if that of either is."""
    # For millions of rows, each further array would cost more than its arithmetic.
    mean = u + v
    np.divide(v, np.maximum(mean, np.finfo(float).tiny, out=mean), out=mean)
    mean *= u
    mean *= 2
    return mean
