"""The one eigenproblem of SFA: A w = delta * B w, slowest first, with w' B w = 1.

A is the mean outer product of the features' differences, and B is their covariance.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dpotrf

from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.monomials import isotropic_weights, monomials
from sfa_tk.core.engine.rounding import rounding_floor
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import threads_for

# With fewer differences than this for each feature, the slowest function of white noise has a
# delta of about 0.3 or less, where the truth is 2.
PAIRS_PER_FEATURE = 2
# NumPy and SciPy each bring a BLAS, and the idle threads of one hold up the other for
# milliseconds. So only the problems that gain from SciPy's routines leave NumPy.
_SMALL = 128
# Beyond this share of the eigenvectors, divide and conquer on all of them is faster.
_FEW_VECTORS = 1 / 8
# Under a ridge, a direction with less than this share of the largest variance is so dear that its
# eigenvalue would swamp the slowest ones in rounding error.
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
    """The slowest functions of the features."""

    deltas: Array
    weights: Array
    """One function per row."""
    rank: int
    """How many there would be in all."""


def polynomial_rank(W: Array, errors: Array, degree: int) -> Rank:
    """Drop only what rounding leaves undetermined in the monomials of whitened components.

    The components are ``W @ x``, and `errors` are the variances of the rounding errors in x.
    """
    # With these factors, the rank does not depend on how the components happen to be rotated.
    scale = isotropic_weights(len(W), degree)
    # A product of components that each err by a small share errs by about the sum of the shares.
    shares = monomials(1 + (W**2 @ errors)[:, None], degree)[:, 0] - 1
    return Rank(rounding_floor(len(scale)), scale, degree * scale**2 * shares)


def ridge_scale(white: Whitening, degree: int) -> Array:
    """Return the factors that turn the monomials of components into those of standardised columns.

    The components must lie `along_correlations`. The columns are taken to have length 1 together.
    """
    lengths = np.sqrt(white.variances / white.variances.sum())
    return isotropic_weights(len(lengths), degree) * monomials(lengths[:, None], degree)[:, 0]


def ridge_rank(white: Whitening, degree: int) -> Rank:
    """Return the rule for a solve with a penalty, which leaves faint directions no part to play."""
    return Rank(_FAINT, ridge_scale(white, degree))


def solve(
    sums: Sums, count: int | None, rank: Rank | None = None, penalty: float = 0.0
) -> Solution:
    """Find the linear functions of the features that differ least along the edges.

    Parameters
    ----------
    sums : Sums
        With the Gram matrix of the differences as its edges.
    count : int or None
        The most functions to return.
    rank : Rank, optional
        Without it, the features must be white already.
    penalty : float
        This share of B's trace, over the number of rows, is added to A's diagonal, in the scaled
        features of `rank`. In A, a ridge leaves the outputs white. Their deltas are without it.

    Returns
    -------
    Solution
    """
    A = sums.edges[1:, 1:] / sums.edges[0, 0]
    count = count or len(A)
    if rank is None:
        return Solution(*_lowest(A, None, count), len(A))
    B = sums.signal.covariance()
    for matrix in (A, B):
        matrix *= rank.scale
        matrix *= rank.scale[:, None]
    ridge = penalty * B.trace() / sums.signal.n
    A.flat[:: len(A) + 1] += ridge
    deltas, weights, found = _lowest_real(A, B, count, rank)
    weights *= rank.scale
    if ridge:
        deltas = np.einsum("ij,ij->i", weights @ sums.edges[1:, 1:], weights) / sums.edges[0, 0]
    return Solution(deltas, weights, found)


def _lowest_real(A: Array, B: Array, count: int, rank: Rank) -> Solution:
    """Solve within the eigenvectors of B that the rule takes for real."""
    # The norm is at least the largest eigenvalue, so success proves that nothing is cut off.
    if _exceeds(B, rank.cutoff * np.sqrt(np.einsum("ij,ij", B, B)) + rank.noise):
        return Solution(*_lowest(A, B, count), len(A))
    variances, directions = np.linalg.eigh(B)
    errors = (directions.T**2 * rank.noise).sum(axis=1)
    real = (variances >= rank.cutoff * variances[-1]) & (variances > errors)
    W = (directions[:, real] / np.sqrt(variances[real])).T
    deltas, rotation = _lowest(W @ A @ W.T, None, count)
    return Solution(deltas, rotation @ W, len(W))


def _exceeds(B: Array, floor: float | Array) -> bool:
    """Tell whether B - diag(floor) is positive definite, at a fraction of an eigensolve's cost."""
    shifted = B.copy()
    shifted.flat[:: len(B) + 1] -= floor
    with threads_for(len(B)):
        return dpotrf(shifted.T, lower=True, clean=False, overwrite_a=True)[1] == 0


def _lowest(A: Array, B: Array | None, count: int) -> tuple[Array, Array]:
    """Return up to `count` eigenvalues, and their vectors as rows. B is regular, or None for I."""
    with threads_for(len(A)):
        if len(A) > _SMALL:
            subset = (0, count - 1) if count <= _FEW_VECTORS * len(A) else None
            driver = "evd" if B is None and subset is None else None
            values, vectors = eigh(A, B, subset_by_index=subset, driver=driver, check_finite=False)
        elif B is None:
            values, vectors = np.linalg.eigh(A)
        else:
            white = np.linalg.inv(np.linalg.cholesky(B))
            values, vectors = np.linalg.eigh(white @ A @ white.T)
            vectors = white.T @ vectors[:, :count]
    return np.maximum(values[:count], 0.0), np.ascontiguousarray(vectors[:, :count].T)
